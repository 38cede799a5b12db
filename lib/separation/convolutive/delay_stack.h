#pragma once

#include "separation/convolutive/overlap_save.h"
#include "separation/convolutive/whitened_rows.h"

namespace gr::sparsefusion::convolutive {

/// Every channel at every delay up to a reach, as one vector s(t), and coordinates w in which a
/// filter's output has the power ‖w‖².
///
/// Delays come in the order 0, 1, −1, 2, −2 …, and the whitening is triangular (Cholesky). So a
/// shorter filter's coordinates are the first of a longer one's.
///
/// Filters here act on white().rows. Outputs have a value for each of their columns.
class delay_stack
{
public:
    /// Statistics cover `count` columns from `first` on, which leave `reach` free on either side.
    /// Filters and correlations may reach as far as `longest_reach`.
    delay_stack(const matrix_view<sample>& channels, Index first, Index count, Index reach,
                Index longest_reach);

    const whitened_rows& white() const { return d_white; }
    Index channels() const { return d_white.rows.rows(); }
    Index reach() const { return d_reach; }
    Index first() const { return d_first; }
    Index count() const { return d_count; }

    /// The entries of s(t) that a filter of this reach uses, and the other way round.
    Index size_for(Index reach) const { return channels() * (2 * reach + 1); }
    Index reach_for(Index size) const { return size / channels() / 2; }
    static Index delay_of(Index slot) { return slot % 2 ? (slot + 1) / 2 : -slot / 2; }

    /// A filter's taps in the order of s(t), and back.
    column<sample> stacked(const multichannel_filter& filter) const;
    multichannel_filter unstacked(const column<sample>& taps) const;

    column<sample> taps_of(const column<sample>& coordinates) const;
    column<sample> coordinates_of(const column<sample>& taps) const;
    /// Turns a gradient with respect to the taps' conjugates into one for the coordinates'.
    column<sample> gradient_of(const column<sample>& by_taps) const;

    column<sample> output_of(const multichannel_filter& filter)
    {
        return d_blocks.filtered(filter);
    }
    multichannel_filter correlated(const column<sample>& signal, Index reach)
    {
        return d_blocks.correlated(signal.data(), reach);
    }

    /// The filters whose outputs are white and uncorrelated: the errors of linear prediction.
    filter_bank innovation_filters(Index reach) const;

    /// Power inversion (Compton 1979) in space and time: for each channel, a filter on the channels
    /// themselves that passes what is as weak as `noise`, and stops what is much stronger.
    filter_bank inverting_filters(double noise) const;

private:
    matrix<wide_sample> stack_covariance() const;

    whitened_rows d_white;
    Index d_first, d_count, d_reach;
    block_spectra d_blocks;
    matrix<sample> d_factor, d_inverse_factor;
};

} // namespace gr::sparsefusion::convolutive
