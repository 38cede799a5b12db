#include "separation/tracking/scene_tracker.h"

namespace gr::sparsefusion {
namespace {

/// While the scene is steady: the solutions that are averaged, which gains 8 dB, and the windows
/// between two of them, which makes solving a small part of the work.
constexpr int most_averaged = 4, longest_rest = 255;

/// Steps that point the same way by more than this cosine are a drift, which averaging would lag.
constexpr double drift = 0.2;

/// Solutions that differ by less than this share of a source's power (-23 dB) agree.
constexpr double agreement = 5e-3;

/// A segment has at least so many samples per source, and so many per channel: estimates from fewer
/// err by more than -20 dB.
constexpr Eigen::Index shortest_segment = 256, segment_per_channel = 32;

/// Beyond so many sources, longer segments would lose more to motion than they gain.
constexpr Eigen::Index most_sources_counted = 4;

/// A sign of a fault must last so many windows, since a sudden change mimics one.
constexpr int lasting = 3;

/// An output whose mean has more than this share of its power has a carrier on tune.
constexpr double carrier_share = 0.1;

} // namespace

template <class T>
scene_tracker<T>::scene_tracker(Index channels, Index sources, method condition, bool predicting)
    : d_estimator({ condition }), d_known{ 0, sources }, d_predicting(predicting),
      d_ports(sources > 0 ? sources : channels, sources > 0), d_offsets(channels)
{
}

template <class T>
void scene_tracker<T>::start_afresh()
{
    d_steadiness.forget();
    d_carriers.forget();
    d_history.clear();
    d_memory = {};
}

template <class T>
void scene_tracker<T>::start_from(const separation_estimate<T>& given)
{
    for (const int port : given.live_ports)
        d_ports.start(port, given.unmixing.row(port).template cast<W>(),
                      given.mixing.col(port).template cast<W>());
    d_segments = { { 0, 0, given } };
}

template <class T>
Eigen::Index scene_tracker<T>::most_segments(Index length, Index sources) const
{
    const Index shortest =
        std::max(shortest_segment * std::clamp<Index>(sources, 1, most_sources_counted),
                 segment_per_channel * d_offsets.mean().size());
    Index parts = 1;
    while (2 * parts * shortest <= length)
        parts *= 2;
    return parts;
}

template <class T>
typename scene_tracker<T>::solution scene_tracker<T>::solve(const matrix_view<T>& rows,
                                                            const moments<T>& measured, bool moving)
{
    scene_knowledge known = d_known;
    known.moving = moving;
    if (const auto offsets = d_offsets.offsets_under_carrier(measured.mean)) {
        moments<T> with_carrier = measured;
        with_carrier.recentre(*offsets);
        components<W> found = d_estimator(rows, with_carrier, known);
        // Two carriers on tune are correlated, so they do better without their means.
        const column<W> means = found.unmixing.lazyProduct(measured.mean - *offsets);
        if ((means.array().abs2() > carrier_share).count() <= 1) {
            for (component_traits& kind : found.kinds)
                kind.owns_mean = false;
            return { std::move(found), measured.mean, rows.cols(), true };
        }
    }
    return { d_estimator(rows, measured, known), measured.mean, rows.cols(), false };
}

template <class T>
typename scene_tracker<T>::solution scene_tracker<T>::solve_window(const matrix_view<T>& window,
                                                                   const moments<T>& measured,
                                                                   Index fresh)
{
    // Real sensors hear more sources than they have ports, so one that paused would lose its own.
    const bool remembers = d_predicting || (!is_complex<T> && d_ports_full);
    if (!d_steadiness.still_separates(measured))
        d_history.clear();
    if (d_predicting || !is_complex<T>) {
        const matrix_view<T> pooled = d_history.add(window.leftCols(fresh));
        if (moments<T> together;
            remembers && pooled.cols() > window.cols() && together.measure(pooled)) {
            solution solved = solve(pooled, together);
            if (excess_motion(solved.found.leak, solved.found.ghosts, false) <= 1 &&
                !solved.found.overloaded) {
                solved.found.leak = 0;
                return solved;
            }
            d_history.clear();
        }
    }
    solution solved = solve(window, measured, d_ports.has_moving_source());
    if constexpr (is_complex<T>)
        if (d_carriers.improve(window.leftCols(fresh), d_estimator, solved.found))
            solved.keeps_carrier = false;
    return solved;
}

template <class T>
typename port_tracker<wide<T>>::change scene_tracker<T>::take(const solution& solved, Index begin,
                                                              Index end, double share, bool moving)
{
    const auto change =
        d_ports.update(solved.found, solved.length, share, moving || solved.found.ghosts > 0);
    if (solved.keeps_carrier)
        d_offsets.follow_carrier(solved.mean);
    else
        d_offsets.follow(solved.found, solved.mean);
    separation_estimate<T> estimate(solved.mean.size(), d_ports.ports().size());
    estimate.take(d_ports, d_offsets.mean());
    estimate.axes = solved.found.axes;
    // Among many sources the count wavers by about a quarter.
    const size_t ports = d_ports.ports().size(), wavering = ports > 4 ? ports / 4 : 0;
    d_ports_full = estimate.source_ports.size() + wavering >= ports;
    d_segments.push_back({ begin, end, std::move(estimate), change.continuous });
    d_report.converged &= solved.found.converged;
    return change;
}

template <class T>
void scene_tracker<T>::follow_still(const solution& solved, const moments<T>& measured, bool steady)
{
    const bool drifting = d_persistence > drift;
    d_solutions_averaged =
        steady && !drifting ? std::min(d_solutions_averaged + 1, most_averaged) : 1;
    const auto change = take(solved, 0, measured.length, 1.0 / d_solutions_averaged, false);
    d_persistence += (change.persistence - d_persistence) / 3;
    if (!steady || change.size >= agreement || d_persistence > drift)
        d_rest = steady ? d_rest / 2 : 0;
    else if (d_solutions_averaged == most_averaged)
        d_rest = std::min(4 * d_rest + 3, longest_rest);
    d_rest_left = d_rest;
    d_steadiness.remember(solved.found, measured);
    d_report.memory = solved.length * d_solutions_averaged;
}

template <class T>
void scene_tracker<T>::follow_segment(const matrix_view<T>& window, Index part, Index parts)
{
    const matrix_view<T> rows = time_block<T>(window, part, parts);
    moments<T> measured;
    measured.measure(rows);
    const solution solved = solve(rows, measured, true);
    const double excess = excess_motion(solved.found.leak, solved.found.ghosts, parts == 1);
    // A count that has just risen may be the motion's doing, and must not keep segments long.
    const auto& ports = d_ports.ports();
    const Index before = std::count_if(ports.begin(), ports.end(), [](const auto& port) {
        return port.live && port.kind.is_source;
    });
    if (excess > 1 &&
        parts < most_segments(window.cols(), std::min(solved.found.sources(), before))) {
        follow_segment(window, 2 * part, 2 * parts);
        follow_segment(window, 2 * part + 1, 2 * parts);
        return;
    }
    const Index begin = rows.data() - window.data();
    d_memory.keep(parts, excess);
    take(solved, begin, begin + rows.cols(), 1, true);
}

template <class T>
bool scene_tracker<T>::follow(const matrix_view<T>& window, const moments<T>& measured, bool steady,
                              Index fresh)
{
    if (steady && d_rest_left-- > 0)
        return false;
    // What is not fresh is from the window before, when a moving channel was another.
    const bool segmented =
        d_memory.segments() > 1 || (fresh < window.cols() && d_ports.has_moving_source());
    if (segmented && fresh < shortest_segment)
        return false;
    const Index sources = d_segments.empty() ? 1 : d_segments.back().estimate.source_ports.size();
    d_segments.clear();
    d_report.converged = true;

    Index parts = d_memory.segments();
    if (!segmented) {
        const solution solved = solve_window(window, measured, fresh);
        const components<W>& found = solved.found;
        const bool moves =
            excess_motion(found.leak, found.ghosts, true) > 1 && most_segments(fresh, 1) > 1;
        if (found.size() > 0) {
            d_incoherent_run = found.incoherent ? d_incoherent_run + 1 : 0;
            d_overloaded_run = found.overloaded && !moves ? d_overloaded_run + 1 : 0;
            d_report.incoherent = d_incoherent_run >= lasting;
            d_report.overloaded = d_overloaded_run >= lasting;
        }
        if (!moves) {
            follow_still(solved, measured, steady);
            return true;
        }
        parts = 2;
    }

    parts = std::min(parts, most_segments(fresh, sources));
    for (Index part = 0; part < parts; ++part)
        follow_segment(window.leftCols(fresh), part, parts);
    d_memory.choose();
    if (d_incoherent_run > 0 && !d_report.incoherent)
        d_memory = {}; // only whole windows can confirm it
    d_steadiness.forget();
    d_report.memory = fresh / d_segments.size();
    return true;
}

template class scene_tracker<float>;
template class scene_tracker<std::complex<float>>;

} // namespace gr::sparsefusion
