#include "separation/convolutive/room_fit.h"

#include "separation/convolutive/bin_order.h"
#include "separation/frames.h"
#include "support/require.h"

#include <numeric>

namespace gr::sparsefusion::convolutive {
namespace {

/// Most of a furnished room's reverberation has died away after this long, in seconds.
constexpr double room_echo_time = 0.25;
constexpr Index fewest_room_taps = 16, most_room_taps = 1 << 16;
/// A frame starts every quarter of its length, and each bin needs about a hundred.
constexpr Index hops_per_frame = 4, lengths_per_fit = 24;
/// Transformed samples held at once, in all channels: 128 MB.
constexpr Index most_transformed = 1 << 24;
/// Bins on either side whose powers share a source's variance once the orders are matched.
constexpr Index shared_bins = 2;

std::vector<frequency_bin> bins_of(const matrix_view<sample>& channels, Index sources, Index taps)
{
    const Index hop = taps / hops_per_frame, frames = (channels.cols() - taps) / hop + 1;
    const Index count = taps / 2 + 1, rows = channels.rows();
    frame_transform transform(taps);
    matrix<sample> transformed(count * rows, frames);
    for (Index t = 0; t < frames; ++t)
        for (Index i = 0; i < rows; ++i)
            transformed(Eigen::seqN(i, count, rows), t) =
                transform(channels.row(i).data() + t * hop).head(count);
    std::vector<frequency_bin> bins;
    bins.reserve(count);
    for (Index f = 0; f < count; ++f)
        bins.emplace_back(transformed.middleRows(f * rows, rows), sources);
    return bins;
}

void separate_bins(std::vector<frequency_bin>& bins, Index sources)
{
    const Index sweeps = 10 + 3 * sources, count = bins.size();
    for (frequency_bin& bin : bins)
        for (Index sweep = 0; sweep < sweeps; ++sweep)
            bin.diagonalize(bin.powers());
    match_orders(bins);

    std::vector<matrix<float>> powers(count);
    for (Index sweep = 0; sweep < sweeps / 2; ++sweep) {
        for (Index f = 0; f < count; ++f)
            powers[f] = bins[f].powers();
        for (Index f = 0; f < count; ++f) {
            const Index first = std::max<Index>(f - shared_bins, 0);
            const Index end = std::min(f + shared_bins + 1, count);
            matrix<float> variances = powers[first];
            for (Index other = first + 1; other < end; ++other)
                variances += powers[other];
            bins[f].diagonalize(variances / (end - first));
        }
    }
}

/// The real filters whose responses, up to half the sample rate, are these rows. A Tukey window
/// keeps them smooth between the bins.
multichannel_filter real_filter_of(const matrix<sample>& responses, Index taps)
{
    const fourier_transform backward(taps, fourier_transform::backward);
    column<sample> spectrum(taps), impulse(taps);
    multichannel_filter filter(responses.rows(), taps);
    for (Index i = 0; i < responses.rows(); ++i) {
        for (Index f = 0; f < taps; ++f)
            spectrum[f] =
                f < responses.cols() ? responses(i, f) : std::conj(responses(i, taps - f));
        backward(spectrum.data(), impulse.data());
        for (Index j = 0; j < taps; ++j) {
            const Index lag = j - taps / 2;
            filter(i, j) =
                impulse[(lag + taps) % taps].real() * tukey_window(2.0 * lag / taps) / taps;
        }
    }
    return filter;
}

} // namespace

void check_room_taps(Index taps, Index channels, Index samples)
{
    require(channels <= most_microphones, "there are ", channels,
            " channels, but filters separate real signals in at most ", most_microphones);
    const Index most = std::min(most_room_taps, samples / (lengths_per_fit / 3));
    require(taps >= fewest_room_taps && taps <= most, "taps is ", taps, ", but for ", samples,
            " real samples must be 1 (one matrix) or from ", fewest_room_taps, " to ", most);
}

Index room_taps_for(Index samples, double sample_rate)
{
    const double longest = std::min<double>({ M_SQRT2 * room_echo_time * sample_rate,
                                              double(samples) / lengths_per_fit, most_room_taps });
    return longest < 256 ? 0 : Index(1) << std::ilogb(longest);
}

Index most_room_samples(Index taps, Index channels)
{
    return std::clamp(2 * most_transformed / (hops_per_frame * channels), lengths_per_fit * taps,
                      10 * lengths_per_fit * taps);
}

room_fit fit_room_filters(const matrix_view<sample>& channels, Index sources, Index taps)
{
    std::vector<frequency_bin> bins = bins_of(channels, sources, taps);
    separate_bins(bins, sources);

    const Index count = bins.size(), rows = channels.rows();
    std::vector<matrix<wide_sample>> unmixing(count), mixing(count);
    matrix<double> heard = matrix<double>::Zero(rows, sources);
    column<double> moments = column<double>::Zero(sources);
    for (Index f = 0; f < count; ++f) {
        unmixing[f] = bins[f].unmixing();
        mixing[f] = bins[f].mixing();
        const matrix<double> powers =
            mixing[f].cwiseAbs2() * bins[f].powers().rowwise().mean().cast<double>().asDiagonal();
        heard += powers;
        moments += f * powers.colwise().sum().transpose();
    }
    const column<double> totals = heard.colwise().sum();
    std::vector<Index> order(sources);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](Index a, Index b) { return totals[a] > totals[b]; });

    room_fit fit;
    for (const Index k : order) {
        // The minimal distortion principle (Matsuoka 2002) settles each bin's scale. In a notch of
        // that microphone, the way back to the others is held to 30 dB.
        constexpr double deepest_notch = 2.5e-4;
        Index best = 0;
        heard.col(k).maxCoeff(&best);
        matrix<sample> there(rows, count), back(rows, count);
        for (Index f = 0; f < count; ++f) {
            const auto paths = mixing[f].col(k);
            const double power = std::norm(paths[best]) + deepest_notch * paths.squaredNorm();
            there.col(f) = (paths[best] * unmixing[f].row(k)).transpose().cast<sample>();
            back.col(f) = (std::conj(paths[best]) / power * paths).cast<sample>();
        }
        fit.unmixing.push_back(real_filter_of(there, taps));
        fit.mixing.push_back(real_filter_of(back, taps));
        fit.frequencies.push_back(moments[k] / (totals[k] + 1e-300) / taps);
    }
    return fit;
}

} // namespace gr::sparsefusion::convolutive
