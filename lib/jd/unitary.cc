// The solvers whose B is unitary.
#include "jd/solvers.h"
#include "kernels/rotations.h"

namespace gr::sparsefusion::jd {
namespace {

/// As shares of the diagonals' energy: what rounding leaves in an entry off them, after some
/// hundreds of rotations, and in a difference of their energies.
constexpr double rounded_entry = 1e-26, rounded_difference = 1e-14;

/// The principal eigenvector of a plane's moments, up to a positive factor and with x ≥ 0.
template <class T>
std::array<double, 3> principal_axis(const std::array<double, 6>& moments)
{
    auto [xx, xy, yy, xz, yz, zz] = moments;
    if constexpr (is_complex<T>) {
        constexpr int squarings = 6; // the 64th power has the principal direction in every column
        const double scale = 1 / (xx + yy + zz);
        Eigen::Matrix3d power{ { xx, xy, xz }, { xy, yy, yz }, { xz, yz, zz } };
        power *= scale;
        for (int i = 0; i < squarings; ++i)
            power = power * power;
        Index strongest = 0;
        power.diagonal().maxCoeff(&strongest);
        const Eigen::Vector3d axis = power.col(strongest) * (power(0, strongest) < 0 ? -1 : 1);
        return { axis[0], axis[1], axis[2] };
    } else {
        const double gap = (xx - yy) / 2, radius = std::sqrt(gap * gap + xy * xy);
        if (gap >= 0)
            return { gap + radius, xy, 0 };
        return { std::abs(xy), std::copysign(radius - gap, xy), 0 };
    }
}

} // namespace

template <class T>
double jacobi_step(estimate<T>& now, double tolerance)
{
    auto& [basis, matrices] = now;
    const Index size = matrices.size(), stride = matrices.stride(), depth = matrices.depth();
    const double negligible = rounded_entry * matrices.diagonals().squaredNorm();
    double largest = 0;
    for (Index p = 0; p < size; ++p)
        for (Index q = p + 1; q < size; ++q) {
            const auto moments = kernels::plane_moments(matrices.run(0, 0), stride, depth, p, q);
            if (moments[2] + moments[5] <= negligible)
                continue;
            const auto [x, y, z] = principal_axis<T>(moments);
            const double across = y * y + z * z, along = x + std::sqrt(x * x + across);
            if (across <= std::norm(negligible_move * tolerance) * (along * along + across))
                continue;
            const double scale = 1 / std::sqrt(along * along + across), cosine = along * scale;
            T sine = y * scale;
            if constexpr (is_complex<T>)
                sine.imag(z * scale);
            largest = std::max(largest, std::norm(sine));

            kernels::rotate_plane(matrices.run(0, 0), size, stride, depth, p, q, cosine, sine);
            for (Index j = 0; j < size; ++j) {
                const T first = basis(p, j), second = basis(q, j);
                basis(p, j) = cosine * first + sine * second;
                basis(q, j) = cosine * second - conjugate(sine) * first;
            }
        }
    return std::sqrt(largest);
}

template <class T>
double gradient_step(estimate<T>& now, double tolerance)
{
    const matrix<T> diagonals = now.matrices.diagonals();
    const matrix<T> sums = now.matrices.row_sums(diagonals);
    const matrix<double> overlaps = row_products(diagonals, diagonals);
    const matrix<double> energies = now.matrices.energies();
    const double negligible = rounded_difference * diagonals.squaredNorm() + 1e-300;

    matrix<T> direction = sums - sums.adjoint();
    for (Index i = 0; i < direction.rows(); ++i)
        for (Index j = 0; j < direction.cols(); ++j)
            direction(i, j) /= std::abs(overlaps(i, i) + overlaps(j, j) - 2 * overlaps(i, j)) +
                               energies(i, j) + negligible;

    const double before = off_diagonal_sum(energies), reach = largest_entry(direction);
    constexpr double shortest = 1e-9; // 30 halvings, for a tolerance of 0
    for (double length = 1; length * reach > negligible_move * tolerance && length > shortest;
         length /= 2) {
        estimate<T> trial = now;
        trial.apply(cayley(direction, length));
        if (off_diagonal_sum(trial.matrices.energies()) < before) {
            now = std::move(trial);
            return reach;
        }
    }
    return 0;
}

#define INSTANTIATE(T)                                                                             \
    template double jacobi_step(estimate<T>&, double);                                             \
    template double gradient_step(estimate<T>&, double);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)
#undef INSTANTIATE

} // namespace gr::sparsefusion::jd
