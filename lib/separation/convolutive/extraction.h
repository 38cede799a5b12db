#pragma once

#include "separation/convolutive/descent.h"
#include "separation/convolutive/output_tests.h"
#include "separation/convolutive/spatial_spectrum.h"

namespace gr::sparsefusion::convolutive {

/// Below this kurtosis (an error of −15 dB) an envelope counts as constant. Pulse-shaped PSK
/// stays above it under any filter.
constexpr double constant_envelope_kurtosis = 1.06;

/// The share of an output that is other signals, after a fit to a window of typical length (−20
/// dB).
constexpr double typical_error = 0.01;

/// Draws sources that are not Gaussian out of a delay stack, one after another (Tugnait 1997).
/// All filters here are on the stack's white rows.
class source_extraction
{
public:
    /// The stack's columns are whole blocks of `block` samples. Images reach to `image_reach`,
    /// and equalizers to `usual_reach` until they are lengthened.
    source_extraction(delay_stack& stack, const spatial_spectrum& spectrum, Index block,
                      Index image_reach, Index usual_reach);

    /// Adds the source that `start` leads to, if that is a new one. It keeps its delay and phase.
    /// With `may_grow` it gets more taps where they help.
    bool follow(const multichannel_filter& start, bool may_grow);

    /// The same for a source that is equalized by its eye.
    bool follow_keyed(const multichannel_filter& start);

    /// Descends anew for source `k`, from the filter whose output is nearest `start`. Returns
    /// whether that found a clearly lower minimum, which then takes the old one's place.
    bool restart(size_t k, const column<sample>& start);
    /// The same from its own filter, with all the taps that the stack has.
    bool lengthen(size_t k);
    /// The same for its eye. Source `k` is then the last, and any that were parts of it are gone.
    /// Returns the places that the sources had, or nothing if the eye is no wider.
    std::vector<size_t> restart_keyed(size_t k, const column<sample>& start);

    const output_tests& tests() const { return d_tests; }

    /// Looks for one more source with pauses, from blocks that one tap brings down to the share
    /// `depth`. It must have `least_power` in a channel.
    bool search_bursts(double depth, double least_power);
    /// Looks from each start for one more source with a steady envelope, and adds the clearest.
    bool search_steady(const filter_bank& starts, double least_power);
    /// The same for one that is keyed.
    bool search_keyed(const filter_bank& starts, double least_power);

    struct source {
        /// Where the contrast is least.
        multichannel_filter equalizer;
        /// The same, or with a sideband that it dropped. Kurtosis and spectra are of its output.
        multichannel_filter whole;
        double kurtosis;
        /// The least contrast that its descent reached; for FM, the geometric mean of that and the
        /// error that smooth_phase left. Nothing if it was found by its pauses.
        std::optional<double> misfit;
        /// The share of the output that may be other signals.
        double error;
        spatial_spectrum::source_spectra spectra;
        /// Whether it is equalized by its eye, and not by the contrast.
        bool is_keyed = false;
    };
    const std::vector<source>& sources() const { return d_sources; }
    const std::vector<source_image>& images() const { return d_images; }

private:
    Index reach_for(const equalizer& candidate) const
    {
        return std::max(d_usual_reach, d_stack.reach_for(candidate.coordinates.size()));
    }
    bool is_new(const equalizer& candidate) const;

    spatial_spectrum::source_spectra spectra_of(const equalizer& candidate) const;

    void improve(trait by, const envelope_contrast& contrast, equalizer& candidate);
    void grow(trait by, equalizer& candidate);
    /// The one tap that hears most of its source, whatever else it lets in.
    equalizer loudest_beam(const equalizer& found) const;
    bool restore_spectrum(equalizer& candidate);
    bool has_less_colouring(const equalizer& one, const equalizer& other, double allowance) const;
    equalizer with_both_sidebands(const equalizer& found);
    std::optional<equalizer> with_wider_eye(const equalizer& found, const column<sample>& start);
    bool add(const equalizer& found, const equalizer& whole, std::optional<double> misfit,
             double least_power);
    bool add_keyed(const std::optional<equalizer>& opened, double least_power);
    bool replace(size_t k, equalizer candidate);
    /// A source that is followed stays with the contrast, since its eye has another delay and
    /// phase.
    bool admit(equalizer candidate, bool may_grow, double least_power, bool may_be_keyed = true);

    delay_stack& d_stack;
    const spatial_spectrum& d_spectrum;
    Index d_image_reach, d_usual_reach;
    output_tests d_tests;
    column<double> d_tried_pauses; ///< above zero for the blocks that a search has silenced
    std::vector<source> d_sources;
    std::vector<source_image> d_images;
};

} // namespace gr::sparsefusion::convolutive
