#include "separation/stream/window_matrices.h"

#include "linalg/decompositions.h"
#include "separation/counting.h"
#include "separation/stream/stream_limits.h"

namespace gr::sparsefusion {

template <class T>
window_matrices<wide<T>> matrix_maker<T>::make(const matrix_view<T>& window,
                                               const moments<T>& measured)
{
    using W = wide<T>;
    const auto whitened = whiten<T>(window, measured, d_white);
    const Eigen::Index rank = whitened.axes.rank;
    const matrix<W> colouring = whitened.axes.colouring.leftCols(rank);
    window_matrices<W> result{
        measured.covariance, {}, take_census(whitened).signal_axes, window.cols()
    };
    if (rank == 0)
        return result;
    result.covariance = product<W>(colouring, colouring.adjoint());
    for (const matrix<W>& white : d_condition.matrices(whitened.rows.topRows(rank)))
        result.matrices.push_back(congruence(colouring, white));
    return result;
}

template <class T>
matrix_follower<T>::matrix_follower(Eigen::Index channels, Eigen::Index sources, solver with)
    : d_sources(sources), d_solver(with), d_ports(sources > 0 ? sources : channels, sources > 0),
      d_estimate(channels, channels)
{
    check_source_count(sources, channels);
}

template <class T>
const separation_estimate<T>& matrix_follower<T>::follow(const window_matrices<wide<T>>& window,
                                                         method condition)
{
    using W = wide<T>;
    const auto check = [&](const matrix<W>& square) {
        require(square.rows() == channels() && square.cols() == channels(), "a matrix is ",
                square.rows(), " by ", square.cols(), ", but must be ", channels(), " by ",
                channels());
        require(square.allFinite(), "a matrix holds NaN or infinity");
    };
    check(window.covariance);
    std::for_each(window.matrices.begin(), window.matrices.end(), check);
    require(window.length > 0, "samples is ", window.length, ", but must be positive");

    const principal_axes<W> axes(window.covariance, 1e-11);
    const Eigen::Index count = std::clamp<Eigen::Index>(window.sources, 0, axes.rank);
    const signal_subspace<W> subspace(axes, count, d_sources);
    matrix<W> diagonalizer = matrix<W>::Identity(subspace.size(), subspace.size());
    if (subspace.size() > 1) {
        const matrix<W> whitening =
            subspace.gains().asDiagonal() * axes.whitening.topRows(subspace.size());
        std::vector<matrix<W>> whitened;
        for (const matrix<W>& raw : window.matrices)
            whitened.push_back(congruence(whitening, raw));
        diagonalizer =
            source_condition<T>(condition).demix_matrices(whitened, d_solver).diagonalizer;
    }

    components<W> found = subspace.solve(diagonalizer);
    for (Eigen::Index i = count; i < subspace.size(); ++i)
        found.kinds[i].is_source = false;
    d_ports.update(found, axes, window.length, 1);
    d_estimate.take(d_ports, column<W>::Zero(channels()));
    return d_estimate;
}

template class matrix_maker<float>;
template class matrix_maker<std::complex<float>>;
template class matrix_follower<float>;
template class matrix_follower<std::complex<float>>;

} // namespace gr::sparsefusion
