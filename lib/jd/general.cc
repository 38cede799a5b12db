// The solvers whose B may be any invertible matrix.
#include "jd/solvers.h"

namespace gr::sparsefusion::jd {

// Quasi-Newton descent on Σₖ shareₖ (log det diag(Cₖ) − log det Cₖ), with the Hessian that holds
// at the solution (Pham; Ablin, Cardoso and Gramfort).
template <class T>
double pham_step(estimate<T>& now, const column<double>& shares, double tolerance)
{
    const Index size = now.matrices.size(), count = now.matrices.count();
    const matrix<T> diagonals = now.matrices.diagonals();
    const matrix<double> powers = diagonals.leftCols(count).real();
    matrix<T> inverses = matrix<T>::Zero(size, diagonals.cols());
    inverses.leftCols(count) = (powers.cwiseInverse() * shares.asDiagonal()).template cast<T>();

    const matrix<double> curvature = row_products(inverses, diagonals);
    const matrix<T> direction = pairwise_newton_step(now.matrices.row_sums(inverses), curvature,
                                                     matrix<double>::Ones(size, size), 1e-9);
    // Measured between rows of equal power, so that their scales do not matter.
    const column<double> levels = powers.rowwise().sum().cwiseSqrt();
    const matrix<T> relative = levels.cwiseInverse().asDiagonal() * direction * levels.asDiagonal();
    const double reach = largest_entry(relative);
    if (reach <= tolerance)
        return reach;
    // So short a step stays where the quadratic model holds.
    if (direction.cwiseAbs2().cwiseProduct(curvature).rowwise().sum().maxCoeff() < 1e-3 / count) {
        now.apply(identity_plus(direction, 1));
        return reach;
    }

    for (double length = safe_length(relative); length * reach > 1e-12; length /= 2) {
        const matrix<T> step = identity_plus(direction, length);
        estimate<T> trial = now;
        trial.apply(step);
        const matrix<double> growth =
            trial.matrices.diagonals().leftCols(count).real().cwiseQuotient(powers);
        const double change = growth.array().log().colwise().sum().matrix().dot(shares);
        if (change < 2 * log_determinant(step)) {
            now = std::move(trial);
            return reach;
        }
    }
    return 0;
}

// Ziehe, Laskov, Nolte and Müller: the step that cancels what is off the diagonals, to first
// order and by least squares.
template <class T>
double ffdiag_step(estimate<T>& now, double tolerance)
{
    const Index size = now.matrices.size();
    const matrix<T> diagonals = now.matrices.diagonals();
    const matrix<double> overlaps = row_products(diagonals, diagonals);
    const matrix<double> curvature = overlaps.diagonal().transpose().replicate(size, 1);
    const matrix<T> direction = pairwise_newton_step<T>(now.matrices.row_sums(diagonals).adjoint(),
                                                        curvature, overlaps, 1e-9);

    const column<double> levels = overlaps.diagonal().cwiseSqrt().cwiseSqrt().cwiseMax(1e-75);
    const matrix<T> relative = levels.cwiseInverse().asDiagonal() * direction * levels.asDiagonal();
    const double reach = largest_entry(relative);
    if (reach > tolerance)
        now.apply(identity_plus(direction, safe_length(relative)));
    return reach;
}

// Yeredor: the best diagonals for these columns, then each column in turn with the rest held.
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
        column<T> next = mixing.col(l);
        for (int round = 0; round < 3; ++round)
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
    template double pham_step(estimate<T>&, const column<double>&, double);                        \
    template double ffdiag_step(estimate<T>&, double);                                             \
    template double acdc_step(const stack<T>&, matrix<T>&);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)
#undef INSTANTIATE

} // namespace gr::sparsefusion::jd
