#include "jd/grouping.h"
#include "linalg/decompositions.h"
#include "separation/alignment/alignment.h"
#include "separation/alignment/interpolation.h"
#include "separation/batch/input.h"
#include "separation/batch/order.h"
#include "separation/estimation/enumeration.h"
#include "separation/estimation/estimator.h"
#include "separation/estimation/noise.h"
#include "support/require.h"

namespace gr::sparsefusion {
namespace batch {
namespace {

constexpr Index most_channels = 1024;

void check_recording(Index channels, Index samples, const separation_options& options)
{
    require(samples > 1 && samples >= channels, "there are ", samples,
            samples == 1 ? " sample" : " samples", " of ", channels,
            " channels, but separation needs at least 2 samples and no fewer than channels; is the "
            "array transposed?");
    require(channels > 0 && channels <= most_channels, "there are ", channels,
            " channels, but there must be from 1 to ", most_channels);
    require(options.sources >= 0 && options.sources <= channels, "the number of sources is ",
            options.sources, ", but must be from 1 to the ", channels, " channels");
    require(!options.align || channels <= most_channels_to_align, "there are ", channels,
            " channels, but align takes at most ", most_channels_to_align);
}

/// The channels in single precision, as counting and alignment take them.
template <class T>
matrix<narrow<T>> narrowed(const recording_view<T>& channels, size_t threads)
{
    matrix<narrow<T>> rows(channels.rows(), channels.cols());
    input<T>(channels, threads)
        .template project<narrow<T>>(matrix<wide<T>>::Identity(rows.rows(), rows.rows()), {}, rows);
    return rows;
}

/// The stretch with the most power. The last one overlaps its neighbour, to reach the end.
template <class T>
matrix<narrow<T>> loudest_stretch(const recording_view<T>& channels, size_t threads)
{
    constexpr Index longest = 1 << 17; // more samples find delays no better
    const Index length = std::min(channels.cols(), longest);
    input<T> whole(channels, threads);
    const column<double> scales = whole.gains().cwiseInverse();
    Index best = 0;
    double loudest = 0;
    for (Index next = 0; next < channels.cols(); next += length) {
        const Index start = std::min(next, channels.cols() - length);
        const recording_view<T> part = channels.middleCols(start, length);
        input<T> reader(part, threads);
        const column<double> gains = reader.gains().cwiseProduct(scales).cwiseAbs2();
        const double power =
            reader.measure().covariance.diagonal().real().cwiseQuotient(gains).sum();
        if (power > loudest)
            std::tie(best, loudest) = std::tie(start, power);
    }
    return narrowed<T>(channels.middleCols(best, length), threads);
}

/// Shifts along each axis, as lags between the points in row-major order. A lag that wraps round
/// an edge still pairs each source with itself, so it does no harm.
std::vector<Index> shifts_as_lags(const separation_options& options, Index samples)
{
    require(!options.shape.empty(), "method 'mdsobi' needs the shape of the image or volume");
    const std::vector<Index> shifts =
        options.lags.empty() ? std::vector<Index>{ 1, 2, 3, 4 } : options.lags;
    double points = 1;
    for (const Index extent : options.shape) {
        require(extent > 0, "shape holds ", extent, ", but each size must be at least 1");
        points *= extent;
    }
    require(points == samples, "shape makes ", points, " points, but there are ", samples,
            " samples");

    std::vector<Index> lags;
    Index step = samples;
    for (const Index extent : options.shape) {
        step /= extent;
        for (const Index shift : shifts) {
            require(shift > 0, "lags holds ", shift, ", but each must be at least 1");
            if (shift < extent)
                lags.push_back(shift * step);
        }
    }
    require(!lags.empty(), "lags holds no shift that is smaller than the shape");
    return lags;
}

template <class T>
estimator_settings settings_for(const separation_options& options, Index samples)
{
    const bool spatial = options.condition == method::mdsobi;
    require(spatial || options.shape.empty(), "shape is for method 'mdsobi', but the method is '",
            name_of(options.condition), "'");
    const bool all_automatic = options.condition == method::automatic &&
                               options.diagonalizer == solver::automatic && options.lags.empty() &&
                               options.blocks == 0;
    // IQ gets a receiver's weights. Tools for real sensors expect the mixing matrix's inverse.
    return { options.condition,
             options.diagonalizer,
             all_automatic ? refinement::likelihood : refinement::none,
             !is_complex<T> || options.groups.has_value(),
             spatial ? shifts_as_lags(options, samples) : options.lags,
             options.blocks,
             options.groups,
             options.threads };
}

template <class T>
Index choose_source_count(const recording_view<T>& channels, Index rank,
                          const separation_options& options)
{
    if (options.count_sources)
        return std::min<Index>(rank, count_sources<narrow<T>>(narrowed(channels, options.threads)));
    require(options.sources <= rank, "the number of sources is ", options.sources,
            ", but the channels have rank ", rank, ": some are constant, or sums of others");
    return options.sources > 0 ? options.sources : rank;
}

/// The axes of the channels at unit variance, which no channel's units affect.
template <class T>
principal_axes<wide<T>> standard_axes(input<T>& reader, typename input<T>::moments& moments)
{
    using W = wide<T>;
    // What a few operations on a channel with an offset may have left in it.
    constexpr double precision = 8 * std::numeric_limits<real_of<T>>::epsilon();
    const column<double> rounding = (precision * (moments.mean + reader.origin())).cwiseAbs2();
    const Eigen::ArrayXd variances = moments.covariance.diagonal().real();
    const column<double> live = (variances > rounding.array()).template cast<double>();
    const column<double> spreads = (live.array() > 0).select(variances.sqrt(), 1.0);
    moments.covariance = live.asDiagonal() * moments.covariance * live.asDiagonal();
    if (!std::is_same_v<T, narrow<T>>)
        return principal_axes<W>(moments.covariance, spreads, rounding);
    return measure_axes<W>(moments.covariance, spreads, rounding, [&](const matrix<W>& basis) {
        return reader.measure(basis, -basis.lazyProduct(moments.mean)).covariance;
    });
}

/// The axes whose first `sources` hold the sources, of channels that have more. Each channel is
/// scaled to its own noise if it has one, and else they keep the units that they were recorded in.
template <class T>
principal_axes<wide<T>> axes_over_noise(input<T>& reader, const typename input<T>::moments& moments,
                                        Index sources, Index rank)
{
    using W = wide<T>;
    const auto axes_in = [&](const column<double>& units) {
        principal_axes<W> axes(moments.covariance, units);
        axes.rank = rank;
        return axes;
    };
    const column<double> gains = reader.gains(), variances = moments.covariance.diagonal().real();
    const column<double> units = channel_units(variances.cwiseQuotient(gains.cwiseAbs2()));
    principal_axes<W> recorded = axes_in(units.cwiseProduct(gains));
    const auto levels = noise_levels(moments.covariance, recorded, sources, reader.samples());
    if (!levels)
        return recorded;

    // A source that only one channel hears fits that model too, but is not Gaussian as noise is.
    principal_axes<W> scaled = axes_in(*levels);
    Index noisiest = 0;
    levels->cwiseQuotient(recorded.units).maxCoeff(&noisiest);
    const auto rest = scaled.whitening.middleRows(sources, rank - sources);
    const matrix<W> weights = product<W>(rest.col(noisiest).normalized().adjoint(), rest);
    matrix<narrow<T>> noise(1, reader.samples());
    reader.template project<narrow<T>>(weights, -weights.lazyProduct(moments.mean), noise);
    return signature_of(noise.data(), noise.size()).gaussian ? scaled : recorded;
}

/// The change within each group that gives its sources unit variance and no correlation.
template <class W>
matrix<W> group_whitener(const matrix<W>& covariance, const std::vector<Index>& sizes)
{
    matrix<W> result = matrix<W>::Zero(covariance.rows(), covariance.rows());
    Index first = 0;
    for (const Index size : sizes) {
        result.block(first, first, size, size) =
            hermitian_power<W>(covariance.block(first, first, size, size), -0.5);
        first += size;
    }
    return result;
}

template <class T>
separation<T> separate_aligned(const recording_view<T>& channels, const separation_options& options)
{
    using W = wide<T>;
    input<T> reader(channels, options.threads);
    auto moments = reader.measure();
    const principal_axes<W> standard = standard_axes(reader, moments);
    const Index count = choose_source_count(channels, standard.rank, options);
    if (options.groups)
        jd::check_group_sizes("groups", *options.groups, count, "sources");
    const auto axes =
        count < standard.rank ? axes_over_noise(reader, moments, count, standard.rank) : standard;

    scratch_rows<narrow<T>> memory;
    whitened_channels<narrow<T>> whitened{ axes, memory(count, channels.cols()),
                                           moments.mean + reader.origin() };
    const matrix<W> whitening = axes.whitening.topRows(count);
    reader.template project<narrow<T>>(whitening, -whitening.lazyProduct(moments.mean),
                                       whitened.rows);
    estimator<narrow<T>> estimate(settings_for<T>(options, channels.cols()));
    const auto found = count > 0 ? estimate(whitened, { count }) : components<W>::none(axes);
    const auto sizes =
        found.group_sizes.empty() ? std::vector<Index>(found.size(), 1) : found.group_sizes;

    column<W> centre = whitened.centre; // less the carriers, which stay in their sources
    for (Index i = 0; i < found.size(); ++i)
        if (found.kinds[i].has_carrier)
            centre -=
                found.mixing.col(i) * found.unmixing.row(i).lazyProduct(whitened.centre).value();

    const matrix<W> within = group_whitener(congruence(found.unmixing, moments.covariance), sizes);
    const matrix<W> mixing = product(found.mixing, inverse(within));
    const matrix<W> order =
        standard_order<W>(standard.units.cwiseInverse().asDiagonal() * mixing, sizes);
    const column<double> gains = reader.gains(), units = gains.cwiseInverse();
    return { product(product(order, within), found.unmixing) * gains.asDiagonal(),
             units.asDiagonal() * product<W>(mixing, order.adjoint()),
             centre.cwiseProduct(units),
             noise_variances(axes, count).cwiseProduct(units.cwiseAbs2()),
             std::vector<double>(channels.rows()),
             sizes,
             found.iterations,
             found.converged };
}

template <class T>
matrix<T> put_delays_back(matrix<T> channels, std::vector<double> delays)
{
    if (!any_delay(delays))
        return channels;
    for (double& delay : delays)
        delay = -delay;
    return remove_delays<T>(channels, delays);
}

/// weights · (rows − before) + after, once the rows' `delays` are removed.
template <class T>
matrix<T> remix(const matrix<wide<T>>& weights, const recording_view<T>& rows,
                const column<wide<T>>& before, const column<wide<T>>& after,
                const std::vector<double>& delays, size_t threads)
{
    require(rows.rows() == weights.cols(), "the input has ", rows.rows(),
            " signals, but the separation takes ", weights.cols());
    input<T> reader(rows, threads);

    if (any_delay(delays)) {
        reader.require_finite();
        return remix<T>(weights, remove_delays<T>(rows, delays), before, after, {}, threads);
    }
    matrix<T> result(weights.rows(), rows.cols());
    prefer_huge_pages(result.data(), result.size() * sizeof(T));
    reader.template project<T>(weights * reader.gains().cwiseInverse().asDiagonal(),
                               after + weights.lazyProduct(reader.offsets() - before), result);
    // A sample that is not finite spreads to every output.
    if (result.size() > 0 && !row_means<T>(result.topRows(1)).allFinite())
        reader.require_finite();
    return result;
}

} // namespace
} // namespace batch

template <class T>
separation<T> separate(const recording_view<T>& channels, const separation_options& options)
{
    batch::check_recording(channels.rows(), channels.cols(), options);
    if (!options.align)
        return batch::separate_aligned(channels, options);
    const auto delays =
        find_delays<batch::narrow<T>>(batch::loudest_stretch(channels, options.threads));
    if (!any_delay(delays))
        return batch::separate_aligned(channels, options);
    // At the ends the interpolator had to guess, and its errors would look like sources.
    const matrix<T> aligned = remove_delays<T>(channels, delays);
    auto result = batch::separate_aligned<T>(
        aligned.middleCols(interpolation_reach, aligned.cols() - 2 * interpolation_reach), options);
    result.delays = delays;
    return result;
}

template <class T>
matrix<T> separation<T>::sources_of(const recording_view<T>& channels, size_t threads) const
{
    return batch::remix<T>(unmixing, channels, mean, column<wide<T>>::Zero(unmixing.rows()), delays,
                           threads);
}

template <class T>
matrix<T> separation<T>::channels_of(const recording_view<T>& sources, size_t threads) const
{
    return batch::put_delays_back(
        batch::remix<T>(mixing, sources, column<wide<T>>::Zero(mixing.cols()), mean, {}, threads),
        delays);
}

template <class T>
matrix<T> separation<T>::without(const recording_view<T>& channels,
                                 const std::vector<Eigen::Index>& unwanted, size_t threads) const
{
    column<double> chosen = column<double>::Zero(unmixing.rows());
    for (const Eigen::Index source : unwanted) {
        require(source >= 0 && source < chosen.size(), "source ", source,
                " cannot be removed: there are ", chosen.size(), ", numbered from 0");
        chosen[source] = 1;
    }
    // Only the unwanted part is delayed and rounded, so the rest stays as it was recorded.
    const matrix<wide<T>> projector = product<wide<T>>(mixing * chosen.asDiagonal(), unmixing);
    const column<wide<T>> no_shift = column<wide<T>>::Zero(mean.size());
    matrix<T> result = batch::put_delays_back(
        batch::remix<T>(projector, channels, mean, no_shift, delays, threads), delays);
    constexpr Eigen::Index strip = 64; // both layouts stay in cache
    for (Eigen::Index t = 0; t < result.cols(); t += strip) {
        auto part = result.middleCols(t, std::min(strip, result.cols() - t));
        part = channels.middleCols(t, part.cols()) - part;
    }
    return result;
}

#define INSTANTIATE(T)                                                                             \
    template struct separation<T>;                                                                 \
    template separation<T> separate<T>(const recording_view<T>&, const separation_options&);
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion
