#pragma once

#include "separation/estimation/estimator.h"
#include "separation/tracking/estimate.h"
#include "support/require.h"

namespace gr::sparsefusion {

/// Diagonalizes the matrices of window after window, and tracks the sources. T is float or its
/// complex.
template <class T>
class matrix_follower
{
public:
    /// With `sources` 0, as many are separated as each window counted.
    matrix_follower(Eigen::Index channels, Eigen::Index sources, solver with)
        : d_sources(sources), d_solver(with),
          d_ports(sources > 0 ? sources : channels, sources > 0), d_estimate(channels, channels)
    {
    }

    Eigen::Index channels() const { return d_estimate.unmixing.cols(); }

    /// The estimate has a port per channel. Throws std::invalid_argument for unfit matrices.
    const separation_estimate<T>& follow(const source_matrices<wide<T>>& window, method condition)
    {
        check(window.covariance);
        for (const auto& square : window.matrices)
            check(square);
        require(window.length > 0, "samples is ", window.length, ", but must be positive");
        d_ports.update(estimator<T>({ condition, d_solver })(window, d_sources), window.length, 1);
        d_estimate = { channels(), channels() };
        d_estimate.take(d_ports, column<wide<T>>::Zero(channels()));
        return d_estimate;
    }

private:
    void check(const matrix<wide<T>>& square) const
    {
        require(square.rows() == channels() && square.cols() == channels(), "a matrix is ",
                square.rows(), " by ", square.cols(), ", but must be ", channels(), " by ",
                channels());
        require(square.allFinite(), "a matrix holds NaN or infinity");
    }

    Eigen::Index d_sources;
    solver d_solver;
    port_tracker<wide<T>> d_ports;
    separation_estimate<T> d_estimate;
};

} // namespace gr::sparsefusion
