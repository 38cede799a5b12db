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
/// column, if their spectra are no more unlike than the second.
constexpr double moved_likeness = 0.5, like_spectra = 0.3;

/// Among moving sources, columns cross and spectra last. So a nat of evidence from the spectrum
/// weighs this much against a port's likeness. A spectrum varies by at least the second.
constexpr double spectrum_weight = 0.35, least_spectral_spread = 0.03;

/// A port counts for up to one whole likeness less until it has held its source for so many
/// updates, since at first it may hold a piece of another port's.
constexpr int senior = 16;

/// A port's spectrum is averaged over so many updates, so that it outlasts a confusion.
constexpr int spectra_averaged = 32;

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

/// From 0 for one spectrum to 1 for two that have nothing in common. Noise shrinks a whole
/// autocorrelation alike, so this is the angle between the two, as far as both stand out.
double spectral_unlikeness(const signature& a, const signature& b)
{
    constexpr double nearly_white = 0.05;
    const double first = a.distance_to({}), second = b.distance_to({});
    const double cosine =
        (first + second - a.distance_to(b)) / (2 * std::sqrt(first * second) + 1e-30);
    const double fainter = std::min(first, second);
    // Envelopes count too: a constant one against a Gaussian's as a quarter.
    const double envelopes = std::norm(std::min(a.kurtosis, 0.0) - std::min(b.kurtosis, 0.0)) / 4;
    return std::min(1 - cosine, 1.0) * fainter / (fainter + nearly_white) + envelopes;
}

/// Adds a port's latest spectrum to its average.
template <class Port>
void add_spectrum(Port& port)
{
    const signature& latest = port.kind.signal;
    const double unlike = port.spectra > 0 ? spectral_unlikeness(latest, port.signal) : 0;
    port.spectra = std::min(port.spectra + 1, spectra_averaged);
    port.spectral_spread += (unlike - port.spectral_spread) / port.spectra;
    port.signal.kurtosis += (std::min(latest.kurtosis, 0.0) - port.signal.kurtosis) / port.spectra;
    for (size_t k = 0; k < latest.autocorrelation.size(); ++k)
        port.signal.autocorrelation[k] +=
            (latest.autocorrelation[k] - port.signal.autocorrelation[k]) / double(port.spectra);
}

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
            double& preference = result.preference(i, p) = likeness;
            if (old.moving_for == 0 || !found.kinds[i].is_source)
                continue;
            const double unlike = spectral_unlikeness(found.kinds[i].signal, old.signal);
            if (unlike < like_spectra)
                likeness = std::max(likeness, moved_likeness);
            // Minus the log of a heavy-tailed density, whose scale is the port's own spread.
            const double spread = old.spectral_spread + least_spectral_spread;
            const double surprise =
                std::log(spread / least_spectral_spread) + 2 * std::log1p(unlike / spread);
            preference = likeness - spectrum_weight * surprise -
                         std::max(1 - double(old.spectra) / senior, 0.0);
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
                current.spectra = current.moving_for = 0;
            if (current.spectra == 0 || (recognized && was_live))
                add_spectrum(current);
            current.moving_for =
                found.moves() ? motion_remembered : std::max(current.moving_for - 1, 0);
        }
        if (found.kinds[i].is_source || recognized || current.last_heard == 0) {
            current.mixing = mixing / current.weights.cwiseProduct(mixing).sum();
            current.power = std::norm(gain * excess);
        }
    }
    return { largest, along / std::sqrt(steps * last_steps + 1e-300), continuous };
}

template class port_tracker<double>;
template class port_tracker<std::complex<double>>;

} // namespace gr::sparsefusion
