#include "separation/convolutive/stray_power.h"

#include "separation/frames.h"

namespace gr::sparsefusion::convolutive {
namespace {

/// Eight times the usual longest echo, so that a source's paths are one vector across each bin.
constexpr Index stray_bins = 256;

/// Removes from each column of `vectors` what lies along the same column of each of `bases`.
void project_off(const std::vector<matrix<sample>>& bases, matrix<sample>& vectors)
{
    for (const matrix<sample>& basis : bases) {
        const column<sample> along = basis.conjugate().cwiseProduct(vectors).colwise().sum();
        vectors -= basis * along.asDiagonal();
    }
}

/// A column for each bin, which is zero beyond the source's band.
matrix<sample> response_in_band(const known_source& source, double error)
{
    matrix<sample> response = binned_response(source.paths, stray_bins).cast<sample>();
    const Index size = source.spectrum.size();
    const double edge = error * source.spectrum.mean();
    for (Index bin = 0; bin < stray_bins; ++bin)
        if (source.spectrum[std::lround(double(bin * size) / stray_bins) % size] < edge)
            response.col(bin).setZero();
    return response;
}

} // namespace

double stray_power(const matrix_view<sample>& channels, const std::vector<known_source>& sources,
                   double error)
{
    std::vector<matrix<sample>> bases; // orthonormal in each bin, by Gram and Schmidt
    for (const known_source& source : sources) {
        matrix<sample> response = response_in_band(source, error);
        project_off(bases, response);
        for (auto bin : response.colwise())
            bin.normalize();
        bases.push_back(std::move(response));
    }
    frame_transform transform(stray_bins, power_keeping_gain(stray_bins));
    matrix<sample> spectra(channels.rows(), stray_bins);
    const Index frames = channels.cols() / stray_bins;
    double sum = 0;
    for (Index frame = 0; frame < frames; ++frame) {
        for (Index i = 0; i < channels.rows(); ++i)
            spectra.row(i) = transform(channels.row(i).data() + frame * stray_bins);
        project_off(bases, spectra);
        sum += spectra.squaredNorm();
    }
    return sum / double(frames * stray_bins);
}

} // namespace gr::sparsefusion::convolutive
