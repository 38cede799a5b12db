// The solvers whose B may be any invertible matrix.
#include "jd/solvers.h"

namespace gr::sparsefusion::jd {
namespace {

/// A step as it would be if all rows had the same power, so that their scales do not matter.
template <class T>
matrix<T> at_equal_levels(const matrix<T>& step, const column<double>& powers)
{
    const column<double> levels = powers.cwiseMax(1e-150).cwiseSqrt();
    const column<double> inverses = levels.cwiseInverse();
    return inverses.asDiagonal() * step * levels.asDiagonal();
}

/// For each pair of rows, the factor that cuts its step to a half at most. The few pairs that are
/// still mixed then do not hold back the rest.
template <class T>
matrix<double> pair_paces(const matrix<T>& step)
{
    const matrix<double> squares = step.cwiseAbs2();
    return (4 * squares.cwiseMax(squares.transpose())).array().max(1).rsqrt();
}

} // namespace

template <class T>
pham_descent<T>::pham_descent(const stack<T>& matrices, column<double> shares, matrix<T> start)
    : d_matrices(matrices), d_shares(std::move(shares)), d_basis(std::move(start))
{
}

template <class T>
double pham_descent<T>::step()
{
    const Index size = d_matrices.size(), count = d_matrices.count();
    const auto now = d_sums ? std::move(*d_sums) : d_matrices.sums_in(d_basis, d_shares);
    d_sums.reset();
    const matrix<double> curvature = row_products(now.factors, now.diagonals);
    const matrix<T> direction = pairwise_newton_step(
        now.row_sums, curvature, matrix<double>::Ones(size, size), slight_damping);
    const matrix<double> powers = now.diagonals.leftCols(count).real();
    const matrix<T> relative = at_equal_levels(direction, powers.rowwise().sum());

    // A step that changes no row's power by more than this share stays where the quadratic model
    // holds. One that is shorter than the second changes the criterion by no more than rounding.
    constexpr double safe_change = 0.02, shortest = 1e-12;
    if (direction.cwiseAbs2().cwiseProduct(curvature).rowwise().sum().maxCoeff() < safe_change) {
        d_basis += product(direction, d_basis);
        return largest_entry(relative);
    }
    // The line search refuses a singular change, so it may start from a long one.
    const matrix<double> paces = pair_paces(relative);
    const matrix<T> paced = direction.cwiseProduct(paces);
    for (double length = safe_length<T>(relative.cwiseProduct(paces), 1); length > shortest;
         length /= 2) {
        const matrix<T> change = identity_plus(paced, length), basis = product(change, d_basis);
        auto trial = d_matrices.sums_in(basis, d_shares);
        const matrix<double> growth = trial.diagonals.leftCols(count).real().cwiseQuotient(powers);
        if (growth.colwise().prod().array().log().matrix().dot(d_shares) <
            2 * log_determinant(change)) {
            d_basis = basis;
            d_sums = std::move(trial);
            return largest_entry(relative);
        }
    }
    return 0;
}

template <class T>
double ffdiag_step(const stack<T>& matrices, matrix<T>& basis)
{
    const auto now = matrices.sums_in(basis);
    const matrix<double> overlaps = row_products(now.diagonals, now.diagonals);
    const matrix<double> curvature = overlaps.diagonal().transpose().replicate(matrices.size(), 1);
    const matrix<T> direction =
        pairwise_newton_step<T>(now.row_sums.adjoint(), curvature, overlaps, slight_damping);
    const matrix<T> relative = at_equal_levels(direction, overlaps.diagonal().cwiseSqrt());
    basis += safe_length(relative) * product(direction, basis);
    return largest_entry(relative);
}

template <class T>
double acdc_step(const stack<T>& matrices, matrix<T>& mixing)
{
    const Index size = matrices.size(), count = matrices.count();
    stack<T> projected = matrices;
    projected.transform(mixing.adjoint());
    const matrix<double> overlaps = product<T>(mixing.adjoint(), mixing).cwiseAbs2();
    matrix<double> diagonals =
        solve<double>(overlaps, projected.diagonals().leftCols(count).real());

    double largest = 0;
    for (Index l = 0; l < size; ++l) {
        const column<double> own = diagonals.row(l);
        column<double> shared = diagonals.lazyProduct(own);
        shared[l] = 0;
        const matrix<T> unexplained =
            matrices.combination(own) - product<T>(mixing * shared.asDiagonal(), mixing.adjoint());
        // The best column is this matrix's principal eigenvector, and the old one is close to it.
        constexpr int power_rounds = 3;
        column<T> next = mixing.col(l);
        for (int round = 0; round < power_rounds; ++round)
            next = unexplained.lazyProduct(next).normalized();
        const double gain = std::real(next.dot(unexplained.lazyProduct(next)));
        if (gain <= 0)
            continue;
        largest = std::max(largest, (next - mixing.col(l)).norm());
        mixing.col(l) = next;
        diagonals.row(l) *= gain / own.squaredNorm();
    }
    return largest;
}

#define INSTANTIATE(T)                                                                             \
    template class pham_descent<T>;                                                                \
    template double ffdiag_step(const stack<T>&, matrix<T>&);                                      \
    template double acdc_step(const stack<T>&, matrix<T>&);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)
#undef INSTANTIATE

} // namespace gr::sparsefusion::jd
