#include "linalg/decompositions.h"

#include "kernels/combine.h"
#include "support/row_pointers.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>

namespace gr::sparsefusion {

/// Eigen's decompositions are written for columns.
template <class T>
using column_major = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

template <class T>
eigensystem<T> hermitian_eigen(const matrix<T>& hermitian)
{
    if (hermitian.size() == 0)
        return {};
    const Eigen::SelfAdjointEigenSolver<column_major<T>> solved(hermitian);
    return { solved.eigenvalues().reverse(), solved.eigenvectors().rowwise().reverse() };
}

template <class T>
std::optional<matrix<T>> cholesky(const matrix<T>& hermitian)
{
    const Eigen::LLT<column_major<T>> factors(hermitian);
    if (factors.info() != Eigen::Success || !factors.matrixLLT().diagonal().allFinite())
        return std::nullopt;
    return matrix<T>(factors.matrixL());
}

template <class T>
matrix<T> solve(const matrix<T>& square, const matrix<T>& right)
{
    if (square.size() == 0)
        return right;
    return column_major<T>(Eigen::PartialPivLU<column_major<T>>(square).solve(right));
}

template <class T>
matrix<T> inverse(const matrix<T>& square)
{
    return solve<T>(square, matrix<T>::Identity(square.rows(), square.rows()));
}

template <class T>
double log_determinant(const matrix<T>& square)
{
    if (square.size() == 0)
        return 0;
    const Eigen::PartialPivLU<column_major<T>> factors(square);
    return factors.matrixLU().diagonal().array().abs().log().sum();
}

template <class T>
matrix<T> hermitian_power(const matrix<T>& hermitian, double exponent, double floor)
{
    if (hermitian.size() == 0)
        return {};
    const auto [values, vectors] = hermitian_eigen(hermitian);
    const column<double> powers = values.array().max(floor * values[0]).pow(exponent);
    return product<T>(vectors * powers.asDiagonal(), vectors.adjoint());
}

template <class T>
matrix<T> product(const matrix<T>& left, const matrix<T>& right)
{
    matrix<T> result(left.rows(), right.cols());
    kernels::combine<T>(left.data(), kernels::rows_of(right), right.rows(),
                        kernels::rows_of(result), result.rows(), result.cols());
    return result;
}

template <class T>
matrix<T> congruence(const matrix<T>& basis, const matrix<T>& square)
{
    return product<T>(product(basis, square), basis.adjoint());
}

#define INSTANTIATE(T)                                                                             \
    template eigensystem<T> hermitian_eigen(const matrix<T>&);                                     \
    template std::optional<matrix<T>> cholesky(const matrix<T>&);                                  \
    template matrix<T> solve(const matrix<T>&, const matrix<T>&);                                  \
    template matrix<T> inverse(const matrix<T>&);                                                  \
    template double log_determinant(const matrix<T>&);                                             \
    template matrix<T> hermitian_power(const matrix<T>&, double, double);                          \
    template matrix<T> product(const matrix<T>&, const matrix<T>&);                                \
    template matrix<T> congruence(const matrix<T>&, const matrix<T>&);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
