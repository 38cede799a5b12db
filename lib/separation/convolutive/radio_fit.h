#pragma once

#include "separation/convolutive/filters.h"

// Separating filters for radio signals, from one stretch of samples. In a narrow bin a steady
// modulated signal is nearly Gaussian, so these are fitted over the whole band at once.
namespace gr::sparsefusion::convolutive {

/// The reach that filters chosen from the data have at most.
Index automatic_reach(Index channels);

/// Fitting takes time as the cube of channels · taps.
constexpr Index most_channels_for_filters = 16, most_channel_taps = 2064;

/// Throws std::invalid_argument unless radio filters may have this length. 0 and 1 always pass.
void check_radio_taps(Index taps, Index channels);

/// The fewest samples that filters of this length, or of any if it is 0, can be fitted to.
Index fewest_samples_for_filters(Index taps, Index channels);

/// What lets a later fit give a source the delay and phase that it had.
struct source_track {
    /// The filter that minimizes the contrast. For a Gaussian source, its weights on what the
    /// others leave.
    multichannel_filter equalizer;
    bool is_gaussian = false;
    bool has_constant_envelope = false;
    bool is_keyed = false;
    /// Puts the equalizer's output in step with the channels.
    Index delay = 0;
};

struct radio_source {
    source_track track;
    /// The earlier track that it continues, if any.
    std::optional<size_t> continues;
    /// From the channels to the source, and from the source to each channel, a row each.
    multichannel_filter unmixing, mixing;
    double power = 0;
    double frequency = 0;        ///< its centre, in cycles per sample
    double correlation_time = 1; ///< in samples
    bool owns_mean = false;      ///< whether its share of the channels' mean is its carrier
};

struct radio_fit {
    std::vector<radio_source> sources; ///< strongest first
    column<wide_sample> mean;
    double noise = 0; ///< in one channel
    /// For each channel, the filter that keeps its noise and what lies below, and nothing stronger.
    filter_bank inverting;
    /// Whether a source that was told apart from the others fills more than one dimension.
    bool has_echoes = false;
};

struct radio_fit_options {
    Index taps = 0;       ///< 0 chooses
    Index sources = 0;    ///< 0 counts. Otherwise the strongest, made up with what is left
    bool inverts = false; ///< whether to give `inverting` too
    /// Looks for no new source, which is most of the work.
    bool only_refines = false;
};

/// Gives nothing for samples too degenerate to fit.
std::optional<radio_fit> fit_radio_filters(const matrix_view<sample>& channels,
                                           const std::vector<source_track>& earlier,
                                           const radio_fit_options& options);

} // namespace gr::sparsefusion::convolutive
