#pragma once

#include "separation/convolutive/filter_tracker.h"
#include "separation/convolutive/overlap_save.h"
#include "separation/statistics/moments.h"
#include "separation/tracking/estimate.h"

namespace gr::sparsefusion::convolutive {

struct filter_settings {
    Index channels, sources, taps;
    /// If set, the outputs are the channels less the sources on these ports; or, if it is empty,
    /// less all that is well above the noise.
    std::optional<std::vector<int>> cancelled;
};

/// A window as it came, among the stream's samples on either side of it.
struct raw_window {
    matrix_view<sample> rows;
    Index first, length;
};

/// The part of a stream separator that takes over while one matrix does not serve.
///
/// It filters whole windows, so its values do not depend on how the stream is cut into calls.
class filter_stage
{
public:
    /// Throws std::invalid_argument for a length that the channels or the window do not allow.
    filter_stage(const filter_settings& settings, Index window);

    bool is_active() const { return d_tracker.has_value(); }

    /// Says, of each window while inactive, whether it continued the scene.
    void count_window(bool steady);

    /// May take a window while inactive, and returns whether it has taken over. `in_step` is the
    /// window less its `delays`; it is only tested if the matrix has just been `solved` for anew.
    /// Sources keep the ports that they have in `in_use`.
    bool consider(const raw_window& window, const matrix_view<sample>& in_step,
                  const std::vector<double>& delays, bool solved,
                  const separation_estimate<sample>& in_use);

    /// Says that the channel moved within this window. Filters hold still, so that is left to the
    /// matrix, for some windows to come.
    void note_motion();

    /// Takes each window while active, and returns whether the filters changed. It may hand back.
    bool follow(const raw_window& window, const moments<sample>& measured);
    /// Lets no earlier window shape the next filters. Sources can still get their ports back.
    void start_afresh() { d_whitening.resize(0, 0); }

    /// Filters a window.
    void apply(const raw_window& window);
    /// One of that window's outputs, or null if it is idle.
    const sample* output(int index) const;

    /// The whole samples by which each channel is taken to lag the first.
    const std::vector<double>& delays() const { return d_delays; }
    /// The samples that it needs on either side of a window.
    Index margin() const;

    const filter_tracker& tracker() const { return *d_tracker; }
    /// The filters' responses at each source's centre frequency.
    separation_estimate<sample> estimate() const;

    /// Each port's filters from and to the channels, and its centre frequency. Idle ones have
    /// zeros.
    struct filters_by_port {
        filter_bank unmixing, mixing;
        std::vector<double> frequencies;
    };
    filters_by_port port_filters() const;

private:
    /// The window less its delays, with `reach` more samples on either side.
    matrix_view<sample> shifted(const raw_window& window, Index reach);
    bool inverts() const { return d_settings.cancelled && d_settings.cancelled->empty(); }
    bool is_more_than_skew(const matrix_view<sample>& in_step,
                           const std::vector<double>& delays) const;
    bool is_steady(const moments<sample>& measured) const;
    bool refit(const raw_window& window, bool steady);
    void set_filters();

    filter_settings d_settings;
    std::optional<filter_tracker> d_tracker;
    std::vector<double> d_delays;
    Index d_rest = 0, d_rest_left = 0; ///< windows between tests, or between steady fits
    /// How long the scene has been steady under one matrix, and was at the last test, in windows.
    Index d_steady_for = 0, d_tested_at = 0;
    int d_steady_fits = 0, d_flat_fits = 0;
    /// Of the window last fitted, and its covariance under that.
    matrix<wide_sample> d_whitening, d_reference;
    column<wide_sample> d_mean;

    std::vector<int> d_live;
    std::optional<bank_convolver> d_convolver;
    column<sample> d_offsets;
    matrix<sample> d_shifted, d_outputs;
};

} // namespace gr::sparsefusion::convolutive
