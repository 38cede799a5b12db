#pragma once

#include <gnuradio/sparsefusion/matrix.h>

#include <optional>

// Small dense algebra for T = double and std::complex<double>, compiled once.
namespace gr::sparsefusion {

/// A Hermitian matrix as vectors · diag(values) · vectorsᴴ.
template <class T>
struct eigensystem {
    column<double> values; ///< largest first
    matrix<T> vectors;     ///< one per column, orthonormal
};

/// Reads the lower triangle only.
template <class T>
eigensystem<T> hermitian_eigen(const matrix<T>& hermitian);

/// The lower triangular L with L Lᴴ = `hermitian`, or nothing unless that is positive definite.
template <class T>
std::optional<matrix<T>> cholesky(const matrix<T>& hermitian);

/// The X with `square` · X = `right`. Not finite if `square` is singular.
template <class T>
matrix<T> solve(const matrix<T>& square, const matrix<T>& right);

/// Not finite if `square` is singular.
template <class T>
matrix<T> inverse(const matrix<T>& square);

/// log |det|, which is minus infinity if `square` is singular.
template <class T>
double log_determinant(const matrix<T>& square);

/// A power of a Hermitian matrix, such as -0.5 to whiten. Eigenvalues below `floor` times the
/// largest are raised to that.
template <class T>
matrix<T> hermitian_power(const matrix<T>& hermitian, double exponent, double floor = 1e-14);

/// left · right, on the tuned kernel.
template <class T>
matrix<T> product(const matrix<T>& left, const matrix<T>& right);

/// basis · square · basisᴴ
template <class T>
matrix<T> congruence(const matrix<T>& basis, const matrix<T>& square);

} // namespace gr::sparsefusion
