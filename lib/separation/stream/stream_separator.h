#pragma once

#include "separation/convolutive/filter_stage.h"
#include "separation/stream/activity.h"
#include "separation/stream/aligned_windows.h"
#include "separation/stream/given_estimate.h"
#include "separation/stream/stream_settings.h"
#include "separation/tracking/scene_tracker.h"
#include "separation/tracking/weight_path.h"

#include <optional>

namespace gr::sparsefusion {

/// Separates a stream, a window at a time. T is float or its complex. It joins three parts:
/// aligned_windows buffers, scene_tracker estimates and weight_path applies. Among
/// echoes, a filter_stage takes the place of the last two.
///
/// The caller alternates write, solve and read, and may try `pass` before each write. The output
/// depends on the samples and on where the stream is cut, and not on which of those calls are made
/// or on their sizes. Use one thread at a time.
template <class T>
class stream_separator
{
public:
    using Index = Eigen::Index;

    /// Throws std::invalid_argument for bad settings.
    explicit stream_separator(const stream_settings& settings);

    const stream_settings& settings() const { return d_settings; }

    /// Takes as many of `length` samples as there is room for, and returns how many.
    Index write(const T* const* channels, Index length)
    {
        return d_passing ? 0 : d_windows.write(channels, length);
    }

    /// A steady scene rests between solutions, and its windows then need no copy. If `length` holds
    /// a whole window that continues the scene, this writes its outputs straight from the channels,
    /// in as many calls as `room` requires. Returns the samples taken and given.
    Index pass(const T* const* channels, Index length, T* const* outputs, Index room);
    /// Whether `pass` would look at the next window, if it were given all of it.
    bool may_pass() const
    {
        return may_rest() && d_windows.empty() && !d_passing && !d_settings.finds_edges;
    }

    /// Ends the stream after what has been written. What follows gets a fresh estimate.
    void cut();

    /// Estimates from the next window, if its turn has come. Returns whether that changed the
    /// estimate, which then holds from the next sample to be read.
    bool solve();

    /// Gives up to `length` samples per output, and returns how many.
    Index read(T* const* outputs, Index length);

    /// Where sources start or stop in what `read` last gave, counted from its first sample.
    const std::vector<activity_edge>& edges() const { return d_edges_read; }

    /// Whether all that was written before the last cut has been read, and nothing written since.
    bool is_between_streams() const { return d_windows.empty() && d_windows.starts_a_stream(); }
    bool has_output() const { return readable() > 0 || (d_windows.is_complete() && !d_solved); }

    /// While frozen, the estimate is kept once there is one, and nothing is looked ahead at.
    void set_frozen(bool frozen);

    /// Forgets sources, ports and delays, from the next window on. It then goes on from `given`,
    /// which is empty or has passed `check`.
    void start_from(const given_estimate<T>& given) { d_restart = given; }

    /// Throws std::invalid_argument unless the estimate fits. Any thread may call this.
    void check(const given_estimate<T>& given) const
    {
        given.check(d_settings.channels, d_settings.ports());
    }

    /// Where the weights move, each port's is that of the middle of its time on the air.
    const separation_estimate<T>& estimate() const { return d_estimate; }
    bool weights_move() const { return !filters() && d_weights.segments().size() > 1; }
    const std::vector<double>& delays() const
    {
        return filters() ? filters()->delays() : d_windows.delays();
    }
    /// Null unless filters are in use. The estimate then holds their centre responses.
    const convolutive::filter_stage* filters() const
    {
        return d_filters && d_filters->is_active() ? &*d_filters : nullptr;
    }
    const scene_report& report() const { return d_scene->report(); }

private:
    bool has_estimate() const { return !d_scene->segments().empty(); }
    bool is_kept() const { return d_frozen && has_estimate(); }
    bool is_causal() const { return d_settings.causal || (is_kept() && !filters()); }
    Index readable() const;

    bool may_rest() const;
    bool rests_through(const T* const* channels, Index length);
    auto idle_writer() const;
    bool restart();
    bool follow_scene();
    void adopt_estimates();
    bool follow_echoes();
    bool offer_to_filters(bool solved);
    void apply_filters(bool changed);
    template <class Fill>
    void write_outputs(T* const* outputs, Index length, const Fill& fill);
    output_weights<T> weights_for(const separation_estimate<T>& estimate) const;
    void find_edges();
    void set_look_ahead();
    void advance();

    stream_settings d_settings;
    aligned_windows<T> d_windows;
    std::optional<scene_tracker<T>> d_scene;
    weight_path<T> d_weights;
    std::optional<convolutive::filter_stage> d_filters; ///< for complex samples, unless causal
    separation_estimate<T> d_estimate;

    bool d_frozen = false;
    std::optional<given_estimate<T>> d_restart;
    bool d_realigned = false, d_solved = false; ///< this window
    /// Whether this window is known to continue a rest, or to end it; whether `pass` is giving it.
    bool d_rests = false, d_ends_rest = false, d_passing = false;
    bool d_rested = false;   ///< the window before, which may therefore not have been kept
    Index d_read = 0;        ///< of this window
    uint64_t d_position = 0; ///< of this window in the stream

    float d_noise_level = 0;
    activity_detector d_activity;
    std::vector<activity_edge> d_edges, d_edges_read;
    scratch_rows<T> d_preview;
};

} // namespace gr::sparsefusion
