#pragma once

#include "separation/moments.h"

namespace gr::sparsefusion {

/// The channels' space along its principal axes, strongest first. W is double or its complex.
template <class W>
struct principal_axes {
    /// The power along each axis, raised to where rounding errors begin.
    column<double> powers;
    /// Rows that read each axis at unit power, and columns that undo them.
    matrix<W> whitening, colouring;
    /// How many axes are above rounding errors.
    Eigen::Index rank = 0;
    /// Per channel, the power that the other channels cannot predict. Its noise is no more.
    column<double> private_powers;

    /// Powers below `precision` times the largest are rounding errors.
    principal_axes(const matrix<W>& covariance, double precision);

    /// Whether the output of `weights`, at unit power, is more than independent noise on the
    /// channels can account for, however unequal their gains and noise floors are.
    bool stands_out(const matrix_view<W>& weights) const;
};

/// A stretch of channels along its principal axes: centred, and at unit power.
template <class T>
struct whitened_channels {
    principal_axes<wide<T>> axes;
    typename scratch_rows<T>::map rows;
};

/// `measured` are the moments of `channels`, and `memory` holds the result's rows.
template <class T>
whitened_channels<T> whiten(const matrix_view<T>& channels, const moments<T>& measured,
                            scratch_rows<T>& memory);

} // namespace gr::sparsefusion
