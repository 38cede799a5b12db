#include "separation/regions.h"

#include <gnuradio/fft/window.h>

namespace gr::sparsefusion {
namespace {

constexpr Eigen::Index region_frames = 4, region_bins = 4;

} // namespace

template <class T>
void region_finder::transform(const matrix_view<T>& rows, Eigen::Index start, real_of<T> gain)
{
    const Eigen::Index bins = d_taper.size();
    d_spectra.resize(rows.rows(), bins * region_frames);
    for (Eigen::Index i = 0; i < rows.rows(); ++i)
        for (Eigen::Index frame = 0; frame < region_frames; ++frame) {
            const T* samples = rows.row(i).data() + start + frame * bins;
            std::transform(
                samples, samples + bins, d_taper.begin(), d_fft->get_inbuf(),
                [gain](T sample, float taper) { return gr_complex(sample * gain) * taper; });
            d_fft->execute();
            const gr_complex* spectrum = d_fft->get_outbuf();
            for (Eigen::Index bin = 0; bin < bins; ++bin)
                d_spectra(i, bin * region_frames + frame) = spectrum[bin];
        }
}

template <class T>
matrix_set<T> region_finder::covariances(const matrix_view<T>& rows)
{
    using Eigen::Index;
    const Index size = rows.rows();
    Index bins = 256;
    while (bins > 8 && bins * bins > 4 * rows.cols())
        bins /= 2;
    if (Index(d_taper.size()) != bins) {
        d_fft = std::make_unique<fft::fft_complex_fwd>(bins);
        d_taper = fft::window::hann(bins);
    }

    // One region is chosen in each cell of a coarse grid.
    const Index stretches = rows.cols() / (bins * region_frames);
    const Index bands = (is_complex<T> ? bins : bins / 2) / region_bins;
    const Index cell_rows = std::min<Index>(stretches, 16);
    const Index cell_columns = std::min<Index>(bands, 16);
    matrix_set<T> chosen(cell_rows * cell_columns, matrix<wide<T>>::Zero(size, size));
    pooled_vector<double> merits(chosen.size());

    const double level = std::real(covariance<T>(rows).trace()) / size;
    for (Index stretch = 0; stretch < stretches && level > 0; ++stretch) {
        transform<T>(rows, stretch * bins * region_frames, 1 / std::sqrt(level * bins));
        for (Index band = 0; band < bands; ++band) {
            constexpr Index points = region_bins * region_frames;
            const auto region = covariance<gr_complex>(d_spectra.middleCols(band * points, points));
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

#define INSTANTIATE(T) template matrix_set<T> region_finder::covariances<T>(const matrix_view<T>&);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
