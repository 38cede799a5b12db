#include "separation/batch/whitening.h"

namespace gr::sparsefusion::batch {

using Eigen::Index;

template <class W>
channel_axes<W>::channel_axes(const matrix<W>& covariance, const column<double>& rounding)
{
    const Eigen::ArrayXd variances = covariance.diagonal().real();
    d_spreads = (variances > rounding.array()).select(variances.sqrt(), 0.0);
    d_scales = (d_spreads.array() > 0).select(d_spreads.cwiseInverse(), 0.0);
    d_correlation = d_scales.asDiagonal() * covariance * d_scales.asDiagonal();
    d_axes = hermitian_eigen(d_correlation);

    // Doubles get the floor of floats too, since so many recordings were floats once.
    const column<double> rounding_shares = rounding.cwiseProduct(d_scales.cwiseAbs2());
    const double floor = 1e-13 * (d_axes.values[0] + 1);
    while (d_rank < covariance.rows() &&
           d_axes.values[d_rank] >
               floor + d_axes.vectors.col(d_rank).cwiseAbs2().dot(rounding_shares))
        ++d_rank;
}

template <class W>
bool channel_axes<W>::has_faint_axis() const
{
    const Index live = (d_spreads.array() > 0).count();
    return live > 0 && d_axes.values[live - 1] < 1e-5 * d_axes.values[0];
}

template <class W>
matrix<W> channel_axes<W>::rough_whitener() const
{
    const column<double> levels = d_axes.values.cwiseMax(1e-6 * d_axes.values[0]).cwiseSqrt();
    const column<double> scales = (d_scales.array() > 0).select(d_scales, 1.0);
    return levels.cwiseInverse().asDiagonal() * d_axes.vectors.adjoint() * scales.asDiagonal();
}

// Few channels cannot show each one's own noise. If they seem to share their units, equal noise
// is then the best guess. If not, only equal shares of their variances make sense.
template <class W>
column<double> channel_axes<W>::first_noise_shares(Index sources, const column<double>& units) const
{
    const Index size = d_correlation.rows();
    const column<double> spreads = d_spreads.cwiseProduct(units);
    const bool comparable = spreads.maxCoeff() < 30 * spreads.minCoeff();
    const column<double> scales =
        comparable ? column<double>(spreads / spreads.maxCoeff()) : column<double>::Ones(size);
    const column<double> values =
        hermitian_eigen<W>(scales.asDiagonal() * d_correlation * scales.asDiagonal()).values;
    return std::max(values.segment(sources, d_rank - sources).mean(), 1e-14 * values[0]) *
           scales.cwiseAbs2().cwiseInverse();
}

// Factor analysis, by its fixed point: scale the channels to equal noise, take the strongest
// axes as signal, and call the rest of each channel's variance its noise.
template <class W>
column<double> channel_axes<W>::noise_shares(Index sources, const column<double>& units) const
{
    const Index size = d_correlation.rows();
    column<double> shares = first_noise_shares(sources, units);
    const column<double> least = shares / 100;
    for (int round = 0; round < 12; ++round) {
        const column<double> scales = shares.cwiseSqrt().cwiseInverse();
        const auto [values, vectors] =
            hermitian_eigen<W>(scales.asDiagonal() * d_correlation * scales.asDiagonal());
        const matrix<double> weights = vectors.rightCols(size - sources).cwiseAbs2();
        const Eigen::ArrayXd found = weights.lazyProduct(values.tail(size - sources));
        const Eigen::ArrayXd expected = weights.rowwise().sum();
        // A channel that the signal axes hold entirely says nothing of its noise.
        const Eigen::ArrayXd change = (found + 0.05) / (expected + 0.05);
        shares = (shares.array() * change).max(least.array()).min(1.0);
        if ((change - 1).abs().maxCoeff() < 1e-2)
            break;
    }
    return shares;
}

template <class W>
whitening<W> channel_axes<W>::whiten(Index sources, const column<double>& units) const
{
    const Index size = d_correlation.rows();
    const bool noisy = sources < d_rank;
    const column<double> shares = noisy ? noise_shares(sources, units) : column<double>::Ones(size);
    const column<double> roots = shares.cwiseSqrt(), scales = roots.cwiseInverse();
    const eigensystem<W> axes =
        noisy ? hermitian_eigen<W>(scales.asDiagonal() * d_correlation * scales.asDiagonal())
              : d_axes;

    // An axis that barely clears the noise keeps a fifth of its variance, to stay finite.
    const auto variances = axes.values.head(sources).array();
    const column<double> levels = (variances - (noisy ? 1 : 0)).max(variances / 5).sqrt();
    const auto kept = axes.vectors.leftCols(sources);
    return { levels.cwiseInverse().asDiagonal() * kept.adjoint() *
                 scales.cwiseProduct(d_scales).asDiagonal(),
             roots.cwiseProduct(d_spreads).asDiagonal() * kept * levels.asDiagonal(),
             shares.cwiseProduct(d_spreads.cwiseAbs2()) * (noisy ? 1 : 0) };
}

template class channel_axes<double>;
template class channel_axes<std::complex<double>>;

} // namespace gr::sparsefusion::batch
