#include "separation/tracking/ports.h"

#include "linalg/decompositions.h"

#include <algorithm>
#include <utility>

namespace gr::sparsefusion {
namespace {

/// The error in a mixing column that is forgiven (-17 dB), which a high SNR would magnify.
constexpr double column_loading = 0.02;

/// Squared cosines between columns. Above the first, a component takes a port before others do;
/// above the second it is that port's source, and keeps its phase and level.
constexpr double similar_column = 0.45, same_column = 0.7;

/// Added to a live port's likeness: a source most likely stays where it just was.
constexpr double live_port_bonus = 0.15;

/// The likeness that a moving source is granted to a port that it may have left, whatever its
/// column, if its features (source_memory.h) are no more unlike than the second.
constexpr double moved_likeness = 0.5, like_features = 0.4;

/// Against a column's likeness, the features' unlikeness weighs the first. Where the channel moves,
/// a column weighs only the second against them.
constexpr double features_weight = 0.7, column_weight = 0.1;

/// The plain squared cosine above which a track is a source that has not moved.
constexpr double unmoved_column = 0.9;

/// The test for confusion, in nats. Each 512 samples give at most 4, so that no one block decides,
/// less a drift that keeps like sources where they are. Ports are exchanged at 7, which chance
/// passes once in a thousand runs, and from 1 on they learn nothing of their sources.
constexpr double evidence_samples = 512, most_block_evidence = 4, confusion_drift = 0.3,
                 confusion_threshold = 7, doubtful = 1;

/// Slow fading in noise shows only now and then, so a sign of it holds for so many updates.
constexpr int motion_remembered = 32;

/// A remembered source counts as at most 50 dB above the channels, lest a glitch drown the rest.
constexpr double loudest_remembered = 1e5;

/// How each component's mixing column compares with each remembered one, in the metric of the
/// inverse covariance. By plain angle, the trace of a strong source in a weak one's column would
/// decide.
template <class W>
struct comparison {
    matrix<double> likeness; ///< the squared cosine
    matrix<W> ratio;

    comparison(const matrix<W>& mixing, const matrix<W>& remembered, const principal_axes<W>& axes)
    {
        const matrix<W> fresh = product(axes.whitening, mixing).transpose();
        const matrix<W> old = product(axes.whitening, remembered);
        const column<double> powers = fresh.cwiseAbs2() * axes.powers;
        matrix<double> metric(fresh.rows(), fresh.cols());
        for (Eigen::Index i = 0; i < metric.rows(); ++i)
            metric.row(i) =
                axes.powers.array() / (axes.powers.array() + column_loading * powers[i]);

        const matrix<W> overlaps = product<W>(fresh.cwiseProduct(metric), old.conjugate());
        const column<double> fresh_norms = fresh.cwiseAbs2().cwiseProduct(metric).rowwise().sum();
        ratio = overlaps.array() / (product<double>(metric, old.cwiseAbs2()).array() + 1e-300);
        likeness = fresh_norms.cwiseInverse().asDiagonal() *
                   ratio.cwiseProduct(overlaps.conjugate()).real();
    }
};

template <class W>
double rms(const column<W>& mixing)
{
    return std::sqrt(mixing.cwiseAbs2().mean());
}

/// The gain of a new source: the channels' level, and the phase of the first that hears it well.
template <class W>
W first_gain(const column<W>& mixing)
{
    const double level = rms(mixing), well = level / 10;
    const W heard = *std::find_if(mixing.begin(), mixing.end(),
                                  [&](W value) { return !(std::abs(value) < well); });
    return heard / std::abs(heard) * level;
}

/// How much of a port's error in level to correct at once. Carrying the level alone drifts, but
/// beside stronger sources the mixing column's length is too uncertain to follow closely.
template <class W>
double level_correction(const components<W>& found, Eigen::Index component, Eigen::Index length)
{
    const double own = found.mixing.col(component).squaredNorm();
    const double uncertainty = 4 * (found.mixing.squaredNorm() - own) / (own * length);
    constexpr double slowest = 0.005, fastest = 0.5; // shares per update
    constexpr double tolerable = 0.003;              // a variance of the level: 0.5 dB
    return slowest + fastest / (1 + uncertainty / tolerable);
}

} // namespace

template <class W>
matrix<W> port_tracker<W>::with_known_sources(const principal_axes<W>& axes) const
{
    matrix<W> covariance = product<W>(axes.colouring, axes.colouring.adjoint());
    const double loudest = loudest_remembered * std::real(covariance.trace());
    for (const port& each : d_ports)
        if (each.last_heard > 0)
            covariance +=
                (std::min(each.power, loudest) * each.mixing).lazyProduct(each.mixing.adjoint());
    return covariance;
}

template <class W>
typename port_tracker<W>::comparisons port_tracker<W>::compare(const components<W>& found,
                                                               bool moving) const
{
    const Eigen::Index ports = d_ports.size();
    matrix<W> remembered = matrix<W>::Zero(found.mixing.rows(), ports);
    for (Eigen::Index p = 0; p < ports; ++p)
        if (d_ports[p].mixing.size() > 0)
            remembered.col(p) = d_ports[p].mixing;
    const comparison<W> columns(found.mixing, remembered,
                                principal_axes<W>(with_known_sources(found.axes)));
    comparisons result{ columns.likeness, columns.ratio, columns.likeness };
    for (Eigen::Index p = 0; p < ports; ++p)
        for (Eigen::Index i = 0; i < found.size(); ++i) {
            const port& old = d_ports[p];
            double& likeness = result.likeness(i, p);
            if (old.live && moving) {
                // A column that has moved is still read by its old weights, and the old one by its
                // new. The product is the relative gain (Bristol 1966), which no level affects.
                const W read = old.weights.cwiseProduct(found.mixing.col(i)).sum();
                const double gain =
                    std::abs(read * found.unmixing.row(i).lazyProduct(old.mixing).value());
                likeness = std::min(gain, 1.0);
                result.gains(i, p) = read / std::sqrt(gain + 1e-300);
            }
            likeness += old.live ? live_port_bonus : 0;
            const bool knows_source =
                is_complex<W> && found.kinds[i].is_source && !old.source.empty();
            const double unlike =
                knows_source ? old.source.unlikeness({ found.kinds[i].signal,
                                                       found.mixing.col(i).cwiseAbs2().mean() })
                             : 0;
            if (knows_source && old.moving_for > 0 && unlike < like_features)
                likeness = std::max(likeness, moved_likeness);
            result.preference(i, p) = likeness - features_weight * unlike;
        }
    return result;
}

template <class W>
std::optional<Eigen::Index>
port_tracker<W>::free_port(const std::vector<std::optional<match>>& taken) const
{
    std::optional<Eigen::Index> best;
    for (Eigen::Index p = 0; p < Eigen::Index(taken.size()); ++p)
        if (!taken[p] && (!best || d_ports[p].last_heard < d_ports[*best].last_heard))
            best = p;
    return best;
}

template <class W>
std::vector<std::optional<typename port_tracker<W>::match>>
port_tracker<W>::assign(const components<W>& found, bool moving) const
{
    constexpr double closed = -INFINITY;
    const Eigen::Index count = found.size(), ports = d_ports.size();
    const auto [likeness, gains, preference] = compare(found, moving);
    std::vector<std::optional<match>> matches(ports);
    for (const bool sources : { true, false }) {
        if (!sources && !d_fill)
            break;
        std::vector<bool> waiting(count);
        matrix<double> open = preference;
        for (Eigen::Index i = 0; i < count; ++i)
            waiting[i] = found.kinds[i].is_source == sources;
        for (Eigen::Index i = 0; i < count; ++i)
            for (Eigen::Index p = 0; p < ports; ++p)
                if (!waiting[i] || matches[p] || !(likeness(i, p) > similar_column))
                    open(i, p) = closed;

        Eigen::Index i = 0, p = 0;
        while (count > 0 && open.maxCoeff(&i, &p) > closed) {
            matches[p] = { i, true,
                           likeness(i, p) > same_column ? std::optional(gains(i, p))
                                                        : std::nullopt };
            waiting[i] = false;
            open.row(i).setConstant(closed);
            open.col(p).setConstant(closed);
        }
        for (i = 0; i < count; ++i)
            if (const auto free = waiting[i] ? free_port(matches) : std::nullopt)
                matches[*free] = { i, false, std::nullopt };
    }
    return matches;
}

template <class W>
bool port_tracker<W>::has_moving_source() const
{
    return std::any_of(d_ports.begin(), d_ports.end(),
                       [](const port& each) { return each.live && each.moving_for > 0; });
}

template <class W>
void port_tracker<W>::start(int number, const column<W>& weights, const column<W>& mixing)
{
    port& started = d_ports[number];
    started.weights = weights;
    started.mixing = mixing;
    started.last_step.setZero(weights.size());
    started.live = true;
    started.last_heard = ++d_updates;
}

template <class W>
typename port_tracker<W>::change
port_tracker<W>::update(const components<W>& found, Eigen::Index length, double share, bool moving)
{
    ++d_updates;
    const principal_axes<W>& axes = found.axes;
    const auto matches = assign(found, moving);
    bool continuous = true;
    double largest = 0, along = 0, steps = 0, last_steps = 0;
    for (size_t p = 0; p < d_ports.size(); ++p) {
        port& current = d_ports[p];
        const bool was_live = std::exchange(current.live, matches[p].has_value());
        current.track = 0;
        continuous &= current.live ? was_live && matches[p]->gain : !was_live;
        if (!current.live)
            continue;
        const Eigen::Index i = matches[p]->component;
        const bool recognized = matches[p]->gain.has_value();
        const column<W> row = found.unmixing.row(i).transpose();
        const W gain = matches[p]->gain.value_or(first_gain<W>(found.mixing.col(i)));
        column<W> weights = row * gain, mixing = found.mixing.col(i) / gain;

        if (recognized && was_live) {
            const column<W> step =
                axes.colouring.transpose() * (weights - current.weights) / std::abs(gain);
            const column<W> last = axes.colouring.transpose() * current.last_step / std::abs(gain);
            largest = std::max(largest, step.squaredNorm());
            along += std::real(step.dot(last));
            steps += step.squaredNorm();
            last_steps += last.squaredNorm();
            current.last_step = weights - current.weights;
            weights = share * weights + (1 - share) * current.weights;
            mixing = share * mixing + (1 - share) * current.mixing;
        } else {
            current.last_step.setZero(weights.size());
        }
        const double excess = std::pow(rms(mixing), level_correction(found, i, length));
        current.weights = weights * excess;
        current.kind = found.kinds[i];
        if (current.kind.is_source) {
            current.last_heard = d_updates;
            if (!matches[p]->familiar)
                current.source = {};
            current.source.add({ current.kind.signal, found.mixing.col(i).cwiseAbs2().mean() });
            current.moving_for = found.moves()
                                     ? motion_remembered
                                     : std::max(current.moving_for - 1, 0) * matches[p]->familiar;
        }
        if (found.kinds[i].is_source || recognized || current.last_heard == 0) {
            current.mixing = mixing / current.weights.cwiseProduct(mixing).sum();
            current.power = std::norm(gain * excess);
        }
    }
    return { largest, along / std::sqrt(steps * last_steps + 1e-300), continuous };
}

/// Gives a new track the port whose source it is most like, or else a free one.
template <class W>
void port_tracker<W>::admit(const source_track& track, held_tracks& held)
{
    std::optional<Eigen::Index> familiar, free;
    double least_unlike = INFINITY;
    for (Eigen::Index p = 0; p < Eigen::Index(held.size()); ++p) {
        const port& old = d_ports[p];
        if (held[p] && (track.is_dormant() || !held[p]->is_dormant()))
            continue;
        if (!free || old.last_heard < d_ports[*free].last_heard)
            free = p;
        if (old.last_heard == 0)
            continue;
        const double columns = std::norm(old.mixing.normalized().dot(track.mixing.normalized()));
        const double features =
            old.source.empty() ? 1 : old.source.unlikeness({ track.signal, track.power });
        const double unlike = features + column_weight * (1 - columns);
        if ((features < like_features || (old.moving_for == 0 && columns > unmoved_column)) &&
            unlike < least_unlike) {
            least_unlike = unlike;
            familiar = p;
        }
    }
    if (!free)
        return;
    const Eigen::Index p = familiar.value_or(*free);
    port& given = d_ports[p];
    if constexpr (is_complex<W>)
        given.turn = std::polar(
            1.0, std::arg(familiar ? given.mixing.dot(track.mixing) : first_gain<W>(track.mixing)));
    if (!familiar && !track.is_dormant())
        given.source = {};
    held[p] = &track;
}

template <class W>
void port_tracker<W>::test_for_confusion(held_tracks& held, Eigen::Index length, change& result)
{
    const int ports = held.size();
    const auto is_heard = [&](int p) { return held[p] && held[p]->silent_for == 0; };
    double strongest = confusion_threshold;
    for (int a = 0; a < ports; ++a)
        for (int b = 0; b < a; ++b) {
            const source_memory &first = d_ports[a].source, &second = d_ports[b].source;
            confusion& pair = d_confusions[a * ports + b];
            if (first.empty() || second.empty() || !(is_heard(a) || is_heard(b))) {
                pair = {};
                continue;
            }
            double gain = 0;
            if (is_heard(a))
                gain += second.evidence({ held[a]->signal, held[a]->power }, first);
            if (is_heard(b))
                gain += first.evidence({ held[b]->signal, held[b]->power }, second);
            pair.evidence +=
                (std::clamp(gain, -most_block_evidence, most_block_evidence) - confusion_drift) *
                std::min(length / evidence_samples, 1.0);
            pair.samples += length;
            if (pair.evidence <= 0)
                pair = {};
            if (pair.evidence > strongest) {
                strongest = pair.evidence;
                result.first = a;
                result.second = b;
                result.confused_for = pair.samples;
            }
        }
    if (result.confused_for == 0)
        return;
    std::swap(held[result.first], held[result.second]);
    std::swap(d_ports[result.first].turn, d_ports[result.second].turn);
    for (int a = 0; a < ports; ++a)
        for (const int b : { result.first, result.second })
            d_confusions[std::max(a, b) * ports + std::min(a, b)] = {};
}

template <class W>
typename port_tracker<W>::change port_tracker<W>::follow(const std::vector<source_track>& tracks,
                                                         Eigen::Index length)
{
    ++d_updates;
    change result;
    held_tracks held(d_ports.size());
    for (size_t p = 0; p < held.size(); ++p)
        for (const source_track& track : tracks)
            if (track.number == d_ports[p].track)
                held[p] = &track;
    for (const source_track& track : tracks)
        if (std::find(held.begin(), held.end(), &track) == held.end() &&
            (d_fill || track.silent_for == 0)) {
            admit(track, held);
            result.continuous &= std::find(held.begin(), held.end(), &track) == held.end();
        }
    test_for_confusion(held, length, result);

    const size_t ports = held.size();
    for (size_t p = 0; p < ports; ++p) {
        port& current = d_ports[p];
        current.live = held[p];
        current.track = held[p] ? held[p]->number : 0;
        if (!held[p])
            continue;
        const source_track& track = *held[p];
        current.kind = { !track.is_dormant(), false, false, track.resolved, track.signal };
        if constexpr (is_complex<W>) {
            current.weights = track.weights * current.turn;
            current.mixing = track.mixing * std::conj(current.turn);
        }
        current.last_step.setZero(current.weights.size());
        if (track.silent_for > 0)
            continue;
        current.power = track.power;
        current.last_heard = d_updates;
        current.moving_for = motion_remembered;
        bool in_doubt = false;
        for (size_t q = 0; q < ports; ++q)
            in_doubt |= d_confusions[std::max(p, q) * ports + std::min(p, q)].evidence > doubtful;
        if (!in_doubt)
            current.source.add({ track.signal, track.power });
    }
    return result;
}

template class port_tracker<double>;
template class port_tracker<std::complex<double>>;

} // namespace gr::sparsefusion
