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
std::vector<std::optional<typename port_tracker<W>::match>>
port_tracker<W>::assign(const components<W>& found) const
{
    const Eigen::Index count = found.mixing.cols(), ports = d_ports.size();
    matrix<W> remembered = matrix<W>::Zero(found.mixing.rows(), ports);
    for (Eigen::Index p = 0; p < ports; ++p)
        if (d_ports[p].mixing.size() > 0)
            remembered.col(p) = d_ports[p].mixing;
    const comparison<W> compared(found.mixing, remembered,
                                 principal_axes<W>(with_known_sources(found.axes)));
    matrix<double> scores = compared.likeness;
    for (Eigen::Index p = 0; p < ports; ++p)
        scores.col(p).array() += d_ports[p].live ? live_port_bonus : 0;

    std::vector<std::optional<match>> matches(ports);
    for (const bool sources : { true, false }) {
        if (!sources && !d_fill)
            break;
        std::vector<bool> waiting(count);
        matrix<double> open = scores;
        for (Eigen::Index i = 0; i < count; ++i)
            waiting[i] = found.kinds[i].is_source == sources;
        for (Eigen::Index i = 0; i < count; ++i)
            for (Eigen::Index p = 0; p < ports; ++p)
                if (!waiting[i] || matches[p])
                    open(i, p) = 0;

        Eigen::Index i = 0, p = 0;
        while (count > 0 && open.maxCoeff(&i, &p) > similar_column) {
            matches[p] = { i, scores(i, p) > same_column ? std::optional(compared.ratio(i, p))
                                                         : std::nullopt };
            waiting[i] = false;
            open.row(i).setZero();
            open.col(p).setZero();
        }
        for (i = 0; i < count; ++i) { // the rest take the ports that have been silent longest
            std::optional<Eigen::Index> best;
            for (p = 0; p < ports && waiting[i]; ++p)
                if (!matches[p] && (!best || d_ports[p].last_heard < d_ports[*best].last_heard))
                    best = p;
            if (best)
                matches[*best] = { i, std::nullopt };
        }
    }
    return matches;
}

template <class W>
typename port_tracker<W>::change port_tracker<W>::update(const components<W>& found,
                                                         Eigen::Index length, double share)
{
    ++d_updates;
    const principal_axes<W>& axes = found.axes;
    const auto matches = assign(found);
    double largest = 0, along = 0, steps = 0, last_steps = 0;
    for (size_t p = 0; p < d_ports.size(); ++p) {
        port& current = d_ports[p];
        const bool was_live = std::exchange(current.live, matches[p].has_value());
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
        current.owns_mean = found.kinds[i].owns_mean;
        if (found.kinds[i].is_source)
            current.last_heard = d_updates;
        if (found.kinds[i].is_source || recognized || current.last_heard == 0) {
            current.mixing = mixing / current.weights.cwiseProduct(mixing).sum();
            current.power = std::norm(gain * excess);
        }
    }
    return { largest, along / std::sqrt(steps * last_steps + 1e-300) };
}

template class port_tracker<double>;
template class port_tracker<std::complex<double>>;

} // namespace gr::sparsefusion
