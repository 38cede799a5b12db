#pragma once

#include "separation/rows.h"
#include "separation/workspace.h"
#include <gnuradio/sparsefusion/joint_diagonalization.h>

// The matrices that source conditions are made of. Each function takes centred rows, x = A s, of
// float or std::complex<float>, and returns matrices of the form A · diagonal · Aᴴ.
namespace gr::sparsefusion {

template <class T>
using matrix_set = std::vector<matrix<wide<T>>>;

/// Block `index` of `count` that divide the samples evenly, up to the kernels' vector size.
template <class T>
matrix_view<T> time_block(const matrix_view<T>& rows, Eigen::Index index, Eigen::Index count)
{
    const Eigen::Index grain = rows.cols() >= 64 * count ? 16 : 1;
    const auto start = [&](Eigen::Index block) {
        return block == count ? rows.cols() : rows.cols() * block / count / grain * grain;
    };
    return rows.middleCols(start(index), start(index + 1) - start(index));
}

/// E x(t + lag) x(t)ᴴ for each lag (SOBI; Belouchrani and others 1997). Those of real rows are made
/// symmetric.
template <class T>
matrix_set<T> lagged_covariances(const matrix_view<T>& rows, const std::vector<Eigen::Index>& lags,
                                 workspace<T>& work);

template <class T>
matrix_set<T> block_covariances(const matrix_view<T>& rows, Eigen::Index blocks);

/// For each pair k ≤ l the matrix of cum(xᵢ, xₖ, conj xⱼ, conj xₗ), scaled as an orthonormal basis
/// gives them (JADE; Cardoso and Souloumiac 1993).
/// The Gaussian part is taken out in each of the time blocks whose covariances are given, so
/// that sources which merely fade in and out together still count as independent.
template <class T>
matrix_set<T> all_cumulants(const matrix_view<T>& rows, const matrix_set<T>& covariances,
                            workspace<T>& work);

/// Those n of all_cumulants that belong to one row each. When the rows are nearly separated,
/// they hold nearly all the information.
template <class T>
matrix_set<T> row_cumulants(const matrix_view<T>& rows, const matrix_set<T>& covariances,
                            workspace<T>& work);

/// Entry (i, j) is cum(xᵢ, conj xᵢ, xⱼ, conj xⱼ) over the product of the two powers, for rows that
/// are uncorrelated; 0 on the diagonal. It is 0 for independent rows, even if they pause together.
template <class T>
matrix<double> cross_kurtosis(const matrix_view<T>& rows);

/// The sum of row_cumulants over one block (FOBI; Cardoso 1989), at a fraction of the work.
template <class T>
matrix<wide<T>> summed_cumulants(const matrix_view<T>& rows, workspace<T>& work);

} // namespace gr::sparsefusion
