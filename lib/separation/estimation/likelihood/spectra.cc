#include "separation/estimation/likelihood/spectra.h"

#include "linalg/decompositions.h"
#include "separation/statistics/matrices.h"

namespace gr::sparsefusion::likelihood {
namespace {

using Eigen::Index;

/// The order of the autoregressive models: enough for four peaks in a real spectrum.
constexpr Index lag_count = 8;

/// Lags are spread out by at most the first, and leave at least the second of independent values.
constexpr Index widest_spacing = 16, fewest_values = 256;

/// Whether a lagged covariance of rows at unit power is more than chance. If they are white, the
/// statistic is χ², with a deviation of about the number of rows.
template <class W>
bool shows_correlation(const matrix<W>& lagged, Index samples)
{
    // The first allows for heavy tails and changing powers, and the last for the skew of few rows.
    constexpr double inflation = 1.1, deviations = 6, margin = 10;
    const double size = lagged.rows(), mean = is_complex<W> ? size * size : size * (size + 1) / 2;
    return lagged.squaredNorm() * samples > inflation * mean + deviations * size + margin;
}

/// Each filter's autocorrelation at `lag`.
template <class W>
column<W> filter_overlaps(const matrix<W>& filters, Index lag)
{
    const Index length = filters.cols() - lag;
    return filters.leftCols(length)
        .conjugate()
        .cwiseProduct(filters.rightCols(length))
        .rowwise()
        .sum();
}

} // namespace

template <class W>
second_order<W> second_order<W>::turned(const matrix<W>& basis) const
{
    second_order result{ congruence(basis, covariance), congruence(basis, noise), {}, spacing };
    for (const matrix<W>& one : lagged)
        result.lagged.push_back(congruence(basis, one));
    return result;
}

template <class W>
matrix<W> second_order<W>::autocorrelations() const
{
    matrix<W> result(covariance.rows(), lagged.size());
    for (Index k = 0; k < result.cols(); ++k)
        result.col(k) = lagged[k].diagonal();
    return result;
}

template <class W>
matrix<double> second_order<W>::variance_inflation(const matrix<W>& others) const
{
    constexpr double least = 0.5; // the sum is cut short, and could even be negative
    return spacing *
           (1 + 2 * product<W>(others, autocorrelations().adjoint()).real().array()).max(least);
}

// Levinson's (1947) recursion.
template <class W>
matrix<W> second_order<W>::whitening_filters(Index order, double floor) const
{
    constexpr double most_predicted = 0.999; // of the power: at 1 the filter would be unstable
    const matrix<W> correlations = autocorrelations();
    order = std::min(order, correlations.cols());
    matrix<W> filters(correlations.rows(), order + 1);
    for (Index i = 0; i < filters.rows(); ++i) {
        const column<W> own = correlations.row(i);
        column<W> taps = column<W>::Unit(order + 1, 0);
        double error = std::real(covariance(i, i)) + floor;
        for (Index k = 1; k <= order; ++k) {
            const W reflection = -taps.head(k).cwiseProduct(own.head(k).reverse()).sum() / error;
            if (std::norm(reflection) > most_predicted)
                break;
            taps.head(k + 1) += reflection * taps.head(k + 1).reverse().conjugate().eval();
            error *= 1 - std::norm(reflection);
        }
        filters.row(i) = taps / std::sqrt(error);
    }
    return filters;
}

template <class W>
matrix<W> second_order<W>::filtered_covariance(const matrix<W>& filters) const
{
    matrix<W> sums = filter_overlaps(filters, 0).asDiagonal() * covariance;
    for (Index lag = 1; lag < filters.cols(); ++lag) {
        const column<W> overlaps = filter_overlaps(filters, lag);
        sums += overlaps.conjugate().asDiagonal() * lagged[lag - 1] +
                overlaps.asDiagonal() * lagged[lag - 1].adjoint();
    }
    return sums;
}

template <class W>
matrix<double> second_order<W>::filtered_powers(const matrix<W>& filters) const
{
    matrix<W> overlaps(filters.rows(), filters.cols());
    matrix<W> correlations(filters.cols(), filters.rows());
    for (Index lag = 0; lag < filters.cols(); ++lag) {
        overlaps.col(lag) = filter_overlaps(filters, lag).conjugate() * (lag > 0 ? 2 : 1);
        correlations.row(lag) = (lag > 0 ? lagged[lag - 1] : covariance).diagonal();
    }
    constexpr double float_rounding = 1e-6; // in the correlations
    return product(overlaps, correlations).real().cwiseMax(float_rounding);
}

template <class T>
void measure_lags(const matrix_view<T>& rows, const matrix_view<T>& excerpt, size_t threads,
                  second_order<wide<T>>& second)
{
    workspace<T> work(threads);
    constexpr Index most_tested = 1 << 16; // samples, which show a correlation of 0.02
    const matrix_view<T> tested = excerpt.leftCols(std::min(excerpt.cols(), most_tested));
    const auto mean_correlation = [&](Index lag) {
        return lagged_covariance<T>(tested, lag).diagonal().cwiseAbs().mean();
    };
    // Adjacent samples of oversampled rows are nearly alike, so there the lags spread out.
    constexpr double nearly_alike = 0.9; // a correlation
    while (second.spacing < widest_spacing && fewest_values * second.spacing < rows.cols() &&
           mean_correlation(2 * second.spacing) > nearly_alike)
        second.spacing *= 2;
    std::vector<Index> lags;
    for (Index k = 1; k <= lag_count; ++k)
        lags.push_back(k * second.spacing);

    for (const auto& lagged : lagged_covariances<T>(tested, lags, work))
        if (shows_correlation(lagged, tested.cols())) {
            second.lagged = lagged_covariances<T>(rows, lags, work);
            return;
        }
}

#define INSTANTIATE(T)                                                                             \
    template struct second_order<wide<T>>;                                                         \
    template void measure_lags<T>(const matrix_view<T>&, const matrix_view<T>&, size_t,            \
                                  second_order<wide<T>>&);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion::likelihood
