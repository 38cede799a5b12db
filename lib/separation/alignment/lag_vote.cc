#include "separation/alignment/lag_vote.h"

#include "linalg/decompositions.h"
#include "separation/rows.h"
#include "support/fourier.h"

#include <volk/volk.h>

#include <optional>

namespace gr::sparsefusion {
namespace {

using phasors = Eigen::ArrayXcf;

/// Bins in a subband. Narrow ones fit in narrow signals, and wide ones resolve short lags.
constexpr std::array<Eigen::Index, 2> subband_bins{ 32, 256 };

/// A subband is coherent if |Σ phasors|² is this many times their number. Noise passes once in
/// e¹⁰, and a vote takes three subbands that do so at one lag.
constexpr float least_coherence = 10;
constexpr int fewest_votes = 3;

/// A subband votes for the lag at which it is this many times as coherent, and a lag must have this
/// many times the votes that are against it.
constexpr float clear_preference = 2;
constexpr int clear_majority = 3;

/// A step of phase between subbands that is this many median deviations from the median is where
/// one source gives way to another.
constexpr double outlying_step = 5;

/// In nats: the dependence that chance, or a lag that is a little off, may take from the channels.
constexpr double chance_loss = 0.5;

/// Each bin at unit magnitude, from the lowest frequency. Nothing for a dead channel.
///
/// The ends are tapered: they are simultaneous in all channels, and would leak a strong signal into
/// every subband as a vote for no lag.
std::optional<phasors> whitened_spectrum(const std::complex<float>* samples, Eigen::Index size)
{
    phasors tapered = Eigen::Map<const phasors>(samples, size), bins(size);
    const Eigen::Index ramp = size / 16;
    const Eigen::ArrayXf rise = Eigen::ArrayXf::LinSpaced(ramp, 0, M_PI / 2).sin().square();
    tapered.head(ramp) *= rise;
    tapered.tail(ramp) *= rise.reverse();
    fourier_transform(static_cast<int>(size))(tapered.data(), bins.data());

    Eigen::ArrayXf scale(size);
    volk_32fc_magnitude_squared_32f(scale.data(), bins.data(), size);
    if (!(scale.sum() > 0 && std::isfinite(scale.sum())))
        return std::nullopt;
    scale = scale.max(std::numeric_limits<float>::min()).rsqrt();
    for (Eigen::Index bin = 0; bin < size; ++bin)
        tapered[(bin + size / 2) & (size - 1)] = bins[bin] * scale[bin];
    return tapered;
}

/// The lag that the subbands vote for, in steps of size / (2 · width), if it is not 0.
std::optional<double> elected_lag(const phasors& cross, Eigen::Index width)
{
    const Eigen::Index steps = 2 * width, reach = steps / 4 + 1;
    const fourier_transform to_lags(static_cast<int>(steps), fourier_transform::backward);
    phasors padded = phasors::Zero(steps), sums(steps);
    Eigen::ArrayXXf coherence(steps, cross.size() / width);
    Eigen::ArrayXf support = Eigen::ArrayXf::Zero(steps);
    for (Eigen::Index band = 0; band < coherence.cols(); ++band) {
        padded.head(width) = cross.segment(band * width, width);
        to_lags(padded.data(), sums.data());
        volk_32fc_magnitude_squared_32f(&coherence(0, band), sums.data(), steps);
        support += (coherence.col(band) - least_coherence * width).max(0);
    }
    support.segment(reach + 1, steps - 2 * reach - 1) = 0;
    Eigen::Index best = 0;
    if (!(support.maxCoeff(&best) > 0) || best == 0)
        return std::nullopt;

    // Channels in step also agree at a repeated packet's period, but then on both sides of 0.
    const Eigen::ArrayXf there = coherence.row(best);
    const Eigen::ArrayXf rival = coherence.row(0).max(coherence.row(steps - best));
    const auto votes = [&](const Eigen::ArrayXf& one, const Eigen::ArrayXf& other) {
        return (one > least_coherence * width && one > other).count();
    };
    const auto in_favour = votes(there, clear_preference * rival);
    if (in_favour < fewest_votes || in_favour < clear_majority * votes(rival, there))
        return std::nullopt;
    return (best <= reach ? best : best - steps) * static_cast<double>(cross.size()) / steps;
}

double median_of(std::vector<double> values)
{
    std::nth_element(values.begin(), values.begin() + values.size() / 2, values.end());
    return values[values.size() / 2];
}

/// The group delay: one slope through the phases of each run of coherent subbands, by least
/// squares.
lag_estimate skew_of(const phasors& cross, Eigen::Index width)
{
    const phasors sums =
        Eigen::Map<const Eigen::ArrayXXcf>(cross.data(), width, cross.size() / width)
            .colwise()
            .sum();
    std::vector<double> steps(sums.size(), NAN), known;
    for (Eigen::Index band = 0; band + 1 < sums.size(); ++band)
        if (std::min(std::norm(sums[band]), std::norm(sums[band + 1])) > least_coherence * width)
            known.push_back(steps[band] = std::arg(sums[band] * std::conj(sums[band + 1])));
    if (known.size() < fewest_votes - 1)
        return {};
    const double usual = median_of(known);
    for (double& step : known)
        step = std::abs(step - usual);
    const double deviation = median_of(known);

    double total = 0, weights = 0; // of n phases, step k has the weight k (n − k) / 2
    for (size_t first = 0, end = 0; end < steps.size(); first = ++end) {
        while (std::abs(steps[end] - usual) <= outlying_step * deviation)
            ++end;
        for (size_t k = first; k < end; ++k) {
            const double weight = (k - first + 1) * (end - k) / 2.0;
            total += weight * steps[k];
            weights += weight;
        }
    }
    // A step is the difference of two phases, so its median deviation is about one's standard one.
    const double samples_per_radian = cross.size() / (2 * M_PI * width);
    return { 0, total / weights * samples_per_radian,
             deviation / std::sqrt(weights) * samples_per_radian };
}

/// Takes a lag out of a cross spectrum.
void remove_lag(phasors& cross, double lag)
{
    std::complex<float> phase = 1;
    const std::complex<float> turn(std::polar(1.0, 2 * M_PI * lag / cross.size()));
    volk_32fc_s32fc_x2_rotator_32fc(cross.data(), cross.data(), turn, &phase, cross.size());
}

lag_estimate lag_in(phasors& cross)
{
    std::optional<double> lost;
    for (const Eigen::Index width : subband_bins)
        lost = lost ? lost : elected_lag(cross, width);
    if (lost) {
        remove_lag(cross, *lost);
        const double rest = std::round(skew_of(cross, subband_bins.front()).skew);
        remove_lag(cross, rest);
        *lost += rest;
    }
    // Wide subbands are the finer measure wherever a signal fills a few.
    lag_estimate found = skew_of(cross, subband_bins.back());
    if (std::isinf(found.skew_error))
        found = skew_of(cross, subband_bins.front());
    found.lost = lost.value_or(0);
    return found;
}

/// Minus the log-determinant of the channels' correlations once these lags are taken out: their
/// mutual information in nats, were they Gaussian.
double mutual_information(const matrix_view<std::complex<float>>& channels,
                          const std::vector<lag_estimate>& lags)
{
    constexpr double least_noise = 1e-5; // as a share of the power
    const Eigen::Index margin = channels.cols() / 3, length = channels.cols() - 2 * margin;
    matrix<std::complex<float>> rows(channels.rows(), length);
    for (Eigen::Index i = 0; i < rows.rows(); ++i)
        rows.row(i) =
            channels.row(i)
                .segment(margin + std::clamp<Eigen::Index>(lags[i].lost, -margin, margin), length)
                .stableNormalized();
    matrix<std::complex<double>> correlations = covariance<std::complex<float>>(rows) * length;
    correlations.diagonal().setConstant(1 + least_noise);
    return -log_determinant(correlations);
}

} // namespace

std::vector<lag_estimate> vote_on_lags(const matrix_view<std::complex<float>>& channels)
{
    std::vector<lag_estimate> found(channels.rows());
    Eigen::Index size = samples_for_lags;
    while (size > channels.cols())
        size /= 2;
    if (size < fewest_samples_for_lags)
        return found;
    std::optional<phasors> reference;
    for (Eigen::Index channel = 0; channel < channels.rows(); ++channel) {
        auto own = whitened_spectrum(channels.row(channel).tail(size).data(), size);
        if (!reference)
            reference = std::move(own);
        else if (own)
            found[channel] = lag_in(*own *= reference->conjugate());
    }
    // Two sources may cancel in a pair of channels, and leave the vote to their preambles. But to
    // undo a real slip never makes the channels less dependent (Fischer's inequality).
    std::vector<lag_estimate> none(found.size());
    if (std::any_of(found.begin(), found.end(), [](const auto& each) { return each.lost != 0; }) &&
        mutual_information(channels, found) < mutual_information(channels, none) - chance_loss)
        return none;
    return found;
}

bool bears_out(const std::vector<lag_estimate>& vote, const std::vector<double>& fitted)
{
    double before = 0, after = 0;
    for (size_t channel = 0; channel < vote.size(); ++channel) {
        before += std::pow(vote[channel].skew / vote[channel].skew_error, 2);
        after += std::pow((vote[channel].skew - fitted[channel]) / vote[channel].skew_error, 2);
    }
    return 2 * after < before;
}

} // namespace gr::sparsefusion
