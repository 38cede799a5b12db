#include "separation/tracking/ports.h"

#include "separation/tracking/port_matching.h"

#include <algorithm>
#include <utility>

namespace gr::sparsefusion {
namespace {

/// Slow fading in noise shows only now and then, so a sign of it holds for so many updates.
constexpr int motion_remembered = 32;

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
    const auto matches = match_components(d_ports, found, moving, d_fill);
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

template <class W>
void port_tracker<W>::admit(const source_track& track)
{
    if constexpr (is_complex<W>)
        if (const auto found = match_track(d_ports, d_held, track)) {
            port& given = d_ports[found->port];
            given.turn = std::polar(1.0, std::arg(found->familiar ? given.mixing.dot(track.mixing)
                                                                  : first_gain<W>(track.mixing)));
            if (!found->familiar && !track.is_dormant())
                given.source = {};
            d_held[found->port] = &track;
        }
}

template <class W>
void port_tracker<W>::exchange(int first, int second)
{
    port &a = d_ports[first], &b = d_ports[second];
    std::swap(d_held[first], d_held[second]);
    std::swap(a.turn, b.turn);
    if (a.source.is_young() != b.source.is_young()) // the younger knows only the other's source
        (a.source.is_young() ? a : b).source = {};
}

template <class W>
typename port_tracker<W>::change port_tracker<W>::follow(const std::vector<source_track>& tracks,
                                                         Eigen::Index length)
{
    ++d_updates;
    change result;
    d_held.assign(d_ports.size(), nullptr);
    for (size_t p = 0; p < d_held.size(); ++p)
        for (const source_track& track : tracks)
            if (track.number == d_ports[p].track)
                d_held[p] = &track;
    const auto is_held = [&](const source_track& track) {
        return std::find(d_held.begin(), d_held.end(), &track) != d_held.end();
    };
    for (const source_track& track : tracks)
        if (!is_held(track) && (d_fill || track.silent_for == 0)) {
            admit(track);
            result.continuous &= !is_held(track);
        }
    if constexpr (is_complex<W>)
        result.exchanged = d_confusions.add(d_ports, d_held, length);
    if (result.exchanged.samples > 0)
        exchange(result.exchanged.first, result.exchanged.second);

    for (size_t p = 0; p < d_ports.size(); ++p) {
        port& current = d_ports[p];
        current.live = d_held[p];
        current.track = d_held[p] ? d_held[p]->number : 0;
        if (!d_held[p])
            continue;
        const source_track& track = *d_held[p];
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
        if (!d_confusions.is_in_doubt(p))
            current.source.add({ track.signal, track.power });
    }
    return result;
}

template class port_tracker<double>;
template class port_tracker<std::complex<double>>;

} // namespace gr::sparsefusion
