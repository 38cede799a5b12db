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

whitened_rows whitened_rows::live() &&
{
    // A row that whitening leaves under this power (−40 dB) holds only rounding.
    constexpr double empty_row = 1e-4;
    // A channel is deaf if it is an axis to itself, but for this share of its power, and lies so
    // many times (9 dB) under the next axis.
    constexpr double most_shared = 0.05, deaf_margin = 8;
    const column<double> axes = powers(), channels = colouring.rowwise().squaredNorm();
    const auto is_deaf = [&](Index axis) {
        Index channel = 0;
        return colouring.col(axis).cwiseAbs2().maxCoeff(&channel) >
                   (1 - most_shared) * channels[channel] &&
               deaf_margin * axes[axis] < axes[axis - 1];
    };
    Index count = rows.rows();
    while (count > 1 &&
           (is_deaf(count - 1) || rows.row(count - 1).squaredNorm() < empty_row * rows.cols()))
        --count;
    rows.conservativeResize(count, Eigen::NoChange);
    whitening.conservativeResize(count, Eigen::NoChange);
    colouring.conservativeResize(Eigen::NoChange, count);
    return std::move(*this);
}

} // namespace gr::sparsefusion::convolutive
