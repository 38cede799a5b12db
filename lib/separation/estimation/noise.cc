#include "separation/estimation/noise.h"

#include "linalg/decompositions.h"

namespace gr::sparsefusion {
namespace {

constexpr int most_factor_rounds = 12;

/// The iteration ends once no channel's noise changes by this share.
constexpr double settled_noise = 0.01;

/// No channel's noise falls below this share of the mean: such a fit is a Heywood case.
constexpr double least_noise_share = 0.01;

/// A channel with less than this share outside the sources says little of its noise, and stays.
constexpr double least_leverage = 0.05;

/// Oversampled noise has as few as one independent observation in this many samples.
constexpr double noise_oversampling = 8;

/// Sphericity: whether these eigenvalues lie within the law of Marchenko and Pastur (1967).
bool is_flat_floor(const column<double>& values, Eigen::Index length)
{
    constexpr double fit_error = 0.1; // in amplitude: what the unfinished iteration may leave
    const double spread = std::sqrt(noise_oversampling * values.size() / length);
    return values.maxCoeff() < std::pow(1 + fit_error + spread, 2) * values.mean();
}

} // namespace

// The fixed point: scale the channels to equal noise, take the strongest axes as signal, and call
// the rest of each channel's variance its noise.
template <class W>
std::optional<column<double>> noise_levels(const matrix<W>& covariance,
                                           const principal_axes<W>& axes, Eigen::Index sources,
                                           Eigen::Index length)
{
    const Eigen::Index rest = covariance.rows() - sources;
    const Eigen::ArrayXd variances = covariance.diagonal().real();
    Eigen::ArrayXd noise =
        axes.units.cwiseAbs2() * axes.powers.segment(sources, axes.rank - sources).mean();
    const Eigen::ArrayXd least = least_noise_share * noise;
    column<double> floor;
    for (int round = 0; round < most_factor_rounds; ++round) {
        const column<double> scales = noise.rsqrt();
        const auto [values, vectors] =
            hermitian_eigen<W>(scales.asDiagonal() * covariance * scales.asDiagonal());
        floor = values.segment(sources, axes.rank - sources);
        const matrix<double> weights = vectors.rightCols(rest).cwiseAbs2();
        const Eigen::ArrayXd found = weights.lazyProduct(values.tail(rest));
        const Eigen::ArrayXd expected = weights.rowwise().sum();
        const Eigen::ArrayXd change = (found + least_leverage) / (expected + least_leverage);
        noise = (noise * change).min(variances).max(least);
        if ((change - 1).abs().maxCoeff() < settled_noise)
            break;
    }
    if (!is_flat_floor(floor, length))
        return std::nullopt;
    return noise.sqrt().matrix();
}

#define INSTANTIATE(W)                                                                             \
    template std::optional<column<double>> noise_levels(                                           \
        const matrix<W>&, const principal_axes<W>&, Eigen::Index, Eigen::Index);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
