#include "separation/estimation/likelihood/equations.h"

#include "jd/stack.h"
#include "jd/steps.h"
#include "linalg/decompositions.h"

namespace gr::sparsefusion::likelihood {

namespace {

using Eigen::Index;

/// The floor under a source's spectrum (-13 dB), since sensors' noise fills its valleys.
constexpr double spectrum_floor = 0.05;

/// Where the model fails: the weight that holds sources uncorrelated, against 1 for a Gaussian's
/// information, and the information per sample above which scores overrule lags.
constexpr double robust_coupling = 100, telling_score = 0.01;

/// Samples' worth of information that holds each pair in place. One that nothing tells apart, such
/// as two white Gaussians, then stays nearly as it is.
constexpr double prior_samples = 10;

/// A leak counts for no more than this many times a Gaussian's information, however well it can be
/// measured, or steps would chase leaks that no one could notice.
constexpr double most_information = 10;

/// A Gaussian process's score is the process through its inverse spectrum, which is this filter
/// applied forwards and backwards (Pham and Garat 1997).
template <class W>
matrix<W> gaussian_filters(const second_order<W>& second)
{
    return second.whitening_filters(second.lagged.size(), spectrum_floor);
}

/// What lags tell, per sample, of the rotation between each two sources.
matrix<double> lag_information(const matrix<double>& filtered_powers, Index spacing)
{
    const matrix<double> excess = filtered_powers.colwise() - filtered_powers.diagonal();
    return (excess + excess.transpose()).cwiseMax(0) / spacing;
}

} // namespace

template <class W>
estimating_equations<W>::estimating_equations(const second_order<W>& second,
                                              const score_statistics<W>& scores, Index samples,
                                              bool robust)
    : d_samples(samples)
{
    const matrix<double> repeats = second.variance_inflation(second.autocorrelations());
    const matrix<W> correlations = second.covariance - second.noise;
    d_coupling = (robust ? robust_coupling : 1) * repeats.cwiseInverse();
    const matrix<double> weights = scores.gains.asDiagonal() * scores.precisions;
    const matrix<double> information = scores.gains.asDiagonal() * weights;
    d_slope = correlations.cwiseProduct(d_coupling) + scores.leaks.cwiseProduct(weights);
    d_curvature = d_coupling + information;

    // A leak counts for no more than it would from a mildly non-Gaussian source.
    const matrix<double> misfits = correlations.cwiseAbs2().cwiseQuotient(repeats) +
                                   scores.leaks.cwiseAbs2()
                                       .cwiseProduct(scores.precisions)
                                       .cwiseQuotient(information.cwiseMax(1));
    d_misfit = d_samples * jd::off_diagonal_sum(misfits) / (misfits.size() - misfits.rows());

    if (!second.lagged.empty()) {
        const double telling = robust ? telling_score / second.spacing : INFINITY;
        const matrix<double> by_scores = (information + information.transpose()) / telling;
        add_lags(second, (1 + by_scores.array().square()).inverse());
    }
    d_curvature.array() += prior_samples / d_samples;
}

template <class W>
void estimating_equations<W>::add_lags(const second_order<W>& second, const matrix<double>& trusts)
{
    const matrix<W> filters = gaussian_filters(second);
    const matrix<W> sums = second.filtered_covariance(filters) -
                           filters.rowwise().squaredNorm().asDiagonal() * second.noise;
    const matrix<double> powers = second.filtered_powers(filters);
    const matrix<double> information = lag_information(powers, second.spacing);

    for (Index i = 0; i < sums.rows(); ++i)
        for (Index j = 0; j < sums.rows(); ++j) {
            if (i == j)
                continue;
            // The sum of the leaks is left to the other equations, since noise would bias it here.
            const double own = powers(i, i) - powers(j, i), other = powers(i, j) - powers(j, j);
            const W turn = sums(i, j) - conjugate(sums(j, i)) -
                           (second.covariance(i, j) - second.noise(i, j)) * (own + other) / 2.0;

            const double trust = trusts(i, j);
            d_slope(i, j) += trust * turn / (2.0 * second.spacing);
            d_curvature(i, j) += trust * information(i, j) / 4;
            d_coupling(i, j) -= trust * information(i, j) / 4;
        }
}

template <class W>
matrix<W> estimating_equations<W>::step() const
{
    return jd::pairwise_newton_step(d_slope, d_curvature, d_coupling, 0);
}

template <class W>
double estimating_equations<W>::significance(const matrix<W>& step) const
{
    const Eigen::ArrayXXd each = -step.conjugate().cwiseProduct(d_slope).real();
    const Eigen::ArrayXXd pairs = each + each.transpose(), lengths = step.cwiseAbs2();
    return d_samples * pairs.min(most_information * (lengths + lengths.transpose())).sum() /
           (2 * (step.size() - step.rows()));
}

template <class W>
column<double> distinctness(const second_order<W>& second)
{
    if (second.lagged.empty())
        return column<double>::Zero(second.covariance.rows());
    matrix<double> information =
        lag_information(second.filtered_powers(gaussian_filters(second)), second.spacing);
    information.diagonal().setOnes();
    return information.rowwise().minCoeff();
}

template column<double> distinctness(const second_order<double>&);
template column<double> distinctness(const second_order<std::complex<double>>&);
template class estimating_equations<double>;
template class estimating_equations<std::complex<double>>;

} // namespace gr::sparsefusion::likelihood
