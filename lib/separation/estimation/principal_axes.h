#pragma once

#include "separation/statistics/moments.h"

#include <functional>

namespace gr::sparsefusion {

/// Powers below this share of the largest are rounding errors: a float's 24 bits, less what a few
/// operations lose. Doubles get the same floor, since so many recordings were floats once.
constexpr double rounding_floor = 1e-12;

/// The level to divide each channel by, given their powers. Channels of one receiver have like
/// noise floors, which dividing by their own levels would spoil, so they share one level. Only
/// channels that seem to be in different units get one each.
column<double> channel_units(const column<double>& powers);

/// Principal component analysis: R = U Λ Uᴴ, strongest axis first. W is double or its complex.
template <class W>
struct principal_axes {
    /// Λ, in squared `units`, raised to where rounding errors begin.
    column<double> powers;
    /// Rows that read each axis at unit power, and columns that undo them.
    matrix<W> whitening, colouring;
    /// How many axes are above rounding errors.
    Eigen::Index rank = 0;
    /// Per channel, the power that the other channels cannot predict. Its noise is no more.
    column<double> partial_variances;
    column<double> units;

    principal_axes() = default;

    /// Each channel is first divided by its entry of `levels`, or of channel_units if that is
    /// empty. `rounding` is the variance that its precision alone could give each channel.
    explicit principal_axes(const matrix<W>& covariance, const column<double>& levels = {},
                            const column<double>& rounding = {}, double floor = rounding_floor);

    /// Whether the output of `weights`, at unit power, is more than independent noise on the
    /// channels can account for, however unequal their gains and noise floors are.
    bool stands_out(const matrix_view<W>& weights) const;
};

/// The axes of a covariance that was summed in floats, which blur the weak axes beside a strong
/// one. If there are such, `measure_after(B)` is asked for the covariance of B x, which is nearly
/// white and so exact, and `covariance` is corrected.
template <class W>
principal_axes<W> measure_axes(matrix<W>& covariance, const column<double>& levels,
                               const column<double>& rounding,
                               const std::function<matrix<W>(const matrix<W>&)>& measure_after);

/// A stretch of channels along its principal axes.
template <class T>
struct whitened_channels {
    principal_axes<wide<T>> axes;
    /// The first axes, at unit power. Those that will not be searched may be left out.
    typename scratch_rows<T>::map rows;
    /// What was subtracted from the channels.
    column<wide<T>> centre;
};

/// `measured` are the moments of `channels`, and `memory` holds the result's first `count` rows.
template <class T>
whitened_channels<T> whiten(const matrix_view<T>& channels, const moments<T>& measured,
                            Eigen::Index count, scratch_rows<T>& memory,
                            const column<double>& levels = {});

} // namespace gr::sparsefusion
