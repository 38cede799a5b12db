#include "separation/convolutive/source_image.h"

#include "linalg/decompositions.h"
#include "separation/convolutive/triangular_whitening.h"

namespace gr::sparsefusion::convolutive {

column<wide_sample> autocorrelation_sums(const column<sample>& signal, Index lags)
{
    const Eigen::Map<const matrix<sample>> row(signal.data(), 1, signal.size());
    return block_spectra(row, lags)
        .correlated(signal.data(), lags)
        .rightCols(lags + 1)
        .transpose()
        .cast<wide_sample>();
}

double correlation_time_of(const column<wide_sample>& autocorrelation)
{
    return 2 * autocorrelation.squaredNorm() / std::norm(autocorrelation[0]) - 1;
}

source_image::source_image(delay_stack& stack, const column<sample>& output, Index reach,
                           double error)
{
    // With its ends cut off, every copy lies within the stack's columns, and the sums are exact.
    const Index taps = 2 * reach + 1, rows = stack.channels(), count = stack.count();
    column<sample> inner = column<sample>::Zero(output.size());
    inner.segment(stack.first() + reach, count - 2 * reach) =
        output.segment(stack.first() + reach, count - 2 * reach);

    const column<wide_sample> own = autocorrelation_sums(inner, 2 * reach) / double(count);
    d_correlation_time = correlation_time_of(own);
    d_frequency = std::arg(own[1]) / (2 * M_PI);
    matrix<wide_sample> copies(taps, taps);
    for (Index a = 0; a < taps; ++a)
        for (Index b = 0; b < taps; ++b)
            copies(a, b) = b >= a ? own[b - a] : std::conj(own[a - b]);
    matrix<wide_sample> loaded = copies;
    loaded.diagonal() *= 1 + error;
    const matrix<wide_sample> whitening = triangular_whitening(loaded).inverse;

    const Index far = reach + stack.reach();
    const multichannel_filter sums = stack.correlated(inner, far);
    matrix<wide_sample> cross(stack.size_for(stack.reach()), taps);
    for (Index k = 0; k < cross.rows(); ++k)
        for (Index j = 0; j < taps; ++j)
            cross(k, j) = std::conj(sums(k % rows, far + stack.delay_of(k / rows) + reach - j)) /
                          float(count);
    const matrix<wide_sample> loadings = product<wide_sample>(cross, whitening.adjoint());
    const matrix<wide_sample> responses = product<wide_sample>(loadings.topRows(rows), whitening);
    d_loadings = loadings.cast<sample>();
    d_responses = responses.cast<sample>();
    d_power_by_delay = cross.topRows(rows).cwiseAbs2();
    d_dispersion = rows > 1 ? hermitian_eigen(congruence(responses, copies)).values[1] : 0;
}

column<sample> source_image::projection_of(const column<sample>& taps) const
{
    return row_times(taps, d_loadings, d_loadings.cols());
}

column<sample> source_image::gradient_of(const column<sample>& projection, Index size) const
{
    return conjugate_times(d_loadings, projection, size);
}

Index source_image::delay(const column<double>& weights) const
{
    Index strongest = 0;
    weights.transpose().lazyProduct(d_power_by_delay).maxCoeff(&strongest);
    return strongest - d_power_by_delay.cols() / 2;
}

} // namespace gr::sparsefusion::convolutive
