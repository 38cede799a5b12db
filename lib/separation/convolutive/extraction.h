#pragma once

#include "separation/convolutive/descent.h"
#include "separation/convolutive/spatial_spectrum.h"

namespace gr::sparsefusion::convolutive {

/// Below this kurtosis (an error of −15 dB) an envelope counts as constant. Pulse-shaped PSK
/// stays above it under any filter.
constexpr double constant_envelope_kurtosis = 1.06;

/// Draws sources that are not Gaussian out of a delay stack, one after another (Tugnait 1997).
/// All filters here are on the stack's white rows.
///
/// A filter with hundreds of taps can make even noise look like a signal. So filters are fitted
/// to three quarters of each block, and tested on the quarter that was held out.
class source_extraction
{
public:
    /// The stack's columns are whole blocks of `block` samples. Images reach to `image_reach`.
    source_extraction(delay_stack& stack, const spatial_spectrum& spectrum, Index block,
                      Index image_reach);

    /// Adds the source that `start` leads to, if that is a new one. It keeps its delay and phase.
    /// With `may_grow` it gets more taps where they help.
    bool follow(const multichannel_filter& start, bool may_grow);

    /// Whether the channels' power ever falls by 6 dB, which a sweep through echoes seldom makes
    /// it.
    bool has_lulls() const { return d_total_powers.minCoeff() < 0.25; }

    /// Looks for one more source with pauses, from blocks that one tap brings down to the share
    /// `depth`. It must have `least_power` in a channel.
    bool search_bursts(double depth, double least_power);
    /// Looks from each start for one more source with a steady envelope, and adds the clearest.
    bool search_steady(const filter_bank& starts);

    struct source {
        /// Where the contrast is least.
        multichannel_filter equalizer;
        /// The same, or with a sideband that it dropped. Kurtosis and spectra are of its output.
        multichannel_filter whole;
        double kurtosis;
        /// The share of the output that may be other signals.
        double error;
        spatial_spectrum::source_spectra spectra;
    };
    const std::vector<source>& sources() const { return d_sources; }
    const std::vector<source_image>& images() const { return d_images; }

private:
    /// What sets an output apart from steady Gaussian noise.
    enum class trait { none, pauses, envelope };

    double observations_per_block(const column<sample>& output) const;
    bool has_steady_envelope(const column<sample>& output) const;
    bool is_uneven(const column<sample>& output, const column<double>& against) const;
    bool is_uneven(const column<sample>& output) const;
    bool has_pauses(const column<sample>& output) const;
    trait trait_of(const column<sample>& output) const;
    column<double> pause_depths(const column<sample>& output) const;
    column<double> pause_weights(const column<sample>& output) const;
    bool is_new(const equalizer& candidate) const;
    double held_out_cost(const equalizer& candidate) const;
    spatial_spectrum::source_spectra spectra_of(const equalizer& candidate) const;

    void improve(trait by, const envelope_contrast& contrast, equalizer& candidate);
    void grow(trait by, equalizer& candidate);
    bool restore_spectrum(equalizer& candidate);
    equalizer with_both_sidebands(const equalizer& found);
    bool admit(equalizer candidate, bool may_grow, double least_power);

    delay_stack& d_stack;
    const spatial_spectrum& d_spectrum;
    Index d_image_reach;
    envelope_contrast d_whole, d_fitted, d_held_out;
    column<double> d_total_powers; ///< of all channels, in each block, over their mean
    column<double> d_tried_pauses; ///< above zero for the blocks that a search has silenced
    std::vector<source> d_sources;
    std::vector<source_image> d_images;
};

} // namespace gr::sparsefusion::convolutive
