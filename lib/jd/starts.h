#pragma once

#include "jd/stack.h"

#include <optional>

// Closed forms. They solve one or two matrices, and give the solvers a start on more.
namespace gr::sparsefusion::jd {

/// A unitary B that diagonalizes one combination of the matrices.
template <class T>
matrix<T> unitary_start(const stack<T>& matrices);

/// A triangular W that turns some combination of the matrices into the identity. For two matrices
/// it is found whenever there is one. For more, only their sum is tried.
template <class T>
std::optional<matrix<T>> definite_whitener(const stack<T>& matrices);

/// A W that evens out the matrices' scale across directions, when no combination is definite.
template <class T>
matrix<T> balancing_whitener(const stack<T>& matrices);

/// The same, repeated until the squares of W Cₖ Wᴴ add up to the identity. Only one W does that,
/// up to a rotation, so whatever structure the matrices share is then a rotation away.
template <class T>
matrix<T> exact_balancing_whitener(stack<T> matrices);

/// `whitener`, turned so that it also diagonalizes one combination of the matrices.
template <class T>
matrix<T> general_start(const stack<T>& matrices, const matrix<T>& whitener);

} // namespace gr::sparsefusion::jd
