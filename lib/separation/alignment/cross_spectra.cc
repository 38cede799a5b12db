#include "separation/alignment/cross_spectra.h"

#include "separation/frames.h"
#include "separation/rows.h"

namespace gr::sparsefusion {

cross_spectra measure_cross_spectra(const matrix<std::complex<float>>& channels)
{
    constexpr int bins = cross_spectrum_bins;
    frame_transform transform(segment_length);
    const Eigen::Index count = channels.rows();
    const Eigen::Index segments = channels.cols() / (segment_length / 2) - 1;

    matrix<std::complex<float>> by_bin(bins * count, segments);
    for (Eigen::Index i = 0; i < count; ++i)
        for (Eigen::Index segment = 0; segment < segments; ++segment) {
            const auto& spectrum = transform(&channels(i, segment * segment_length / 2));
            for (int bin = 0; bin < bins; ++bin)
                by_bin(bin * count + i, segment) =
                    spectrum[(bin + segment_length - bins / 2) % segment_length];
        }

    cross_spectra spectra(bins);
    for (int bin = 0; bin < bins; ++bin)
        spectra[bin] = covariance<std::complex<float>>(by_bin.middleRows(bin * count, count));
    return spectra;
}

double band_frequency(int band, int bands)
{
    constexpr double bins = cross_spectrum_bins;
    const double bin = (band + 0.5) * bins / bands - 0.5;
    return 2 * M_PI * (bin - bins / 2) / segment_length;
}

cross_spectra advanced_bands(const cross_spectra& spectra, const column<double>& delays, int bands)
{
    const Eigen::Index count = delays.size();
    const int bins = spectra.size();
    cross_spectra result(bands, matrix<std::complex<double>>::Zero(count, count));
    const auto turn_at = [&](double frequency) -> column<std::complex<double>> {
        return (delays.array() * std::complex<double>(0, frequency)).exp();
    };
    column<std::complex<double>> turn = turn_at(band_frequency(0, bins));
    const column<std::complex<double>> per_bin = turn_at(2 * M_PI / segment_length);
    for (int bin = 0; bin < bins; ++bin) {
        result[bin * bands / bins] +=
            turn.asDiagonal() * spectra[bin] * turn.conjugate().asDiagonal();
        turn.array() *= per_bin.array();
    }
    return result;
}

} // namespace gr::sparsefusion
