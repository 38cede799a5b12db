#include "separation/stream/stream_separator.h"

#include "separation/alignment/interpolation.h"
#include "separation/stream/idle_noise.h"
#include "separation/stream/repair.h"
#include "separation/stream/stream_limits.h"
#include "support/row_pointers.h"

#include <cstring>

namespace gr::sparsefusion {
namespace {

/// The held window, with what the stream has put in its margins.
convolutive::raw_window raw_window_of(aligned_windows<std::complex<float>>& windows)
{
    const Eigen::Index before = windows.samples_before(), length = windows.length();
    return { windows.with_margins().middleCols(windows.margin() - before,
                                               before + length + windows.samples_after()),
             before, length };
}

} // namespace

template <class T>
stream_separator<T>::stream_separator(const stream_settings& settings)
    : d_settings(settings.checked(is_complex<T>)),
      d_windows(settings.channels, settings.window, settings.align), d_weights(0, {}),
      d_estimate(settings.channels, settings.ports()), d_restart(std::in_place),
      d_activity(settings.outputs())
{
    restart();
}

/// Returns whether there is an estimate to go on from. Until there is one, the channels go
/// through as they are.
template <class T>
bool stream_separator<T>::restart()
{
    given_estimate<T> given = *std::exchange(d_restart, std::nullopt);
    d_scene.emplace(d_settings.channels, d_settings.sources, d_settings.condition,
                    d_settings.causal);
    if (is_complex<T> && !d_settings.causal)
        d_filters.emplace(convolutive::filter_settings{ d_settings.channels, d_settings.sources,
                                                        d_settings.taps, d_settings.cancelled },
                          d_settings.window);
    given.delays.resize(d_settings.channels);
    d_windows.set_delays(given.delays);
    d_ends_rest = true;
    d_weights = { d_settings.outputs(),
                  passing_weights<T>(d_settings.channels, d_settings.outputs()) };
    if (given.unmixing.size() > 0) {
        d_scene->start_from(given.on_ports(d_settings.ports()));
        adopt_estimates();
    }
    set_look_ahead();
    return has_estimate();
}

template <class T>
void stream_separator<T>::set_frozen(bool frozen)
{
    d_frozen = frozen;
    set_look_ahead();
}

template <class T>
void stream_separator<T>::set_look_ahead()
{
    d_windows.look_ahead(is_causal() || may_rest() ? d_windows.reach_ahead() : d_windows.margin());
}

template <class T>
Eigen::Index stream_separator<T>::readable() const
{
    if (d_passing || (d_restart && d_read == 0 && !d_solved))
        return 0;
    if (d_solved || (is_causal() && d_windows.is_complete()))
        return d_windows.length() - d_read;
    const Index known = d_windows.length() + d_windows.samples_after() - d_windows.reach_ahead();
    return is_causal() ? std::max<Index>(known - d_read, 0) : 0;
}

/// Such a window needs no margins unless it ends the rest, so none is waited for until then.
template <class T>
bool stream_separator<T>::may_rest() const
{
    return d_scene->is_resting() && !d_ends_rest && !d_restart && !is_causal() && !filters() &&
           !d_windows.starts_a_stream() && !d_windows.is_settling() &&
           !any_delay(d_windows.delays());
}

template <class T>
bool stream_separator<T>::rests_through(const T* const* channels, Index length)
{
    moments<T> measured;
    d_rests =
        measured.measure(channels, d_settings.channels, length) && d_scene->is_steady(measured);
    d_ends_rest = !d_rests;
    set_look_ahead();
    if (d_rests) {
        d_scene->rest();
        if (d_filters)
            d_filters->count_window(true);
    }
    return d_solved = d_rests;
}

template <class T>
auto stream_separator<T>::idle_writer() const
{
    return [this](int port, T* out, Index start, Index length) {
        if (d_settings.idle_noise)
            write_idle_noise(out, length, port, d_position + start, d_noise_level);
        else
            std::memset(static_cast<void*>(out), 0, length * sizeof(T));
    };
}

template <class T>
Eigen::Index stream_separator<T>::pass(const T* const* channels, Index length, T* const* outputs,
                                       Index room)
{
    const Index window = d_settings.window;
    if (!d_passing && !(may_pass() && length >= window && rests_through(channels, window)))
        return 0;
    d_passing = true;
    length = std::min({ length, room, window - d_read });
    d_weights.apply(channels, d_read, length, outputs, idle_writer());
    d_windows.skip(channels, length);
    d_read += length;
    if (d_read == window)
        advance();
    return length;
}

template <class T>
void stream_separator<T>::cut()
{
    if (d_passing)
        advance();
    d_windows.end();
    set_look_ahead();
}

template <class T>
bool stream_separator<T>::solve()
{
    if (d_restart && d_read == 0 && !d_solved && restart())
        return true;
    if (d_solved || !d_windows.is_complete() || readable() > 0)
        return false;
    // A stream's short last window is no ground for a solution that is merely due.
    const bool is_scrap = d_rested && !d_ends_rest && !d_windows.starts_a_stream() &&
                          d_windows.length() < d_settings.window;
    if ((may_rest() || is_scrap) &&
        !rests_through(kernels::rows_of(d_windows.samples()), d_windows.length()) &&
        !d_windows.is_complete())
        return false; // the rest has ended, and the window waits for its margin
    if (d_rests)
        d_windows.accept();
    bool changed = filters() && follow_echoes();
    if (!filters() && !is_kept() && !d_rests) {
        changed = follow_scene();
        if (!d_windows.is_complete() && d_read < d_windows.length())
            return false; // longer delays have been found, and the window waits for their samples
        const bool taken_over = d_read == 0 && offer_to_filters(changed);
        if (changed)
            adopt_estimates();
        changed |= taken_over;
    }
    if (filters())
        apply_filters(changed);
    d_solved = true;
    if (d_read == d_windows.length())
        advance();
    else if (d_settings.finds_edges)
        find_edges();
    return changed;
}

template <class T>
bool stream_separator<T>::follow_scene()
{
    if (d_rested) // what lies beyond a short window would depend on whether the last was passed
        d_windows.samples().rightCols(d_settings.window - d_windows.length()).setZero();
    d_windows.measure(!d_rested);
    if (d_windows.starts_a_stream())
        d_scene->start_afresh();
    // An estimate from a scrap of a window is better than none, but not than the last.
    const Index fewest = fewest_samples_to_estimate(d_settings.channels) * (has_estimate() ? 4 : 1);
    if (d_windows.measured().length < fewest)
        return false;

    const bool steady = !d_realigned && d_scene->is_steady(d_windows.measured());
    if (!d_realigned && (!steady || d_windows.is_settling()) &&
        d_windows.realign(report().fading)) {
        d_realigned = true;
        d_scene->note_realignment();
        if (!d_settings.causal)
            set_look_ahead();
        return d_windows.is_complete() && follow_scene();
    }
    if (d_filters)
        d_filters->count_window(steady);
    const matrix_view<T> snapshots = d_windows.snapshots();
    return d_scene->follow(snapshots, d_windows.measured(), steady,
                           std::min(snapshots.cols(), d_windows.length()));
}

template <class T>
output_weights<T> stream_separator<T>::weights_for(const separation_estimate<T>& estimate) const
{
    if (d_settings.cancelled)
        return d_settings.cancelled->empty() ? inverting_weights(estimate)
                                             : cancelling_weights(estimate, *d_settings.cancelled);
    return estimate.unresolved_ports.empty() ? separating_weights(estimate)
                                             : separating_weights(with_antennas(estimate));
}

template <class T>
void stream_separator<T>::adopt_estimates()
{
    const std::vector<segment_estimate<T>>& segments = d_scene->segments();
    std::vector<typename weight_path<T>::segment> path;
    path.reserve(segments.size());
    const Index shift = d_windows.first_snapshot();
    for (size_t k = d_settings.causal ? segments.size() - 1 : 0; k < segments.size(); ++k) {
        const auto& [begin, end, estimate, continues] = segments[k];
        path.push_back({ begin + shift, end + shift, weights_for(estimate), continues });
    }
    d_weights.set(std::move(path));
    d_estimate = d_settings.causal ? segments.back().estimate : middle_estimate(segments);
    if (!d_settings.cancelled && !d_estimate.unresolved_ports.empty())
        d_estimate = with_antennas(d_estimate);
    if (d_estimate.noise > 0)
        d_noise_level = std::sqrt(d_estimate.noise);
}

/// Returns whether the filters have taken over.
template <class T>
bool stream_separator<T>::offer_to_filters(bool solved)
{
    if (d_filters && solved && report().fading)
        d_filters->note_motion();
    // A ghost looks like an echo, but filters cannot follow it.
    if (d_scene->has_moving_source() && d_settings.taps == 0)
        return false;
    if constexpr (is_complex<T>)
        if (d_filters && d_filters->consider(raw_window_of(d_windows), d_windows.snapshots(),
                                             d_windows.delays(), solved, d_estimate)) {
            d_windows.set_delays(std::vector<double>(d_settings.channels));
            d_windows.widen(d_filters->margin());
        }
    return filters();
}

/// Returns whether the filters changed. They may also hand back to the matrix.
template <class T>
bool stream_separator<T>::follow_echoes()
{
    d_windows.measure(false);
    if (d_windows.starts_a_stream())
        d_filters->start_afresh();
    bool changed = false;
    if constexpr (is_complex<T>)
        changed = !d_frozen && d_filters->follow(raw_window_of(d_windows), d_windows.measured());
    if (!filters()) {
        d_windows.set_delays(d_filters->delays());
        d_scene->start_afresh();
    }
    return changed;
}

template <class T>
void stream_separator<T>::apply_filters([[maybe_unused]] bool changed)
{
    if constexpr (is_complex<T>) {
        // A transform would spread one bad sample from the next window over a whole block.
        const convolutive::raw_window window = raw_window_of(d_windows);
        if (may_hold_bad_samples<T>(window.rows.rightCols(d_windows.samples_after())))
            repair_samples<T>(d_windows.with_margins());
        d_filters->apply(window);
        if (changed) {
            d_estimate = d_filters->estimate();
            d_noise_level = std::sqrt(d_filters->tracker().scene().noise);
        }
    }
}

/// The next `length` samples of each output. Idle ones get `fill`, as in weight_path::apply.
template <class T>
template <class Fill>
void stream_separator<T>::write_outputs(T* const* outputs, Index length, const Fill& fill)
{
    if (!filters())
        return d_weights.apply(kernels::rows_of(d_windows.output(d_read, length)), d_read, length,
                               outputs, fill);
    if constexpr (is_complex<T>)
        for (int output = 0; output < d_settings.outputs(); ++output) {
            if (const T* const filtered = d_filters->output(output))
                std::copy_n(filtered + d_read, length, outputs[output]);
            else
                fill(output, outputs[output], d_read, length);
        }
}

template <class T>
void stream_separator<T>::find_edges()
{
    auto outputs = d_preview(d_settings.outputs(), d_windows.length() - d_read);
    write_outputs(kernels::rows_of(outputs), outputs.cols(),
                  [](int, T* out, Index, Index count) { std::fill_n(out, count, T()); });
    d_edges = d_activity.edges_of<T>(outputs);
    for (activity_edge& edge : d_edges)
        edge.sample += d_read;
}

template <class T>
void stream_separator<T>::advance()
{
    d_position += d_read;
    d_weights.advance(d_read);
    d_windows.advance();
    d_read = 0;
    d_rested = d_rests;
    d_solved = d_realigned = d_rests = d_ends_rest = d_passing = false;
    d_edges.clear();
    set_look_ahead();
}

template <class T>
Eigen::Index stream_separator<T>::read(T* const* outputs, Index length)
{
    d_edges_read.clear();
    length = std::min(length, readable());
    if (length == 0)
        return 0;
    write_outputs(outputs, length, idle_writer());

    if (d_settings.finds_edges && !d_solved && has_estimate())
        d_edges_read = d_activity.edges_of(d_weights.segments().back().weights.live);
    for (const activity_edge& edge : d_edges)
        if (edge.sample >= d_read && edge.sample < d_read + length)
            d_edges_read.push_back({ edge.sample - d_read, edge.port, edge.starts });
    d_read += length;
    if (d_solved && d_read == d_windows.length())
        advance();
    return length;
}

template class stream_separator<float>;
template class stream_separator<std::complex<float>>;

} // namespace gr::sparsefusion
