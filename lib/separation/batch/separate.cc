#include "separation/alignment/alignment.h"
#include "separation/alignment/interpolation.h"
#include "separation/batch/demixing.h"
#include "separation/batch/input.h"
#include "separation/batch/order.h"
#include "separation/batch/whitening.h"
#include "separation/counting.h"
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
    const Index length = std::min<Index>(channels.cols(), 1 << 17);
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

/// The axes of what `reader` gives, whose covariance is corrected if sums of floats lost an axis.
template <class T>
channel_axes<wide<T>> measure_axes(input<T>& reader, typename input<T>::moments& moments)
{
    const double precision = 8 * std::numeric_limits<real_of<T>>::epsilon();
    const column<double> rounding =
        (precision * (moments.mean + reader.offsets().cwiseProduct(reader.gains()))).cwiseAbs2();
    channel_axes<wide<T>> axes(moments.covariance, rounding);
    if (!std::is_same_v<T, narrow<T>> || !axes.has_faint_axis())
        return axes;
    const matrix<wide<T>> rough = axes.rough_whitener().template cast<T>().template cast<wide<T>>();
    const auto whitened = reader.measure(rough, -rough.lazyProduct(moments.mean));
    moments.covariance = congruence(inverse(rough), whitened.covariance);
    return { moments.covariance, rounding };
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
    const channel_axes<W> axes = measure_axes(reader, moments);
    const column<double> gains = reader.gains(), units = gains.cwiseInverse();
    const whitening<W> white =
        axes.whiten(choose_source_count(channels, axes.rank(), options), units);

    scratch_rows<narrow<T>> memory;
    auto whitened = memory(white.forward.rows(), channels.cols());
    reader.template project<narrow<T>>(white.forward, -white.forward.lazyProduct(moments.mean),
                                       whitened);
    const matrix<W> covariance = congruence(white.forward, moments.covariance);
    const auto found = demix<narrow<T>>(whitened, covariance, options);

    matrix<W> basis = found.diagonalizer;
    basis = product(group_whitener(congruence(basis, covariance), found.block_sizes), basis);
    const matrix<W> mixing = product(white.backward, inverse(basis));
    const column<double> spreads =
        moments.covariance.diagonal().real().cwiseMax(1e-300).cwiseSqrt();
    const matrix<W> order =
        standard_order<W>(spreads.cwiseInverse().asDiagonal() * mixing, found.block_sizes);

    return { product(product(order, basis), white.forward) * gains.asDiagonal(),
             units.asDiagonal() * product<W>(mixing, order.adjoint()),
             reader.offsets() + moments.mean.cwiseProduct(units),
             white.noise.cwiseProduct(units).cwiseProduct(units),
             std::vector<double>(channels.rows()),
             found.block_sizes,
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
