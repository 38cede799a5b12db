#pragma once

#include "separation/convolutive/delay_stack.h"
#include "separation/convolutive/envelope_contrast.h"

namespace gr::sparsefusion::convolutive {

/// What sets an output apart from steady Gaussian noise.
enum class trait { none, pauses, envelope };

/// Tests of what a delay stack's filters give.
///
/// A filter with hundreds of taps can make even noise look like a signal. So filters are fitted
/// to three quarters of each block, and tested on the quarter that was held out.
class output_tests
{
public:
    /// The stack's columns are whole blocks of `block` samples.
    output_tests(const delay_stack& stack, Index block);

    const envelope_contrast& whole() const { return d_whole; }
    const envelope_contrast& fitted() const { return d_fitted; }
    const envelope_contrast& held_out() const { return d_held_out; }

    bool has_steady_envelope(const column<sample>& output) const;
    /// Whether its power changes from block to block.
    bool is_uneven(const column<sample>& output) const;
    /// Whether it does so in a way that the channels' whole power does not.
    bool has_pauses(const column<sample>& output) const;
    trait trait_of(const column<sample>& output) const;

    double kurtosis(const column<sample>& output) const
    {
        return d_whole.moments_of(output).kurtosis();
    }
    double held_out_cost(const column<sample>& output) const;

    bool falls_silent(const column<sample>& output) const
    {
        return pause_depths(output).maxCoeff() > least_pause_depth;
    }
    /// Above zero for the blocks in which the output pauses, and more for the deeper.
    column<double> pause_weights(const column<sample>& output) const;

    /// Whether all the channels pause in this block.
    bool is_silent(Index block) const { return d_total_powers[block] * least_pause_depth < 1; }
    bool channels_have_lulls() const { return d_total_powers.minCoeff() < lull; }

private:
    /// Echoes give a sweeping signal dips, but a pause is deeper than this many times (−15 dB).
    static constexpr double least_pause_depth = 30;
    /// Those dips seldom bring the power of all the channels down to this share (−6 dB).
    static constexpr double lull = 0.25;

    double observations_per_block(const column<sample>& output) const;
    bool is_uneven(const column<sample>& output, const column<double>& against) const;
    column<double> pause_depths(const column<sample>& output) const;

    envelope_contrast d_whole, d_fitted, d_held_out;
    column<double> d_total_powers; ///< of all channels, in each block, over their mean
};

} // namespace gr::sparsefusion::convolutive
