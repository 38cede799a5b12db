// The solvers whose B is unitary.
#include "jd/solvers.h"
#include "kernels/rotations.h"

namespace gr::sparsefusion::jd {
namespace {

/// What rounding leaves in an entry's energy when the matrices are diagonal.
template <class T>
double rounding_energy(const stack<T>& matrices)
{
    return 1e-26 * matrices.diagonals().squaredNorm();
}

/// The principal eigenvector of a plane's moments, up to a positive factor and with x ≥ 0.
template <class T>
std::array<double, 3> principal_axis(const std::array<double, 6>& moments)
{
    auto [xx, xy, yy, xz, yz, zz] = moments;
    if constexpr (is_complex<T>) {
        // Squaring six times leaves the principal direction in every column.
        const double scale = 1 / (xx + yy + zz);
        Eigen::Matrix3d power{ { xx, xy, xz }, { xy, yy, yz }, { xz, yz, zz } };
        power *= scale;
        for (int i = 0; i < 6; ++i)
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

// Cardoso and Souloumiac: the best rotation of a plane turns the principal axis of its moments
// onto the first coordinate.
template <class T>
double jacobi_step(estimate<T>& now, double tolerance)
{
    auto& [basis, matrices] = now;
    const Index size = matrices.size(), stride = matrices.stride(), depth = matrices.depth();
    const double negligible = rounding_energy(matrices);
    double largest = 0;
    for (Index p = 0; p < size; ++p)
        for (Index q = p + 1; q < size; ++q) {
            const auto moments = kernels::plane_moments(matrices.run(0, 0), stride, depth, p, q);
            if (moments[2] + moments[5] <= negligible)
                continue;
            const auto [x, y, z] = principal_axis<T>(moments);
            const double across = y * y + z * z, along = x + std::sqrt(x * x + across);
            if (across <= 1e-4 * tolerance * tolerance * (along * along + across))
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

// The gradient is scaled by each plane's curvature, and the Cayley transform keeps B unitary.
template <class T>
double gradient_step(estimate<T>& now, double tolerance)
{
    const matrix<T> diagonals = now.matrices.diagonals();
    const matrix<T> sums = now.matrices.row_sums(diagonals);
    const matrix<double> overlaps = row_products(diagonals, diagonals);
    const matrix<double> energies = now.matrices.energies();
    const double negligible = 1e12 * rounding_energy(now.matrices) + 1e-300;

    matrix<T> direction = sums - sums.adjoint();
    for (Index i = 0; i < direction.rows(); ++i)
        for (Index j = 0; j < direction.cols(); ++j)
            direction(i, j) /= std::abs(overlaps(i, i) + overlaps(j, j) - 2 * overlaps(i, j)) +
                               energies(i, j) + negligible;

    const double before = off_diagonal_sum(energies), reach = largest_entry(direction);
    for (double length = 1; length * reach > tolerance / 100 && length > 1e-9; length /= 2) {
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
