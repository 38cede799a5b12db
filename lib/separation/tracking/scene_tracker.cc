#include "separation/tracking/scene_tracker.h"

#include "separation/estimation/offsets.h"
#include "separation/tracking/known_columns.h"
#include "separation/tracking/white_floor.h"

namespace gr::sparsefusion {
namespace {

/// While the scene is steady: the solutions that are averaged, which gains 8 dB, and the windows
/// between two of them, which makes solving a small part of the work.
constexpr int most_averaged = 4, longest_rest = 255;

/// Steps that point the same way by more than this cosine are a drift, which averaging would lag.
constexpr double drift = 0.2;

/// Solutions that differ by less than this share of a source's power (-23 dB) agree.
constexpr double agreement = 5e-3;

/// The leak between sources that still weights may leave (-27 dB), and the share of ghosts, which
/// costs 0.1 dB.
constexpr double still_leak = 0.002, still_ghosts = 0.02;

/// Solutions pooled over several windows may leak ten times as much.
constexpr double pooled_leak = 10 * still_leak;

/// Sources that start and stop mostly mimic a leak of less than the first (-17 dB), and never one
/// of the second.
constexpr double edge_leak = 0.02, most_edge_leak = 0.1;

/// In a shorter window, most of a new track's turn is its settling, and no sign of slow fading.
constexpr Eigen::Index settling_samples = 8192;

/// A sign of a fault must last so many windows, since a sudden change mimics one.
constexpr int lasting = 3;

template <class W>
bool moves_too_much(const components<W>& found, double leak = still_leak)
{
    return found.leak > leak || found.ghosts > still_ghosts;
}

/// Whether a source is on the air for so small a part of the window that its edges mimic a leak.
template <class W>
bool holds_burst(const components<W>& found)
{
    constexpr double burst_kurtosis = 0.5; // a steady envelope for two fifths of the time
    return std::any_of(found.kinds.begin(), found.kinds.end(), [](const component_traits& kind) {
        return kind.is_source && kind.signal.kurtosis > burst_kurtosis;
    });
}

/// That each axis which stands out of the noise holds a source, and at least one more than `found`.
template <class W>
scene_knowledge with_ghosts_as_sources(const components<W>& found)
{
    const principal_axes<W>& axes = found.axes;
    Eigen::Index count = found.sources() + 1;
    while (count < axes.rank && axes.stands_out(axes.whitening.row(count)))
        ++count;
    scene_knowledge known{ count };
    known.is_tentative = true;
    return known;
}

bool holds_carrier(const std::vector<source_track>& tracks)
{
    return std::any_of(tracks.begin(), tracks.end(), std::mem_fn(&source_track::is_carrier));
}

} // namespace

template <class T>
scene_tracker<T>::scene_tracker(Index channels, Index sources, method condition, bool predicting)
    : d_estimator({ condition }), d_least_sources(sources), d_predicting(predicting),
      d_ports(sources > 0 ? sources : channels, sources > 0), d_offsets(channels)
{
}

template <class T>
void scene_tracker<T>::start_afresh()
{
    d_steadiness.forget();
    d_carriers.forget();
    d_history.clear();
    d_follower.reset();
    d_report.fading = false;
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
typename scene_tracker<T>::solution scene_tracker<T>::solve(const matrix_view<T>& rows,
                                                            const moments<T>& measured,
                                                            scene_knowledge known)
{
    known.least_sources = d_least_sources;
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
            if (!moves_too_much(solved.found, pooled_leak) && !solved.found.overloaded) {
                solved.found.leak = 0;
                return solved;
            }
            d_history.clear();
        }
    }
    scene_knowledge known;
    known.moving = d_ports.has_moving_source();
    solution solved = solve(window, measured, known);
    if constexpr (is_complex<T>) {
        d_offsets.note_fading(mean_fades(window, solved.found));
        if (!solved.keeps_carrier && d_offsets.offsets_under_carrier(measured.mean))
            solved = solve(window, measured, known);
        if (d_carriers.improve(window.leftCols(fresh), d_estimator, solved.found))
            solved.keeps_carrier = false;
        else if (!solved.keeps_carrier && !moves_too_much(solved.found))
            solve_above_white_floor(window, measured, d_estimator, solved.found);
        if (!solved.found.moves() && !d_ports.has_moving_source())
            resolve_by_known_columns(d_ports.ports(), solved.found);
    }
    return solved;
}

template <class T>
void scene_tracker<T>::follow_still(const solution& solved, const moments<T>& measured, bool steady)
{
    const bool drifting = d_persistence > drift;
    d_solutions_averaged =
        steady && !drifting ? std::min(d_solutions_averaged + 1, most_averaged) : 1;
    const components<W>& found = solved.found;
    const auto change = d_ports.update(found, solved.length, 1.0 / d_solutions_averaged,
                                       d_report.fading || found.ghosts > 0 || d_realigned);
    d_realigned = false;
    d_follower.reset();
    d_report.fading = false;
    if (solved.keeps_carrier)
        d_offsets.follow_carrier(solved.mean);
    else
        d_offsets.follow(found, solved.mean);
    separation_estimate<T> estimate(solved.mean.size(), d_ports.ports().size());
    estimate.take(d_ports, d_offsets.mean());
    estimate.axes = found.axes;
    if (found.axes.rank > 0)
        estimate.noise = found.axes.colouring.col(found.axes.rank - 1).cwiseAbs2().mean();
    // Among many sources the count wavers by about a quarter.
    const size_t ports = d_ports.ports().size(), wavering = ports > 4 ? ports / 4 : 0;
    d_ports_full = estimate.source_ports.size() + wavering >= ports;
    d_segments = { { 0, measured.length, std::move(estimate), change.continuous } };
    d_report.converged = found.converged;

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
void scene_tracker<T>::note_faults(const components<W>& found, bool moves)
{
    if (found.size() == 0)
        return;
    d_incoherent_run = found.incoherent ? d_incoherent_run + 1 : 0;
    d_overloaded_run = found.overloaded && !moves ? d_overloaded_run + 1 : 0;
    d_report.incoherent = d_incoherent_run >= lasting;
    d_report.overloaded = d_overloaded_run >= lasting;
}

/// A window has up to 64 segments at the default length, so their memory is kept for the next.
template <class T>
segment_estimate<T>& scene_tracker<T>::reused_segment(size_t number, Index begin, Index end)
{
    if (number == d_segments.size())
        d_segments.push_back({ 0, 0, { d_offsets.mean().size(), Index(d_ports.ports().size()) } });
    segment_estimate<T>& segment = d_segments[number];
    segment.begin = begin;
    segment.end = end;
    segment.estimate.axes = {};
    return segment;
}

/// Gives the window to the follower, and returns how its tracks moved.
template <class T>
motion_record scene_tracker<T>::follow_moving(const matrix_view<T>& window,
                                              const moments<T>& measured)
{
    motion_record record;
    if constexpr (is_complex<T>) {
        const double power = std::real(measured.covariance.trace()) + measured.mean.squaredNorm();
        d_follower->set_power(power / window.rows());
        if (!d_follower->has_started())
            d_follower->run_in(window);
        record.add(d_follower->tracks(), 0);
        size_t blocks = 0;
        for (Index begin = 0, end = 0; begin < window.cols(); begin = end) {
            end += d_follower->next_length(window.cols() - begin);
            d_follower->step(window.middleCols(begin, end - begin));
            record.add(d_follower->tracks(), end - begin);
            const auto change = d_ports.follow(d_follower->tracks(), end - begin);
            const Index confused_since = end - change.exchanged.samples;
            for (size_t k = blocks; k > 0 && d_segments[k - 1].end > confused_since; --k) {
                segment_estimate<T>& earlier = d_segments[k - 1];
                earlier.estimate.exchange_ports(change.exchanged.first, change.exchanged.second);
                earlier.continues &= earlier.begin > std::max<Index>(confused_since, 0);
            }
            segment_estimate<T>& now = reused_segment(blocks++, begin, end);
            now.estimate.take(d_ports, d_follower->offsets());
            now.estimate.noise = d_follower->noise();
            now.continues = change.continuous && (begin > 0 || confused_since == end);
        }
        d_segments.erase(d_segments.begin() + blocks, d_segments.end());
        d_report.memory = window.cols() / blocks;
    }
    return record;
}

template <class T>
bool scene_tracker<T>::follow(const matrix_view<T>& window, const moments<T>& measured, bool steady,
                              Index fresh)
{
    if (d_follower ? fresh < source_follower::shortest_block : steady && d_rest_left-- > 0)
        return false;

    // Two carriers look like one that fades, so the follower cannot tell that they hold still.
    // Their modulations can, or two windows that one solution fits.
    std::optional<solution> as_still;
    if constexpr (is_complex<T>)
        if (d_report.fading && fresh == window.cols() && holds_carrier(d_follower->tracks())) {
            as_still = solve(window, measured);
            const bool are_close = d_carriers.improve(window, d_estimator, as_still->found);
            if (are_close || (steady && !moves_too_much(as_still->found))) {
                as_still->keeps_carrier &= !are_close;
                follow_still(*as_still, measured, steady);
                return true;
            }
        }

    // What is not fresh is from the window before, when a moving channel was another. Only whole
    // windows can confirm that the channels are not coherent.
    const bool is_confirming = d_incoherent_run > 0 && !d_report.incoherent;
    const bool was_following = d_follower.has_value();
    motion_record record;
    if (was_following && (fresh < window.cols() || (d_report.fading && !is_confirming))) {
        record = follow_moving(window.leftCols(fresh), measured);
    } else {
        solution solved = solve_window(window, measured, fresh);
        if (steady && solved.found.leak < pooled_leak) // the window before vouches for this one
            solved.found.leak = 0;
        bool moves = is_complex<T> && moves_too_much(solved.found) &&
                     fresh >= 2 * source_follower::shortest_block;
        note_faults(solved.found, moves);
        if (!moves && holds_burst(solved.found))
            solved.found.leak = 0;
        if (moves) {
            if constexpr (is_complex<T>)
                if (!d_follower) {
                    const auto known = d_offsets.offsets_under_carrier(solved.mean);
                    d_follower.emplace(known ? *known : offsets_under_fading(window),
                                       solved.found.noise);
                }
            port_tracker<W> ports_before = d_ports;
            record = follow_moving(window.leftCols(fresh), measured);
            const bool has_turned = record.has_turned() && fresh >= settling_samples;
            // Sources that start and stop give the same signs as motion, and their tracks turn as
            // they settle.
            const bool exceeds_edges = moves_too_much(solved.found, edge_leak);
            moves = !record.has_edges() ||
                    (record.turns_steadily() &&
                     (exceeds_edges || was_following || ports_before.has_moving_source())) ||
                    solved.found.leak > (has_turned || was_following ? edge_leak : most_edge_leak);
            // Sources that take turns have then been counted as one and its ghosts. But the early
            // and late halves of one that moves are coherent where they overlap.
            if (!moves && !has_turned && solved.found.ghosts > 0) {
                solved = solve(window, measured, with_ghosts_as_sources(solved.found));
                moves = solved.found.leak > most_edge_leak;
            }
            if (!moves) {
                d_ports = std::move(ports_before);
                if (!has_turned)
                    solved.found.leak = solved.found.ghosts = 0;
            }
        }
        if (!moves) {
            follow_still(solved, measured, steady);
            return true;
        }
    }
    if (as_still && !moves_too_much(as_still->found))
        d_steadiness.remember(as_still->found, measured);
    else
        d_steadiness.forget();
    d_rest_left = 0;
    d_realigned = false;
    d_report.converged = true;
    // New tracks turn as they settle, so in their first window that alone proves nothing.
    d_report.fading = record.has_turned() && (was_following || record.turns_steadily());
    return true;
}

template class scene_tracker<float>;
template class scene_tracker<std::complex<float>>;

} // namespace gr::sparsefusion
