#include "separation/estimation/principal_axes.h"

#include "linalg/decompositions.h"

namespace gr::sparsefusion {
namespace {

/// Channels whose powers differ by more than this (40 dB) are taken to be in different units.
constexpr double widest_channel_spread = 1e4;

/// Sums of floats are good to about this share of the largest power.
constexpr double float_sum_error = 1e-6;

/// An axis is measured again if that error may be over 1% of its power.
constexpr double faint_axis = 100 * float_sum_error;

/// An output stands out if noise can be no more than this share of it: an SNR above 0 dB.
constexpr double most_noise_share = 0.5;

} // namespace

column<double> channel_units(const column<double>& powers)
{
    const double largest = powers.maxCoeff();
    const column<double> live = (powers.array() > 0).select(powers, std::max(largest, 1e-30));
    if (live.minCoeff() * widest_channel_spread < largest)
        return live.cwiseSqrt();
    return column<double>::Constant(live.size(), std::sqrt(live.maxCoeff()));
}

template <class W>
principal_axes<W>::principal_axes(const matrix<W>& covariance, const column<double>& levels,
                                  const column<double>& rounding, double floor)
    : units(levels.size() > 0 ? levels : channel_units(covariance.diagonal().real()))
{
    const column<double> per_unit = units.cwiseInverse();
    const auto [values, vectors] =
        hermitian_eigen<W>(per_unit.asDiagonal() * covariance * per_unit.asDiagonal());
    const double least = floor * std::max(values[0], 1.0);
    const auto rounding_along = [&, &axes = vectors](Eigen::Index axis) {
        return rounding.size() > 0 ? axes.col(axis).cwiseProduct(per_unit).cwiseAbs2().dot(rounding)
                                   : 0;
    };
    while (rank < values.size() && values[rank] > least + rounding_along(rank))
        ++rank;
    powers = values.cwiseMax(least);
    colouring = units.asDiagonal() * vectors * powers.cwiseSqrt().asDiagonal();
    whitening =
        powers.cwiseSqrt().cwiseInverse().asDiagonal() * vectors.adjoint() * per_unit.asDiagonal();
    partial_variances = whitening.colwise().squaredNorm().cwiseInverse();
}

template <class W>
bool principal_axes<W>::stands_out(const matrix_view<W>& weights) const
{
    // Guttman's (1956) bound: this sum is no less than the noise in the output.
    return weights.row(0).cwiseAbs2().dot(partial_variances) < most_noise_share;
}

template <class W>
principal_axes<W> measure_axes(matrix<W>& covariance, const column<double>& levels,
                               const column<double>& rounding,
                               const std::function<matrix<W>(const matrix<W>&)>& measure_after)
{
    principal_axes<W> rough(covariance, levels, rounding, float_sum_error);
    const column<double> live = (covariance.diagonal().real().array() > 0).template cast<double>();
    const auto live_count = Eigen::Index(live.sum());
    if (live_count == 0 || rough.powers[live_count - 1] > faint_axis * rough.powers[0])
        return rough;
    covariance = live.asDiagonal() * congruence(rough.colouring, measure_after(rough.whitening)) *
                 live.asDiagonal();
    return principal_axes<W>(covariance, levels, rounding);
}

template <class T>
whitened_channels<T> whiten(const matrix_view<T>& channels, const moments<T>& measured,
                            Eigen::Index count, scratch_rows<T>& memory,
                            const column<double>& levels)
{
    using W = wide<T>;
    const auto read = [&](const matrix<W>& weights) {
        auto rows = memory(weights.rows(), channels.cols());
        apply_matrix<T>(weights, channels, rows, -weights.lazyProduct(measured.centre));
        return rows;
    };
    matrix<W> exact = measured.covariance;
    auto axes = measure_axes<W>(
        exact, levels, {}, [&](const matrix<W>& weights) { return covariance<T>(read(weights)); });
    const auto rows = read(axes.whitening.topRows(count));
    return { std::move(axes), rows, measured.centre };
}

#define INSTANTIATE(T, W)                                                                          \
    template struct principal_axes<W>;                                                             \
    template principal_axes<W> measure_axes(matrix<W>&, const column<double>&,                     \
                                            const column<double>&,                                 \
                                            const std::function<matrix<W>(const matrix<W>&)>&);    \
    template whitened_channels<T> whiten(const matrix_view<T>&, const moments<T>&, Eigen::Index,   \
                                         scratch_rows<T>&, const column<double>&);
INSTANTIATE(float, double)
INSTANTIATE(std::complex<float>, std::complex<double>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
