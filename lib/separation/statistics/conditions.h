#pragma once

#include "separation/statistics/matrices.h"

#include <gnuradio/sparsefusion/joint_diagonalization.h>
#include <gnuradio/sparsefusion/method.h>

namespace gr::sparsefusion {

/// jade's work grows as the fourth power of the rows, and is refused beyond this many.
constexpr Eigen::Index most_jade_rows = 64;

/// A method applied to rows of float or std::complex<float>. It keeps its working memory from call
/// to call, so use one object per thread.
///
/// Rows are centred. Whitened rows are x = U s + noise with U unitary, so their covariance is
/// the identity plus that of the noise.
template <class T>
class source_condition
{
public:
    /// Empty `lags` and zero `blocks` mean the method's own. mdsobi needs its shifts as lags.
    explicit source_condition(method kind, const std::vector<Eigen::Index>& lags = {},
                              Eigen::Index blocks = 0, size_t threads = 1);

    /// The method's matrices, each of the form A · diagonal · Aᴴ and free of stationary Gaussian
    /// white noise. Only `automatic` needs whitened rows; for the rest, near unit power will do.
    matrix_set<T> matrices(const matrix_view<T>& rows);

    /// The B that turns whitened rows into sources. A `moving` channel changes the covariance as
    /// sources of changing power would, so there `automatic` does not compare blocks.
    diagonalization<wide<T>> demix(const matrix_view<T>& whitened, solver with = solver::jacobi,
                                   bool moving = false);

    /// The same from matrices(), once each has been whitened as W C Wᴴ.
    diagonalization<wide<T>> demix_matrices(const matrix_set<T>& whitened,
                                            solver with = solver::jacobi) const;

    /// The same for sources that are independent only between groups of `sizes`, which are found
    /// if that is empty (Cardoso 1998).
    block_diagonalization<wide<T>>
    demix_groups(const matrix_view<T>& rows, const std::vector<Eigen::Index>& sizes, solver with);

private:
    std::vector<Eigen::Index> lags_for(Eigen::Index samples) const;
    Eigen::Index blocks_for(const matrix_view<T>& rows) const;
    matrix_set<T> automatic_matrices(const matrix_view<T>& rows);
    matrix_set<T> changing_covariances(const matrix_view<T>& rows);
    matrix_set<T> all_kinds(const matrix_view<T>& rows, Eigen::Index block_count,
                            bool every_cumulant);
    diagonalization<wide<T>> demix_by_all_kinds(const matrix_view<T>& whitened, Eigen::Index blocks,
                                                solver with, double& misfit);

    method d_kind;
    std::vector<Eigen::Index> d_lags;
    Eigen::Index d_blocks;
    workspace<T> d_work;
    scratch_rows<T> d_turned;
};

} // namespace gr::sparsefusion
