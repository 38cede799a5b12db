#include "separation/alignment/alignment.h"

#include "linalg/decompositions.h"
#include "separation/alignment/delay_fit.h"
#include "separation/alignment/delay_search.h"
#include "separation/alignment/interpolation.h"
#include "separation/statistics/matrices.h"
#include "support/require.h"

#include <optional>

namespace gr::sparsefusion {
namespace {

/// Fewer bands, of 32 bins each, cannot show a delay's slope of phase.
constexpr int fewest_bands = 7;

/// A channel is constant if it varies by less than this, or this share of its mean: a float's
/// underflow when squared, and its rounding.
constexpr double least_level = 1e-15, least_variation = 1e-5;

/// The channels that are not constant, centred and at unit power.
struct live_channels {
    std::vector<Eigen::Index> indices;
    matrix<std::complex<float>> samples;

    template <class T>
    explicit live_channels(const matrix_view<T>& channels)
        : samples(channels.rows(), channels.cols())
    {
        const column<wide<T>> means = row_means<T>(channels);
        for (Eigen::Index i = 0; i < channels.rows(); ++i) {
            auto row = samples.row(indices.size());
            row = (channels.row(i).array() - T(means[i])).template cast<std::complex<float>>();
            const double level = std::sqrt(covariance<std::complex<float>>(row)(0, 0).real());
            if (level > least_level && level > least_variation * std::abs(means[i])) {
                row *= static_cast<float>(1 / level);
                indices.push_back(i);
            }
        }
        if (Eigen::Index(indices.size()) < samples.rows())
            samples = samples.topRows(indices.size()).eval();
    }

    int bands() const
    {
        constexpr int observations = 8; // per channel, for a band's covariance
        int bands = cross_spectrum_bins / 4;
        while (bands >= fewest_bands && bands * observations * samples.rows() > samples.cols())
            bands /= 2;
        return bands;
    }
};

column<double> within_limits(const column<double>& delays)
{
    return delays.cwiseMax(-longest_delay).cwiseMin(longest_delay);
}

/// The log-likelihood ratio that chance does not reach, even at the best of many delays.
constexpr double significant_gain = 150;

/// Nats per sample: a gain that no flaw of the model mimics, and a misfit worth a wider search.
constexpr double large_gain = 0.05, large_misfit = 0.5;

/// Near-silent bands and dependent sources let some delays fit a little better than the true ones.
/// A real skew accounts for much of the misfit, and a slight one for most of it. Real sensors'
/// sources often follow each other as a delay would, so there it must account for nearly all.
bool is_far_better(const delay_fit& candidate, const delay_fit& present, Eigen::Index length,
                   bool real)
{
    constexpr double much = 0.4, most = 0.75, nearly_all = 0.9;
    const double gain = present.cost - candidate.cost;
    if (gain * length < significant_gain && gain < large_gain)
        return false;
    if (real)
        return gain > large_gain && gain > nearly_all * present.misfit;
    return gain > (gain > large_gain ? much : most) * present.misfit;
}

cross_spectra spectra_at(const live_channels& live, const column<double>& delays)
{
    if (delays.isZero(0))
        return measure_cross_spectra(live.samples);
    return measure_cross_spectra(remove_delays<std::complex<float>>(live.samples, delays));
}

/// Turning the spectra only approximates a delay, so each descent starts from fresh ones.
delay_fit descend_from(const live_channels& live, const occupied_bands& bands,
                       const column<double>& start)
{
    const column<double> delays = within_limits(start);
    delay_fit fit = descend_to_delays({ { spectra_at(live, delays), bands } }).end;
    fit.delays = within_limits(fit.delays + delays);
    return fit;
}

/// A descent reaches a minimum from this many samples away, so a nearer proposal adds nothing; and
/// two minima whose costs differ by fewer nats than the second are one.
constexpr double descent_reach = 0.75, same_cost = 0.01;
/// In samples. A smaller error in a delay leaves less than −35 dB of a signal that fills the band.
constexpr double same_delay = 0.01;

/// Replaces `best` if a descent from `proposal` does better.
bool try_proposal(const live_channels& live, const occupied_bands& bands,
                  const column<double>& proposal, delay_fit& best,
                  double least_move = descent_reach)
{
    if ((proposal - best.delays).cwiseAbs().maxCoeff() < least_move)
        return false;
    const delay_fit fit = descend_from(live, bands, proposal);
    const bool better = fit.cost < best.cost - same_cost;
    if (better)
        best = fit;
    return better;
}

std::optional<column<double>> better_delays(const live_channels& live, const column<double>& delays,
                                            bool real)
{
    const cross_spectra spectra = spectra_at(live, delays);
    const occupied_bands bands(spectra, live.bands());
    auto [present, best] = descend_to_delays({ { spectra, bands } });
    best.delays = within_limits(best.delays + delays);
    try_proposal(live, bands, delays + search_from_scratch(spectra), best);
    // Two sources on two channels predict each other best at the wrong delay, so more are tried.
    for (const double start :
         { -2 * descent_reach, 2 * descent_reach, -4 * descent_reach, 4 * descent_reach })
        if (delays.size() == 2 && best.misfit * live.samples.cols() > significant_gain)
            try_proposal(live, bands, delays + start * column<double>::Unit(2, 1), best);
    // A search is worth its time only while something is left to explain.
    for (int round = 0; best.misfit > large_misfit; ++round) {
        const cross_spectra around = spectra_at(live, best.delays);
        if (round < 2 && try_proposal(live, bands, best.delays + search_for_strays(around), best))
            continue;
        try_proposal(live, bands, best.delays + search_nearby(around), best, same_delay);
        break;
    }
    if (!is_far_better(best, present, live.samples.cols(), real))
        return std::nullopt;
    return descend_from(live, bands, best.delays).delays;
}

/// Even fast fading holds nearly still for a piece of so many samples. So many pieces vote.
constexpr Eigen::Index piece_length = 1024, fewest_pieces = 3, most_pieces = 9;

/// Whether the pieces' covariances differ: Bartlett's statistic, in nats per sample, against ten
/// times what chance gives four channels.
bool changes_between_pieces(const matrix<std::complex<float>>& samples)
{
    constexpr double changed = 0.15, loading = 1e-5;
    const auto volume = [](matrix<std::complex<double>> square) {
        square.diagonal().array() += loading;
        return log_determinant(square);
    };
    const Eigen::Index pieces = samples.cols() / piece_length;
    double excess = volume(covariance<std::complex<float>>(samples));
    for (const auto& piece : block_covariances<std::complex<float>>(samples, pieces))
        excess -= volume(piece) / pieces;
    return excess > changed;
}

/// Spread evenly over the samples, with `delays` removed.
std::vector<still_piece> pieces_at(const live_channels& live, const column<double>& delays)
{
    const Eigen::Index spare = live.samples.cols() - piece_length;
    const Eigen::Index count = std::min(most_pieces, live.samples.cols() / piece_length);
    constexpr int observations = 16; // per channel, for a band's covariance
    int bands = cross_spectrum_bins / 8;
    while (bands > fewest_bands && delays.size() * bands * observations > piece_length)
        bands /= 2;
    std::vector<still_piece> pieces;
    for (Eigen::Index k = 0; k < count; ++k) {
        const auto piece = live.samples.middleCols(spare * k / (count - 1), piece_length);
        const cross_spectra spectra =
            measure_cross_spectra(remove_delays<std::complex<float>>(piece, delays));
        pieces.push_back({ spectra, { spectra, bands } });
    }
    return pieces;
}

/// Fading hides a skew from the fit to a whole window, and misleads that to any one piece. But only
/// the skew is the same in each, so it is their median, where that exceeds their interquartile
/// range.
std::optional<column<double>> delays_by_vote(const live_channels& live,
                                             const column<double>& delays)
{
    constexpr double least_skew = 0.05; // samples
    const std::vector<still_piece> pieces = pieces_at(live, delays);
    const Eigen::Index count = pieces.size();
    matrix<double> votes(delays.size(), count);
    for (Eigen::Index k = 0; k < count; ++k)
        votes.col(k) = descend_to_delays({ pieces[k] }).end.delays;
    column<double> change = column<double>::Zero(delays.size());
    for (Eigen::Index i = 0; i < votes.rows(); ++i) {
        std::sort(votes.row(i).begin(), votes.row(i).end());
        const double median = votes(i, count / 2);
        if (std::abs(median) > least_skew + votes(i, count - 1 - count / 4) - votes(i, count / 4))
            change[i] = median;
    }
    return change.isZero(0) ? std::nullopt : std::optional(within_limits(delays + change));
}

/// Fading also biases both of those, by up to half a sample where no channel is to spare. These are
/// the most likely delays for all the pieces together, if the likelihood ratio prefers them.
column<double> delays_shared_by_pieces(const live_channels& live, const column<double>& delays)
{
    const std::vector<still_piece> pieces = pieces_at(live, delays);
    const auto [start, end] = descend_to_delays(pieces);
    const bool is_better =
        (start.cost - end.cost) * pieces.size() * piece_length > significant_gain;
    return is_better ? within_limits(delays + end.delays) : delays;
}

} // namespace

template <class T>
bool improve_delays(const matrix_view<T>& channels, std::vector<double>& delays)
{
    require(channels.rows() <= most_channels_to_align, "alignment takes at most ",
            most_channels_to_align, " channels, not ", channels.rows());
    if (channels.cols() < fewest_samples_to_align)
        return false;
    const live_channels live(channels);
    if (live.indices.size() < 2 || live.bands() < fewest_bands)
        return false;

    Eigen::Map<column<double>> all(delays.data(), delays.size());
    const auto present = [&all, &indices = live.indices] {
        return within_limits(all(indices).array() - all[indices[0]]);
    };
    const auto better = better_delays(live, present(), !is_complex<T>);
    if (better)
        all(live.indices) = *better;
    if (!is_complex<T> || channels.cols() < fewest_pieces * piece_length)
        return better.has_value();
    const auto voted =
        changes_between_pieces(live.samples) ? delays_by_vote(live, present()) : std::nullopt;
    if (better || voted)
        all(live.indices) = delays_shared_by_pieces(live, voted.value_or(present()));
    return better || voted;
}

template <class T>
std::vector<double> find_delays(const matrix_view<T>& channels)
{
    std::vector<double> delays(channels.rows());
    improve_delays<T>(channels, delays);
    return delays;
}

template bool improve_delays<float>(const matrix_view<float>&, std::vector<double>&);
template bool improve_delays<std::complex<float>>(const matrix_view<std::complex<float>>&,
                                                  std::vector<double>&);
template std::vector<double> find_delays<float>(const matrix_view<float>&);
template std::vector<double>
find_delays<std::complex<float>>(const matrix_view<std::complex<float>>&);

} // namespace gr::sparsefusion
