#include "separation/alignment/delay_search.h"

#include "linalg/decompositions.h"
#include "separation/alignment/delay_step.h"
#include "separation/alignment/interpolation.h"
#include "support/fourier.h"

namespace gr::sparsefusion {
namespace {

/// Flattening takes no band for weaker than this share of the mean (−10 dB), since it may be empty.
constexpr double flattening_floor = 0.1;
/// As a share of the power (−60 dB): it keeps channels with no noise invertible.
constexpr double search_loading = 1e-6;
/// In nats per sample. What a smaller step would gain is left to delay_fit's descent.
constexpr double least_search_gain = 0.01;

/// Evens out the spectrum, which sharpens the peaks, without raising empty bands all the way.
/// Returns the sum over all frequencies.
matrix<std::complex<double>> flatten(cross_spectra& spectra)
{
    double mean = 0;
    for (const auto& bin : spectra)
        mean += bin.trace().real() / spectra.size();
    matrix<std::complex<double>> total =
        matrix<std::complex<double>>::Zero(spectra[0].rows(), spectra[0].cols());
    for (auto& bin : spectra) {
        bin /= bin.trace().real() + flattening_floor * mean;
        total += bin;
    }
    return total;
}

void advance_channel(cross_spectra& spectra, matrix<std::complex<double>>& total,
                     Eigen::Index channel, double delay)
{
    total.row(channel).setZero();
    for (size_t bin = 0; bin < spectra.size(); ++bin) {
        const std::complex<double> turn =
            std::polar(1.0, band_frequency(bin, spectra.size()) * delay);
        spectra[bin].row(channel) *= turn;
        spectra[bin].col(channel) *= std::conj(turn);
        total.row(channel) += spectra[bin].row(channel);
    }
    total.col(channel) = total.row(channel).adjoint().eval();
}

/// The delay at which `channel` is best predicted by the other ones below `end`.
double best_delay(const cross_spectra& spectra, const matrix<std::complex<double>>& total,
                  Eigen::Index channel, Eigen::Index end)
{
    constexpr int bins = cross_spectrum_bins;
    constexpr int size = 2 * segment_length;
    constexpr int reach = 2 * longest_delay; // in half samples

    std::vector<Eigen::Index> others;
    for (Eigen::Index other = 0; other < end; ++other)
        if (other != channel)
            others.push_back(other);

    const fourier_transform transform(size);
    column<std::complex<float>> padded = column<std::complex<float>>::Zero(size), by_lag(size);
    matrix<std::complex<double>> correlations(others.size(), 2 * reach + 1);
    for (size_t k = 0; k < others.size(); ++k) {
        for (int bin = 0; bin < bins; ++bin)
            padded[(bin - bins / 2 + size) % size] = spectra[bin](others[k], channel);
        transform(padded.data(), by_lag.data());
        for (int lag = -reach; lag <= reach; ++lag)
            correlations(k, lag + reach) = by_lag[(lag + size) % size];
    }

    const matrix<std::complex<double>> whitener =
        hermitian_power<std::complex<double>>(total(others, others), -0.5, search_loading);
    Eigen::Index best = 0;
    product(whitener, correlations).colwise().squaredNorm().maxCoeff(&best);
    return (best - reach) / 2.0;
}

column<double> search_delays(cross_spectra spectra, int first_pass, int end_pass)
{
    matrix<std::complex<double>> total = flatten(spectra);
    const Eigen::Index count = total.rows();
    column<double> delays = column<double>::Zero(count);
    for (int pass = first_pass; pass < end_pass; ++pass)
        for (Eigen::Index turn = 1; turn < count + (pass > 0); ++turn) {
            const Eigen::Index channel = turn % count; // the first one moves last
            const double delay = best_delay(spectra, total, channel, pass == 0 ? channel : count);
            advance_channel(spectra, total, channel, delay);
            delays[channel] += delay;
        }
    return delays.array() - delays[0];
}

/// A small delay adds the channel's derivative to it. What the channels themselves explain of that
/// only changes the mixing, and is no part of the curvature.
delay_step log_det_step(const cross_spectra& bands)
{
    const Eigen::Index count = bands[0].rows();
    std::array<matrix<std::complex<double>>, 3> weighted; // by powers of the frequency
    weighted.fill(matrix<std::complex<double>>::Zero(count, count));
    for (size_t band = 0; band < bands.size(); ++band)
        for (size_t power = 0; power < weighted.size(); ++power)
            weighted[power] += bands[band] * std::pow(band_frequency(band, bands.size()), power);
    weighted[0].diagonal() *= 1 + search_loading;

    const matrix<std::complex<double>> precision = inverse(weighted[0]);
    const matrix<std::complex<double>> regression = product(weighted[1], precision);
    const matrix<std::complex<double>> unexplained = weighted[2] - product(regression, weighted[1]);
    const matrix<double> curvature = unexplained.cwiseProduct(precision.transpose()).real();
    return gauss_newton_step(curvature, -regression.diagonal().imag());
}

} // namespace

column<double> search_from_scratch(const cross_spectra& spectra)
{
    return search_delays(spectra, 0, 3);
}

column<double> search_for_strays(const cross_spectra& spectra)
{
    return search_delays(spectra, 1, 2);
}

column<double> search_nearby(const cross_spectra& spectra)
{
    column<double> delays = column<double>::Zero(spectra[0].rows());
    constexpr int most_steps = 20; // of half a sample at most
    for (int iteration = 0; iteration < most_steps; ++iteration) {
        const delay_step step = log_det_step(advanced_bands(spectra, delays, spectra.size()));
        if (!(step.promise > least_search_gain))
            break;
        delays += step.change;
    }
    return delays;
}

} // namespace gr::sparsefusion
