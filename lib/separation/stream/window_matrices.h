#pragma once

#include "separation/conditions.h"
#include "separation/stream/estimate.h"

// The separator's estimate in two halves, for flowgraphs that look at the matrices in between or
// bring their own. T is float or its complex.
namespace gr::sparsefusion {

/// What one window says about its sources, in the channels' own coordinates.
template <class W>
struct window_matrices {
    matrix<W> covariance;
    std::vector<matrix<W>> matrices; ///< each of the form A · diagonal · Aᴴ
    Eigen::Index sources = 0;        ///< as counted
    Eigen::Index length = 0;         ///< in samples
};

template <class T>
class matrix_maker
{
public:
    explicit matrix_maker(method condition) : d_condition(condition) {}

    /// `measured` are the moments of `window`.
    window_matrices<wide<T>> make(const matrix_view<T>& window, const moments<T>& measured);

private:
    source_condition<T> d_condition;
    scratch_rows<T> d_white;
};

/// Whitens and diagonalizes window after window, and tracks the sources.
template <class T>
class matrix_follower
{
public:
    /// With `sources` 0, as many are separated as each window counted.
    matrix_follower(Eigen::Index channels, Eigen::Index sources, solver with);

    Eigen::Index channels() const { return d_estimate.unmixing.cols(); }

    /// The estimate has a port per channel. Throws std::invalid_argument for unfit matrices.
    const separation_estimate<T>& follow(const window_matrices<wide<T>>& window, method condition);

private:
    Eigen::Index d_sources;
    solver d_solver;
    port_tracker<wide<T>> d_ports;
    separation_estimate<T> d_estimate;
};

} // namespace gr::sparsefusion
