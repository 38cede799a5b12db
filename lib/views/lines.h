#pragma once

#include "views/prepared.h"

#include <optional>

// Spectral lines of a whole event. Frequencies are in cycles per sample.
namespace gr::sparsefusion::views {

/// The FFT of the values, padded with zeros to a power of two.
samples padded_transform(samples values);

/// The unscaled inverse.
samples inverse_transform(const samples& bins);

/// x(t + lag) · conj(x(t))
samples lag_product(const samples& values, size_t lag);

/// A line a · exp(2πi · frequency · t).
struct line {
    double frequency;
    std::complex<double> amplitude;
};

/// Tests each pair of neighbouring bins against the mean of the bins around it: a cell-averaging
/// CFAR detector (Finn and Johnson 1968).
class line_detector
{
public:
    /// A pair of bins over the mean of one. Noise passes the first in about one event of 10,000,
    /// wherever the line may be, and the second once in 1,000 tries at one frequency.
    static constexpr double searched_contrast = 32, expected_contrast = 12;

    /// Takes the mean out of the values first.
    explicit line_detector(samples values);

    /// The frequency of the strongest line in the range, among those with that contrast.
    std::optional<double> strongest(double lowest, double highest,
                                    double least_contrast = searched_contrast) const;

    /// Whether there is a line at a frequency that is known beforehand, which takes less.
    bool has_line_at(double frequency) const;

    /// A line to a small part of a bin, from the turn of its phase between the values' halves.
    line refined(double frequency) const;

private:
    double contrast(size_t bin) const;

    samples d_values;
    series d_powers;
    std::vector<double> d_totals; ///< of the powers below each bin
};

} // namespace gr::sparsefusion::views
