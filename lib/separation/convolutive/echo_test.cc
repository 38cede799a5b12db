#include "separation/convolutive/echo_test.h"

#include "linalg/decompositions.h"
#include "separation/convolutive/overlap_save.h"
#include "separation/convolutive/whitened_rows.h"
#include "separation/estimation/echoes.h"
#include "separation/rows.h"

namespace gr::sparsefusion::convolutive {
namespace {

/// Near echoes stand out best among few lags, and far ones need many.
constexpr Index near_lags = 6, tested_lags = 48;
/// Crosstalk of this share of a component's power (−25 dB) is not worth filters.
constexpr double harmless_crosstalk = 0.003;

/// What a mean of so many exponential terms, over its expectation, exceeds once in 10,000 draws.
double chance_factor(double terms) { return 1 + 3.7 / std::sqrt(terms) + 4.5 / terms; }

/// The covariances at lags 0 to tested_lags.
std::vector<matrix<wide_sample>> covariances_by_lag(const matrix<sample>& rows)
{
    std::vector lagged(tested_lags + 1, matrix<wide_sample>(rows.rows(), rows.rows()));
    block_spectra blocks(rows, tested_lags);
    for (Index i = 0; i < rows.rows(); ++i) {
        const multichannel_filter sums = blocks.correlated(&rows(i, 0), tested_lags);
        for (Index lag = 0; lag <= tested_lags; ++lag)
            for (Index j = 0; j < rows.rows(); ++j)
                lagged[lag](i, j) = wide_sample(sums(j, tested_lags + lag)) / double(rows.cols());
    }
    return lagged;
}

/// Whether some pair of the components `basis` · rows is correlated. `coincidence` is the mean
/// product of each pair's powers: bursts that coincide leave fewer observations.
bool has_crosstalk(const std::vector<matrix<wide_sample>>& lagged, const matrix<wide_sample>& basis,
                   const matrix<double>& coincidence, Index samples)
{
    const Index count = basis.rows();
    // Sums over both signs of the lag.
    // Noise may correlate the components at lag 0, so that is left out between them.
    matrix<double> squares = matrix<double>::Identity(count, count);
    matrix<double> overlap = matrix<double>::Ones(count, count), near_squares;
    for (Index lag = 1; lag <= tested_lags; ++lag) {
        const matrix<wide_sample> turned = congruence(basis, lagged[lag]);
        for (Index i = 0; i < count; ++i)
            for (Index j = 0; j < count; ++j) {
                squares(i, j) += std::norm(turned(i, j)) + std::norm(turned(j, i));
                overlap(i, j) += 2 * std::real(turned(i, i) * std::conj(turned(j, j)));
            }
        if (lag == near_lags)
            near_squares = squares;
    }
    for (Index i = 0; i < count; ++i)
        for (Index j = 0; j < i; ++j) {
            const double harmless = harmless_crosstalk * std::sqrt(squares(i, i) * squares(j, j));
            // The variance of one ρᵢⱼ, by Bartlett's formula.
            const double variance =
                std::max(overlap(i, j), 1.0) * std::max(coincidence(i, j), 1.0) / samples;
            const double time = std::max(std::min(squares(i, i), squares(j, j)), 1.0);
            const auto exceeds = [&](double sum, double lags) {
                return sum > harmless + 2 * lags * variance *
                                            chance_factor(std::max(2 * lags / time, 1.0));
            };
            if (exceeds(near_squares(i, j), near_lags) || exceeds(squares(i, j), tested_lags))
                return true;
        }
    return false;
}

} // namespace

bool shows_echoes(const matrix_view<sample>& channels)
{
    const whitened_rows white = whitened_rows(channels).live();
    const Index count = white.rows.rows(), samples = channels.cols();
    if (count < 2)
        return false;
    const auto lagged = covariances_by_lag(white.rows);
    const std::vector<matrix<wide_sample>> delayed(lagged.begin() + 1, lagged.end());
    const auto crosstalk_in = [&](const matrix<wide_sample>& basis) {
        if (!has_crosstalk(lagged, basis, matrix<double>::Ones(count, count), samples))
            return false;
        matrix<sample> components(count, samples);
        apply_matrix<sample>(basis, white.rows, components);
        const matrix<float> powers = components.cwiseAbs2();
        return has_crosstalk(lagged, basis, covariance<float>(powers), samples);
    };
    return no_basis_serves(delayed, crosstalk_in);
}

} // namespace gr::sparsefusion::convolutive
