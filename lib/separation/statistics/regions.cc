#include "separation/statistics/regions.h"

#include "separation/frames.h"

#include <complex>

namespace gr::sparsefusion {
namespace {

constexpr Eigen::Index region_frames = 4, region_bins = 4;

/// The spectra of a few frames from the start of `rows`, a row per channel. A bin's values in
/// successive frames are adjacent, so a region is a run.
template <class T>
matrix<std::complex<float>> region_spectra(const matrix_view<T>& rows, Eigen::Index bins,
                                           frame_transform& transform)
{
    matrix<std::complex<float>> spectra(rows.rows(), bins * region_frames);
    for (Eigen::Index i = 0; i < rows.rows(); ++i)
        for (Eigen::Index frame = 0; frame < region_frames; ++frame)
            matrix<std::complex<float>>::Map(&spectra(i, 0), bins, region_frames).col(frame) =
                transform(rows.row(i).data() + frame * bins);
    return spectra;
}

} // namespace

template <class T>
matrix_set<T> region_covariances(const matrix_view<T>& rows)
{
    using Eigen::Index;
    const Index size = rows.rows();
    Index bins = 256;
    while (bins > 8 && bins * bins > 4 * rows.cols())
        bins /= 2;

    // One region is chosen in each cell of a coarse grid.
    const Index stretches = rows.cols() / (bins * region_frames);
    const Index bands = (is_complex<T> ? bins : bins / 2) / region_bins;
    const Index cell_rows = std::min<Index>(stretches, 16);
    const Index cell_columns = std::min<Index>(bands, 16);
    matrix_set<T> chosen(cell_rows * cell_columns, matrix<wide<T>>::Zero(size, size));
    std::vector<double> merits(chosen.size());

    const double level = std::real(covariance<T>(rows).trace()) / size;
    frame_transform transform(bins, 1 / std::sqrt(level * bins));
    for (Index stretch = 0; stretch < stretches && level > 0; ++stretch) {
        const auto spectra = region_spectra<T>(
            rows.middleCols(stretch * bins * region_frames, bins * region_frames), bins, transform);
        for (Index band = 0; band < bands; ++band) {
            constexpr Index points = region_bins * region_frames;
            const auto region =
                covariance<std::complex<float>>(spectra.middleCols(band * points, points));
            // Near silence proves nothing, however pure it looks.
            const double power = region.trace().real() + 1e-3;
            const double purity = region.squaredNorm() / (power * power);
            const Index cell =
                stretch * cell_rows / stretches * cell_columns + band * cell_columns / bands;
            if (purity <= merits[cell])
                continue;
            merits[cell] = purity;
            const double scale = level * std::pow(purity, 4) / power;
            if constexpr (is_complex<T>)
                chosen[cell] = scale * region;
            else
                chosen[cell] = scale * region.real();
        }
    }
    return chosen;
}

#define INSTANTIATE(T) template matrix_set<T> region_covariances<T>(const matrix_view<T>&);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
