#pragma once

#include "linalg/decompositions.h"
#include "support/scalars.h"

#include <gnuradio/sparsefusion/matrix.h>

// Relative updates, B ← (I + E) B.
namespace gr::sparsefusion::jd {

using Eigen::Index;

/// The usual `damping` of pairwise_newton_step: above a sum's rounding, and too small to slow it.
constexpr double slight_damping = 1e-9;

/// The Newton step E of a criterion in which only E(i, j) and E(j, i) interact:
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

/// The same to first order, and unitary if `direction` is anti-Hermitian.
template <class T>
matrix<T> cayley(const matrix<T>& direction, double length)
{
    return solve(identity_plus(direction, -length / 2), identity_plus(direction, length / 2));
}

/// How much of `direction` to take: all of it, unless its spectral norm is over `longest`. At 1,
/// I + direction could be singular.
template <class T>
double safe_length(const matrix<T>& direction, double longest = 0.7)
{
    constexpr int rounds = 4; // of the power method, which then has the norm closely enough
    if (direction.norm() <= longest)
        return 1;
    column<T> axis = direction.colwise().norm().transpose().template cast<T>();
    for (int round = 0; round < rounds; ++round)
        axis = direction.adjoint().lazyProduct(direction.lazyProduct(axis).eval()).normalized();
    return std::min(1.0, longest / direction.lazyProduct(axis).norm());
}

} // namespace gr::sparsefusion::jd
