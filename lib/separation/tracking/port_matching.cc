#include "separation/tracking/port_matching.h"

#include "linalg/decompositions.h"

namespace gr::sparsefusion {
namespace {

/// The error in a mixing column that is forgiven (-17 dB), which a high SNR would magnify.
constexpr double column_loading = 0.02;

/// Squared cosines between columns. Above the first, a component takes a port before others do;
/// above the second it is that port's source, and keeps its phase and level.
constexpr double similar_column = 0.45, same_column = 0.7;

/// Added to a live port's likeness: a source most likely stays where it just was.
constexpr double live_port_bonus = 0.15;

/// The likeness that a source is granted to a port that it may have left, whatever its column, if
/// their features are alike and either has been seen to move.
constexpr double moved_likeness = 0.5;

/// Against a column's likeness, the features' unlikeness weighs the first. Where the channel moves,
/// a column from before a pause weighs only the second against them.
constexpr double features_weight = 0.7, column_weight = 0.1;

/// The plain squared cosine above which a track is a source that has not moved.
constexpr double unmoved_column = 0.9;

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

/// The covariance that the channels would have with every remembered source on the air.
template <class W>
matrix<W> with_known_sources(const std::vector<port_state<W>>& ports, const principal_axes<W>& axes)
{
    matrix<W> covariance = product<W>(axes.colouring, axes.colouring.adjoint());
    const double loudest = loudest_remembered * std::real(covariance.trace());
    for (const port_state<W>& each : ports)
        if (each.last_heard > 0)
            covariance +=
                (std::min(each.power, loudest) * each.mixing).lazyProduct(each.mixing.adjoint());
    return covariance;
}

/// A row per component and a column per port.
template <class W>
struct port_scores {
    matrix<double> likeness; ///< from 0 to about 1
    matrix<W> gains;
    matrix<double> preference; ///< decides among the pairs that are alike enough
};

template <class W>
port_scores<W> score_ports(const std::vector<port_state<W>>& ports, const components<W>& found,
                           bool moving)
{
    const Eigen::Index count = ports.size();
    matrix<W> remembered = matrix<W>::Zero(found.mixing.rows(), count);
    for (Eigen::Index p = 0; p < count; ++p)
        if (ports[p].mixing.size() > 0)
            remembered.col(p) = ports[p].mixing;
    const comparison<W> columns(found.mixing, remembered,
                                principal_axes<W>(with_known_sources(ports, found.axes)));
    port_scores<W> result{ columns.likeness, columns.ratio, columns.likeness };
    for (Eigen::Index p = 0; p < count; ++p)
        for (Eigen::Index i = 0; i < found.size(); ++i) {
            const port_state<W>& old = ports[p];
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
            if (knows_source && (moving || old.moving_for > 0) && unlike < like_features)
                likeness = std::max(likeness, moved_likeness);
            result.preference(i, p) = likeness - features_weight * unlike;
        }
    return result;
}

/// The port that has been silent longest, of those not yet `taken`.
template <class W, class Taken>
std::optional<Eigen::Index> longest_silent(const std::vector<port_state<W>>& ports,
                                           const Taken& taken)
{
    std::optional<Eigen::Index> best;
    for (Eigen::Index p = 0; p < Eigen::Index(ports.size()); ++p)
        if (!taken[p] && (!best || ports[p].last_heard < ports[*best].last_heard))
            best = p;
    return best;
}

} // namespace

template <class W>
std::vector<std::optional<component_match<W>>>
match_components(const std::vector<port_state<W>>& ports, const components<W>& found, bool moving,
                 bool fill)
{
    constexpr double closed = -INFINITY;
    const Eigen::Index count = found.size(), size = ports.size();
    const auto [likeness, gains, preference] = score_ports(ports, found, moving);
    std::vector<std::optional<component_match<W>>> matches(size);
    for (const bool sources : { true, false }) {
        if (!sources && !fill)
            break;
        std::vector<bool> waiting(count);
        matrix<double> open = preference;
        for (Eigen::Index i = 0; i < count; ++i)
            waiting[i] = found.kinds[i].is_source == sources;
        for (Eigen::Index i = 0; i < count; ++i)
            for (Eigen::Index p = 0; p < size; ++p)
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
            if (const auto free = waiting[i] ? longest_silent(ports, matches) : std::nullopt)
                matches[*free] = { i, false, std::nullopt };
    }
    return matches;
}

std::optional<track_match> match_track(const std::vector<port_state<std::complex<double>>>& ports,
                                       const held_tracks& held, const source_track& track)
{
    std::vector<bool> taken(ports.size());
    std::optional<track_match> best;
    double least_unlike = INFINITY;
    for (Eigen::Index p = 0; p < Eigen::Index(ports.size()); ++p) {
        const auto& old = ports[p];
        taken[p] = held[p] && (track.is_dormant() || !held[p]->is_dormant());
        if (taken[p] || old.last_heard == 0)
            continue;
        const double columns = std::norm(old.mixing.normalized().dot(track.mixing.normalized()));
        const double features =
            old.source.empty() ? 1 : old.source.unlikeness({ track.signal, track.power });
        const double unlike = features + (old.live ? 1 : column_weight) * (1 - columns);
        if ((features < like_features || (old.moving_for == 0 && columns > unmoved_column)) &&
            unlike < least_unlike) {
            least_unlike = unlike;
            best = { p, true };
        }
    }
    if (const auto free = best ? std::nullopt : longest_silent(ports, taken))
        best = { *free, false };
    return best;
}

#define INSTANTIATE(W)                                                                             \
    template std::vector<std::optional<component_match<W>>> match_components(                      \
        const std::vector<port_state<W>>&, const components<W>&, bool, bool);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
