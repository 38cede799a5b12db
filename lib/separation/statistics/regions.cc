#include "separation/statistics/regions.h"

#include "separation/frames.h"

#include <complex>

namespace gr::sparsefusion {
namespace {

/// A region's 16 points are enough to show a second source, and few enough for one to fill.
constexpr Eigen::Index region_frames = 4, region_bins = 4;

/// Between these, a recording has about as many frames as a frame has bins.
constexpr Eigen::Index fewest_region_bins = 8, most_region_bins = 256;

/// One region is chosen in each cell of a grid with at most this many a side.
constexpr Eigen::Index most_cells = 16;

/// Of the mean power (−30 dB). Near silence proves nothing, however pure it looks.
constexpr double silent_region = 1e-3;

/// A region counts by this power of its purity, so an even mixture of two sources counts a 16th.
constexpr int purity_power = 4;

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
    Index bins = most_region_bins;
    while (bins > fewest_region_bins && bins * bins > 4 * rows.cols())
        bins /= 2;

    const Index stretches = rows.cols() / (bins * region_frames);
    const Index bands = (is_complex<T> ? bins : bins / 2) / region_bins;
    const Index cell_rows = std::min(stretches, most_cells),
                cell_columns = std::min(bands, most_cells);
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
            const double power = region.trace().real() + silent_region;
            const double purity = region.squaredNorm() / (power * power);
            const Index cell =
                stretch * cell_rows / stretches * cell_columns + band * cell_columns / bands;
            if (purity <= merits[cell])
                continue;
            merits[cell] = purity;
            const double scale = level * std::pow(purity, purity_power) / power;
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
