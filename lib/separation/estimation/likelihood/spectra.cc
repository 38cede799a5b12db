#include "separation/estimation/likelihood/spectra.h"

#include "linalg/decompositions.h"
#include "separation/statistics/matrices.h"

namespace gr::sparsefusion::likelihood {
namespace {

using Eigen::Index;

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

// Levinson's recursion.
template <class W>
matrix<W> second_order<W>::whitening_filters(Index order, double floor) const
{
    const matrix<W> correlations = autocorrelations();
    order = std::min(order, correlations.cols());
    matrix<W> filters(correlations.rows(), order + 1);
    for (Index i = 0; i < filters.rows(); ++i) {
        const column<W> own = correlations.row(i);
        column<W> taps = column<W>::Unit(order + 1, 0);
        double error = std::real(covariance(i, i)) + floor;
        for (Index k = 1; k <= order; ++k) {
            const W reflection = -taps.head(k).cwiseProduct(own.head(k).reverse()).sum() / error;
            if (std::norm(reflection) > 0.999)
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
    return product(overlaps, correlations).real().cwiseMax(1e-6);
}

template <class T>
void measure_lags(const matrix_view<T>& rows, const matrix_view<T>& excerpt, size_t threads,
                  second_order<wide<T>>& second)
{
    workspace<T> work(threads);
    const matrix_view<T> probe = excerpt.leftCols(std::min<Index>(excerpt.cols(), 1 << 16));
    const auto mean_correlation = [&](Index lag) {
        return lagged_covariance<T>(probe, lag).diagonal().cwiseAbs().mean();
    };
    // Adjacent samples of oversampled rows are nearly alike, so there the lags spread out.
    constexpr double nearly_alike = 0.9; // a correlation
    while (second.spacing < 16 && 256 * second.spacing < rows.cols() &&
           mean_correlation(2 * second.spacing) > nearly_alike)
        second.spacing *= 2;
    std::vector<Index> lags;
    for (Index k = 1; k <= 8; ++k)
        lags.push_back(k * second.spacing);

    // For white rows, the statistic below has this mean, and a deviation of about the size.
    const double size = rows.rows(), chance = is_complex<T> ? size * size : size * (size + 1) / 2;
    for (const auto& lagged : lagged_covariances<T>(probe, lags, work))
        if (lagged.squaredNorm() * probe.cols() > 1.1 * chance + 6 * size + 10) {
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
