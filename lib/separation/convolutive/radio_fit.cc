#include "separation/convolutive/radio_fit.h"

#include "separation/convolutive/extraction.h"
#include "separation/convolutive/shaping.h"
#include "separation/convolutive/spatial_spectrum.h"
#include "separation/convolutive/stray_power.h"
#include "separation/convolutive/triangular_whitening.h"
#include "separation/rows.h"
#include "support/require.h"

namespace gr::sparsefusion::convolutive {
namespace {

/// Each tap that is fitted adds an error of about one sample's share of the window, so this many
/// samples a tap keep the sum near −15 dB at worst.
constexpr Index samples_per_tap = 32;
/// Channels · taps of an equalizer whose length is chosen: a few milliseconds to factorize.
constexpr Index most_automatic_size = 340;
/// Of a chosen equalizer and of its shaping filter, in samples: the longest echo that they undo.
constexpr Index usual_reach = 32;
/// Removing a source leaves less than this share of its power behind.
constexpr double most_residue = 0.1;
/// An axis of the residual stands out from so many times the noise (6 dB).
constexpr double axis_over_noise = 4;
/// Transmitters keep what lies outside their band below this share (−25 dB).
constexpr double skirt_share = 3e-3;
/// The strongest axes may all be a jammer's, but its echoes fill no more than a few.
constexpr Index starts_per_search = 4;
/// A source that a restart has mended leaves a cleaner start for the others.
constexpr int most_restart_rounds = 3;
/// How far one tap silences a pause: with mild echoes (−15 dB), and with strong ones (−3 dB).
constexpr double clear_pause = 0.03, faint_pause = 0.5;
/// An image has echoes if, beyond chance, it fills a second dimension by so many times (5 dB) the
/// error that filters leave in its output. One matrix would let about that share through.
constexpr double dispersion_over_error = 3;
/// A source's band ends where its spectrum has fallen so much further than another's (−10 dB).
constexpr double band_edge = 0.1;

/// How the samples are divided. A filter is an equalizer and then a shaping filter.
struct fit_layout {
    Index equalizer_reach, shaping_reach, block, first, count;

    fit_layout(Index channels, Index samples, Index taps)
    {
        const Index size = std::min(most_automatic_size, samples / samples_per_tap);
        equalizer_reach = taps > 0 ? std::max<Index>((taps - 1) / 4, 1)
                                   : std::clamp<Index>((size / channels - 1) / 2, 1,
                                                       automatic_reach(channels) - usual_reach);
        shaping_reach = taps > 0 ? (taps - 1) / 2 - equalizer_reach
                                 : std::clamp(equalizer_reach, usual_reach / 2, usual_reach);
        first = reach();
        // Short enough to see a pause, and long enough for a steady signal to look steady.
        // Its quarters are whole vectors, where it is long enough to round.
        block = std::min<Index>(samples / 64, 512);
        block -= block > 64 ? block % 64 : 0;
        count = (samples - 2 * first) / block * block;
    }

    Index reach() const { return equalizer_reach + shaping_reach; }
};

/// Over one window, independent sources correlate a little by chance, so the regression that gives
/// one's `paths` takes in some of another's. That is what the other's `filter` passes of them.
multichannel_filter chance_likeness(const multichannel_filter& paths,
                                    const multichannel_filter& filter,
                                    const multichannel_filter& its_paths)
{
    multichannel_filter passed = multichannel_filter::Zero(1, paths.cols());
    for (Index i = 0; i < paths.rows(); ++i)
        passed += with_reach(cascade(filter.row(i), paths.row(i)), reach_of(paths));
    return with_reach(cascade(its_paths, passed), reach_of(paths));
}

class radio_problem
{
public:
    radio_problem(const matrix_view<sample>& channels, const std::vector<source_track>& earlier,
                  const radio_fit_options& options)
        : d_earlier(earlier), d_options(options),
          d_layout(channels.rows(), channels.cols(), options.taps),
          d_stack(channels, d_layout.first, d_layout.count, stack_reach(), d_layout.reach()),
          d_white(d_stack.white()),
          d_spectrum(d_stack, std::min(d_stack.reach(), d_layout.shaping_reach)),
          d_extraction(d_stack, d_spectrum, d_layout.block, d_layout.shaping_reach,
                       options.taps > 0 ? d_layout.equalizer_reach : usual_reach)
    {
    }

    radio_fit solve()
    {
        extract();
        radio_fit fit{ {}, d_white.mean, d_spectrum.noise(), {} };
        if (d_options.inverts)
            for (const multichannel_filter& filter : d_stack.inverting_filters(fit.noise))
                fit.inverting.push_back(with_reach(filter, d_layout.reach()));
        for (size_t k = 0; k < d_continued.size(); ++k) {
            fit.sources.push_back(shaped(k));
            fit.has_echoes |=
                is_dispersed(d_extraction.images()[k], d_extraction.sources()[k].error);
        }
        const Index wanted =
            std::max(d_gaussians, std::min(d_options.sources, d_stack.channels()) - found());
        for (Index axis = 0; axis < wanted; ++axis)
            fit.sources.push_back(remainder(axis, wanted));
        for (size_t k = 0; k < fit.sources.size(); ++k) {
            const source_image image = describe(fit.sources[k]);
            // Two Gaussian sources cannot be told apart, so their images prove nothing.
            fit.has_echoes |=
                d_gaussians == 1 && Index(k) == found() && is_dispersed(image, typical_error);
        }
        std::stable_sort(fit.sources.begin(), fit.sources.end(),
                         [](const auto& a, const auto& b) { return a.power > b.power; });
        for (auto weak = fit.sources.begin(); weak != fit.sources.end(); ++weak)
            for (auto strong = fit.sources.begin(); strong != weak; ++strong)
                weak->mixing -= chance_likeness(weak->mixing, strong->unmixing, strong->mixing);
        if (d_options.sources > 0 && d_options.sources < Index(fit.sources.size()))
            fit.sources.resize(d_options.sources);
        return fit;
    }

private:
    Index found() const { return d_extraction.sources().size(); }
    Index spare_channels() const { return d_stack.channels() - found(); }

    Index stack_reach() const
    {
        Index needed = usual_reach / 2; // for the spectrum's resolution
        for (const source_track& track : d_earlier)
            needed = std::max(needed, reach_of(track.equalizer));
        return d_options.only_refines ? std::min(needed, d_layout.equalizer_reach)
                                      : d_layout.equalizer_reach;
    }

    bool follows(const source_track& track)
    {
        if (track.is_gaussian)
            return false;
        const multichannel_filter start = through(d_white.colouring, track.equalizer);
        return track.is_keyed ? d_extraction.follow_keyed(start)
                              : d_extraction.follow(start, !d_options.only_refines);
    }

    void extract()
    {
        const Index most = d_stack.channels();
        for (size_t k = 0; k < d_earlier.size() && found() < most; ++k)
            if (follows(d_earlier[k]))
                d_continued.emplace_back(k);
        measure_residual();
        if (d_options.only_refines)
            return;
        const auto finds_bursts = [&](double depth) {
            return d_gaussians > 0 && d_extraction.search_bursts(depth, residue());
        };
        // Clear bursts come first, because two that take turns add up to a steady envelope.
        while (found() < most &&
               ((d_extraction.tests().channels_have_lulls() && finds_bursts(clear_pause)) ||
                d_extraction.search_steady(starts(), skirts()) ||
                (d_gaussians > 0 && d_extraction.search_keyed(starts(), residue())) ||
                finds_bursts(faint_pause))) {
            d_continued.emplace_back();
            measure_residual();
        }
        reopen_eyes();
        // Gaussian sources cannot be removed before the others are known. But stray power may be
        // what a false minimum has left.
        if (evident_gaussians() == 0)
            restart_each();
        for (Index k = 0; k < found(); ++k)
            if (d_extraction.sources()[k].misfit && d_extraction.lengthen(k))
                measure_residual();
    }

    /// A source that was found among others may have settled on a false minimum: FM, for one, on
    /// another path in each part of its band. With the others removed it is heard as it was sent,
    /// but for its echoes, and that is a far better start.
    void restart_each()
    {
        for (int round = 0, changed = 1; round < most_restart_rounds && changed > 0; ++round) {
            changed = 0;
            for (Index k = found(); k-- > 0;) {
                if (keeps_track(k) || !d_extraction.sources()[k].misfit)
                    continue;
                changed += d_extraction.restart(k, heard_alone(k));
            }
            if (changed > 0)
                measure_residual();
        }
    }

    /// The same for a keyed source whose eye the others kept shut.
    void reopen_eyes()
    {
        for (Index k = found(); k-- > 0;) {
            if (keeps_track(k) || d_extraction.sources()[k].is_keyed)
                continue;
            std::vector<std::optional<size_t>> continued;
            for (const size_t place : d_extraction.restart_keyed(k, heard_alone(k)))
                continued.push_back(d_continued[place]);
            if (!continued.empty()) {
                d_continued = std::move(continued);
                measure_residual();
                k = std::min(k, found());
            }
        }
    }

    /// What the others leave of a source, along its principal axis.
    column<sample> heard_alone(Index k)
    {
        const matrix<wide_sample> axis =
            hermitian_eigen(covariance<sample>(residual(k))).vectors.leftCols(1);
        return d_stack.output_of(residual_filter(axis.conjugate().cast<sample>(), k));
    }

    /// Whether an extracted source must keep the delay and phase that an earlier fit gave it.
    bool keeps_track(size_t k) const
    {
        return d_continued[k] && reach_of(d_earlier[*d_continued[k]].equalizer) > 0;
    }

    /// The residual's strongest axes, as filters on the white rows.
    filter_bank starts() const
    {
        // With no sign of a further source, one look is enough.
        const bool promising = d_spectrum.rank() > found() || axes_above(residue()) > 0;
        const Index count = promising ? std::min(d_stack.channels(), starts_per_search) : 1;
        filter_bank bank;
        for (Index axis = 0; axis < count; ++axis)
            bank.push_back(through(d_white.colouring, weights_of(axis)));
        return bank;
    }

    multichannel_filter weights_of(Index axis) const
    {
        return d_residual_axes.vectors.col(axis).conjugate().cast<sample>();
    }

    /// From an image's output to each channel.
    multichannel_filter channel_paths(const source_image& image) const
    {
        return through(d_white.colouring.transpose(), image.responses());
    }

    /// In one channel.
    double explained_power() const
    {
        double sum = 0;
        for (const auto& source : d_extraction.sources())
            sum += source.spectra.power();
        return sum;
    }

    /// A source's skirts can pass for a signal. So one as weak needs a dimension of its own.
    double skirts() const
    {
        return d_spectrum.rank() > found() ? 0 : skirt_share * explained_power();
    }

    /// The power that the sources found may have left behind in a channel: their `error`, and as
    /// much again from each of the ridge, the images' length and the images' own error.
    double residue() const
    {
        double sum = 0;
        for (const auto& source : d_extraction.sources())
            sum += 4 * source.error * source.spectra.power();
        return sum;
    }

    /// The filter, on the white rows, that gives `weights`ᵀ · (the channels less the images).
    /// The image of the source `kept`, if any, stays.
    multichannel_filter residual_filter(const multichannel_filter& weights, Index kept = -1) const
    {
        const multichannel_filter on_white = through(d_white.colouring, weights);
        multichannel_filter filter = with_reach(on_white, d_layout.reach());
        for (Index k = 0; k < found(); ++k)
            if (k != kept)
                filter -= with_reach(cascade(d_extraction.sources()[k].whole,
                                             through(on_white.cast<wide_sample>(),
                                                     d_extraction.images()[k].responses())),
                                     d_layout.reach());
        return filter;
    }

    matrix<sample> residual(Index kept = -1)
    {
        const Index channels = d_white.mean.size();
        matrix<sample> rows(channels, d_layout.count);
        for (Index i = 0; i < channels; ++i)
            rows.row(i) =
                d_stack.output_of(residual_filter(column<sample>::Unit(channels, i), kept))
                    .segment(d_layout.first, d_layout.count);
        return rows;
    }

    void measure_residual()
    {
        const matrix<sample> rest = residual();
        d_residual_axes = hermitian_eigen(covariance<sample>(rest));
        d_gaussians = evident_gaussians();
        if (d_gaussians == 0 && holds_stray_source(rest))
            d_gaussians = 1;
    }

    /// The residual's axes that hold more than this power in each channel, and stand out from the
    /// noise.
    Index axes_above(double power) const
    {
        return (d_residual_axes.values.array() >
                d_stack.channels() * power + axis_over_noise * d_spectrum.noise())
            .count();
    }

    /// Gaussian sources show as more dimensions in some band than the others fill, or as more
    /// power than removing those leaves behind.
    Index evident_gaussians() const
    {
        const Index by_rank = std::min(d_spectrum.rank() - found(), axes_above(residue()));
        const Index by_power = std::min<Index>(axes_above(most_residue * explained_power()), 1);
        return std::min(std::max(by_rank, by_power), spare_channels());
    }

    /// A weak source that is narrow, or has a band to itself, shows in neither way. But it comes
    /// by paths of its own, with more power than the others' skirts.
    bool holds_stray_source(const matrix_view<sample>& rest) const
    {
        const double skirt = skirt_share * explained_power();
        if (spare_channels() == 0 || axes_above(skirt) == 0)
            return false;
        std::vector<known_source> known;
        known.reserve(found());
        for (Index k = 0; k < found(); ++k)
            known.push_back({ channel_paths(d_extraction.images()[k]),
                              d_extraction.sources()[k].spectra.output });
        return stray_power(rest, known, typical_error) >
               d_stack.channels() * skirt +
                   (spare_channels() + axis_over_noise) * d_spectrum.noise();
    }

    bool is_dispersed(const source_image& image, double error) const
    {
        const double chance = 4.0 * (2 * d_layout.shaping_reach + 1) / d_layout.count;
        return image.dispersion() > dispersion_over_error * error + chance;
    }

    /// An extracted source's paths in each bin, less their chance likeness to the others'. Beyond
    /// another's band, what its filter passes is this source itself, and stays.
    matrix<wide_sample> own_paths(Index k) const
    {
        const auto& sources = d_extraction.sources();
        const auto paths_of = [&](Index j) {
            return binned_response(d_extraction.images()[j].responses(), d_spectrum.bins());
        };
        const auto shape_of = [&](Index j) -> Eigen::ArrayXd {
            return sources[j].spectra.output / sources[j].spectra.output.maxCoeff();
        };
        const matrix<wide_sample> heard = paths_of(k);
        matrix<wide_sample> paths = heard;
        for (Index j = 0; j < found(); ++j) {
            if (j == k)
                continue;
            const Eigen::ArrayXcd passed =
                binned_response(sources[j].whole, heard.cols()).cwiseProduct(heard).colwise().sum();
            const Eigen::ArrayXd beyond = band_edge * shape_of(k) / shape_of(j);
            paths -= paths_of(j) * (passed / (1 + beyond.square())).matrix().asDiagonal();
        }
        return paths;
    }

    /// The contrast leaves a source with whatever spectrum flattens its envelope most. That is
    /// the true one only if the envelope was constant; any other source gets its own back.
    column<wide_sample> restoring_gains(Index k, Index delay) const
    {
        const spatial_spectrum::source_spectra& spectra = d_extraction.sources()[k].spectra;
        return least_distorting_gains(
            d_white.weights_for(spectra.power()).cwiseSqrt().asDiagonal() * own_paths(k),
            spectra.output, d_extraction.images()[k].frequency(), delay);
    }

    radio_source shaped(size_t k)
    {
        const source_extraction::source& extracted = d_extraction.sources()[k];
        const Index reach = d_layout.shaping_reach;
        const double power = extracted.spectra.power();
        radio_source source;
        source.continues = d_continued[k];
        source_track& track = source.track;
        if (keeps_track(k))
            track = d_earlier[*source.continues];
        track.is_keyed = extracted.is_keyed;
        track.has_constant_envelope |=
            !track.is_keyed && extracted.kurtosis < constant_envelope_kurtosis;
        // A filter that restores a spectrum needs taps on both sides of its delay.
        const Index farthest = track.has_constant_envelope ? reach : reach / 2;
        if (!keeps_track(k))
            track.delay = std::clamp(d_extraction.images()[k].delay(d_white.weights_for(power)),
                                     -farthest, farthest);
        track.equalizer = through(d_white.whitening, extracted.equalizer);
        column<wide_sample> gains = column<wide_sample>::Ones(d_spectrum.bins());
        if (!track.has_constant_envelope)
            gains = restoring_gains(k, track.delay);
        const multichannel_filter shaping =
            shaping_filter(std::sqrt(power) * gains, track.delay, reach);
        source.unmixing = through(d_white.whitening,
                                  with_reach(cascade(extracted.whole, shaping), d_layout.reach()));
        return source;
    }

    /// What the other sources leave along one of its principal axes, of `count` that are wanted.
    radio_source remainder(Index axis, Index count) const
    {
        const auto& [powers, axes] = d_residual_axes;
        radio_source source;
        source.track.is_gaussian = true;
        source.track.equalizer = weights_of(axis);
        // Other weights would filter the source otherwise, so the old ones stay while they hear
        // it half as well.
        for (size_t k = 0, nth = 0; k < d_earlier.size(); ++k) {
            if (!d_earlier[k].is_gaussian || Index(nth++) != axis)
                continue;
            source.continues = k;
            const multichannel_filter along = through(axes, d_earlier[k].equalizer);
            const double heard = along.col(0).cwiseAbs2().cast<double>().dot(powers);
            if (heard > powers[count - 1] / 2)
                source.track = d_earlier[k];
        }
        source.unmixing = through(d_white.whitening, residual_filter(source.track.equalizer)) *
                          float(std::sqrt(powers.sum() / powers[0] / d_stack.channels()));
        return source;
    }

    /// Completes a source from its output, and returns its image.
    source_image describe(radio_source& source)
    {
        const column<sample> output =
            d_stack.output_of(through(d_white.colouring, source.unmixing));
        source_image image(d_stack, output, d_layout.shaping_reach, typical_error);
        source.mixing = channel_paths(image);
        source.power = output.segment(d_layout.first, d_layout.count).cwiseAbs2().mean();
        source.frequency = image.frequency();
        source.correlation_time = image.correlation_time();
        if (source.track.has_constant_envelope) {
            const auto carrier =
                sample(response_at(source.unmixing, 0).cwiseProduct(d_white.mean).sum());
            const envelope_contrast envelope(d_layout.first, d_layout.count, 0, 1);
            const auto level = float(1 / std::sqrt(source.power));
            source.owns_mean =
                envelope(level * (output.array() + carrier)) < envelope(level * output) &&
                std::norm(carrier) < source.power;
        }
        return image;
    }

    const std::vector<source_track>& d_earlier;
    const radio_fit_options d_options;
    const fit_layout d_layout;
    delay_stack d_stack;
    const whitened_rows& d_white;
    const spatial_spectrum d_spectrum;
    source_extraction d_extraction;
    std::vector<std::optional<size_t>> d_continued; ///< for each extracted source
    eigensystem<wide_sample> d_residual_axes;
    Index d_gaussians = 0; ///< the sources that the residual holds
};

} // namespace

// Two sources on two channels leave none to spare. The inverse then has poles, which take more
// taps.
Index automatic_reach(Index channels) { return (channels == 2 ? 3 : 2) * usual_reach; }

void check_radio_taps(Index taps, Index channels)
{
    const Index most = channels <= most_channels_for_filters ? most_channel_taps / channels : 1;
    require(taps == 0 || taps == 1 || (taps >= 5 && taps <= most), "taps is ", taps,
            ", but must be 0 (chosen from the data), 1 (one matrix) or, for up to ",
            most_channels_for_filters, " channels, from 5 to ", most_channel_taps, " / channels");
}

Index fewest_samples_for_filters(Index taps, Index channels)
{
    return std::max<Index>(2048, samples_per_tap / 4 * channels * taps);
}

std::optional<radio_fit> fit_radio_filters(const matrix_view<sample>& channels,
                                           const std::vector<source_track>& earlier,
                                           const radio_fit_options& options)
try {
    return radio_problem(channels, earlier, options).solve();
} catch (const singular_covariance&) {
    return std::nullopt;
}

} // namespace gr::sparsefusion::convolutive
