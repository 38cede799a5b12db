#pragma once

#include "jd/decompositions.h"
#include "jd/stack.h"

// Each solver is one step, which improves an estimate and returns how much it mixed one row into
// another. joint_diagonalize starts them, repeats them and stops them.
namespace gr::sparsefusion::jd {

/// A diagonalizer B, and the matrices B Cₖ Bᴴ.
template <class T>
struct estimate {
    matrix<T> basis;
    stack<T> matrices;

    void apply(const matrix<T>& step)
    {
        basis = product(step, basis);
        matrices.transform(step);
    }
};

/// One sweep over all planes. It skips rotations whose sine is below `tolerance`.
template <class T>
double jacobi_step(estimate<T>& now, double tolerance);

/// A step that is below `tolerance` is measured but not taken, here and in the next two.
template <class T>
double gradient_step(estimate<T>& now, double tolerance);

/// The matrices are positive definite, and `shares` are their weights, which add up to one.
template <class T>
double pham_step(estimate<T>& now, const column<double>& shares, double tolerance);

template <class T>
double ffdiag_step(estimate<T>& now, double tolerance);

/// Improves `mixing`, the A of Cₖ ≈ A Λₖ Aᴴ, whose columns have unit length.
template <class T>
double acdc_step(const stack<T>& matrices, matrix<T>& mixing);

/// The Newton step E, for B ← (I + E) B, of a criterion in which only E(i, j) and E(j, i) interact:
///
///     curvature(i, j) E(i, j) + coupling(i, j) conj(E(j, i)) = −slope(i, j)
///
/// `damping` is the share by which the curvature is raised, so that a pair of rows that the
/// criterion cannot tell apart stays as it is.
template <class T>
matrix<T> pairwise_newton_step(const matrix<T>& slope, const matrix<double>& curvature,
                               const matrix<double>& coupling, double damping)
{
    matrix<T> step = matrix<T>::Zero(slope.rows(), slope.rows());
    for (Index i = 0; i < slope.rows(); ++i)
        for (Index j = 0; j < i; ++j) {
            const double own = curvature(i, j) * (1 + damping), shared = coupling(i, j);
            const double other = curvature(j, i) * (1 + damping);
            const double determinant = own * other - shared * shared;
            if (determinant <= 0)
                continue;
            step(i, j) = (shared * conjugate(slope(j, i)) - other * slope(i, j)) / determinant;
            step(j, i) = (shared * conjugate(slope(i, j)) - own * slope(j, i)) / determinant;
        }
    return step;
}

template <class T>
double largest_entry(const matrix<T>& entries)
{
    return std::sqrt(entries.cwiseAbs2().maxCoeff());
}

/// I + `length` · `direction`
template <class T>
matrix<T> identity_plus(const matrix<T>& direction, double length)
{
    matrix<T> result = length * direction;
    result.diagonal().array() += 1;
    return result;
}

} // namespace gr::sparsefusion::jd
