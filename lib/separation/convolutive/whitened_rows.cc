#include "separation/convolutive/whitened_rows.h"

#include "linalg/decompositions.h"
#include "separation/rows.h"

namespace gr::sparsefusion::convolutive {

whitened_rows::whitened_rows(const matrix_view<sample>& channels)
    : rows(channels.rows(), channels.cols())
{
    // An axis this far below the strongest (−70 dB) is lost in the covariance's rounding.
    constexpr double weakest_share = 1e-7;
    const matrix<wide_sample> moments = covariance_and_means<sample>(channels);
    const Index count = channels.rows();
    mean = moments.row(count).transpose();
    const auto [powers, axes] =
        hermitian_eigen<wide_sample>(moments.topRows(count) - mean.lazyProduct(mean.adjoint()));
    const double floor = weakest_share * moments.topRows(count).trace().real() + 1e-60;
    const column<double> amplitudes = powers.array().max(floor).sqrt();
    colouring = axes * amplitudes.asDiagonal();
    whitening = amplitudes.cwiseInverse().asDiagonal() * axes.adjoint();
    apply_matrix<sample>(whitening, channels, rows, -whitening.lazyProduct(mean));
}

} // namespace gr::sparsefusion::convolutive
