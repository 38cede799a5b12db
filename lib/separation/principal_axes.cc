#include "separation/principal_axes.h"

#include "linalg/decompositions.h"

namespace gr::sparsefusion {
namespace {

/// The level to divide each channel by. Channels of one receiver have similar noise floors, which
/// dividing by their levels would spoil. Only channels in different units need it.
column<double> channel_units(const column<double>& powers)
{
    const double largest = powers.maxCoeff();
    const column<double> live = (powers.array() > 0).select(powers, std::max(largest, 1e-30));
    if (live.minCoeff() < 1e-4 * largest)
        return live.cwiseSqrt();
    return column<double>::Constant(live.size(), std::sqrt(live.maxCoeff()));
}

} // namespace

template <class W>
principal_axes<W>::principal_axes(const matrix<W>& covariance, double precision)
{
    const column<double> units = channel_units(covariance.diagonal().real());
    const auto per_unit = units.cwiseInverse().eval();
    const auto [values, vectors] =
        hermitian_eigen<W>(per_unit.asDiagonal() * covariance * per_unit.asDiagonal());
    const double rounding = precision * std::max(values[0], 1.0);
    rank = (values.array() > rounding).count();
    powers = values.cwiseMax(rounding);
    colouring = units.asDiagonal() * vectors * powers.cwiseSqrt().asDiagonal();
    whitening =
        powers.cwiseSqrt().cwiseInverse().asDiagonal() * vectors.adjoint() * per_unit.asDiagonal();
    private_powers = whitening.colwise().squaredNorm().cwiseInverse();
}

template <class W>
bool principal_axes<W>::stands_out(const matrix_view<W>& weights) const
{
    // Guttman's bound: for an output that is all noise, this sum is at least 1.
    return weights.row(0).cwiseAbs2().dot(private_powers) < 0.5;
}

template <class T>
whitened_channels<T> whiten(const matrix_view<T>& channels, const moments<T>& measured,
                            scratch_rows<T>& memory)
{
    whitened_channels<T> result{ { measured.covariance, 1e-6 },
                                 memory(channels.rows(), channels.cols()) };
    auto& [axes, rows] = result;
    apply_matrix<T>(axes.whitening, channels, rows, -axes.whitening * measured.mean);
    if (axes.powers.minCoeff() > 1e-4 * axes.powers[0])
        return result;

    // Float sums blur the weak axes beside so strong a signal. Measured again on rows that are
    // nearly white, they are exact.
    moments<T> again;
    again.measure(rows);
    const matrix<wide<T>> exact = congruence(axes.colouring, again.covariance);
    const matrix<wide<T>> live = (measured.covariance.diagonal().real().array() > 0)
                                     .template cast<wide<T>>()
                                     .matrix()
                                     .asDiagonal();
    axes = { congruence(live, exact), 1e-11 };
    apply_matrix<T>(axes.whitening, channels, rows, -axes.whitening * measured.mean);
    return result;
}

#define INSTANTIATE(T)                                                                             \
    template struct principal_axes<wide<T>>;                                                       \
    template whitened_channels<T> whiten(const matrix_view<T>&, const moments<T>&,                 \
                                         scratch_rows<T>&);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
