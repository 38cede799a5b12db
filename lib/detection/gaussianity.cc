#include "detection/gaussianity.h"

#include "detection/bursts.h"
#include "detection/cusum.h"
#include "kernels/inner_products.h"
#include "linalg/decompositions.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion::events {
namespace {

/// Independent values. With these the kurtosis is good to 0.09, one standard deviation.
constexpr double least_observations = 500;

/// PSK and QAM reach 1.7 with their pulse shaping and some noise.
constexpr double least_gaussian_kurtosis = 1.75;

/// A quiet moment is so many independent values, and the quietest tenth of them is looked at.
constexpr double moment_length = 16, quiet_share = 0.1, quiet_deviations = -1.28;

/// A bound under this share of the power is more than chance or a little crosstalk.
constexpr double significant_share = 0.5;

/// The share of the power that can be independent between the channels. Their noises may differ, so
/// the covariance is first scaled by what each has that the others cannot predict (Harris 1962).
double independent_share(const matrix<sample>& rows)
{
    /// Keeps the covariance invertible, 70 dB down.
    constexpr double loading = 1e-7;
    matrix<std::complex<double>> products(rows.rows(), rows.rows());
    kernels::gram<sample>(kernels::rows_of(rows), rows.rows(), rows.cols(), products.data());
    const double total = products.trace().real();
    products.diagonal().array() += loading * total / rows.rows();
    const column<double> partial = inverse(products).diagonal().real().cwiseInverse();
    for (Eigen::Index i = 0; i < rows.rows(); ++i)
        for (Eigen::Index j = 0; j < rows.rows(); ++j)
            products(i, j) /= std::sqrt(partial[i] * partial[j]);
    return hermitian_eigen(products).values.minCoeff() * partial.sum() / total;
}

} // namespace

double gaussian_power(const matrix<sample>& rows, double oversampling)
{
    Eigen::Index strongest = 0;
    const column<float> energies = rows.rowwise().squaredNorm();
    if (rows.cols() < least_observations * oversampling || !(energies.maxCoeff(&strongest) > 0))
        return HUGE_VAL;
    const row_array power = rows.row(strongest).array().abs2();

    const row_array moments = pooled(power, std::lround(moment_length * oversampling));
    const double quiet = quantile({ moments.begin(), moments.end() }, quiet_share) /
                         gamma_quantile(moment_length, quiet_deviations) / power.mean();
    const double evenness = kurtosis(power);
    const double unsteady =
        evenness < least_gaussian_kurtosis ? 1 - std::sqrt(2 - std::max(evenness, 1.0)) : 1;
    const double share = std::min({ quiet, unsteady, independent_share(rows) });
    return share < significant_share ? std::max(share, 0.0) * energies.mean() / rows.cols()
                                     : HUGE_VAL;
}

} // namespace gr::sparsefusion::events
