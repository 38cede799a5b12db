#include "views/lines.h"

#include "support/fourier.h"

#include <Eigen/Core>
#include <volk/volk.h>

#include <cmath>

namespace gr::sparsefusion::views {
namespace {

/// On either side, the bins that the line itself may fill, and those that its floor comes from.
constexpr size_t guard_bins = 3, floor_bins = 32;

/// Of the mean bin. Further down, the faintest flaw of a filter would stand out.
constexpr double deepest_floor = 0.03;

std::complex<double> turned_sum(const sample* values, size_t count, double frequency, size_t first)
{
    // One row of phasors serves every block, turned on by the block's start.
    constexpr size_t block = 128;
    sample phasors[block], part;
    std::complex<double> phasor = 1, total;
    const auto step = std::polar(1.0, -2 * M_PI * frequency);
    for (sample& each : phasors) {
        each = sample(phasor);
        phasor *= step;
    }
    auto start = std::polar(1.0, -2 * M_PI * frequency * first);
    for (size_t i = 0; i < count; i += block, start *= phasor) {
        volk_32fc_x2_dot_prod_32fc(&part, values + first + i, phasors, std::min(block, count - i));
        total += start * std::complex<double>(part);
    }
    return total;
}

} // namespace

samples padded_transform(samples values)
{
    const size_t size = transform_size(values.size());
    values.resize(size);
    samples bins(size);
    const fourier_transform forward(size);
    forward(values.data(), bins.data());
    return bins;
}

samples inverse_transform(const samples& bins)
{
    samples values(bins.size());
    fourier_transform(bins.size(), fourier_transform::backward)(bins.data(), values.data());
    return values;
}

samples lag_product(const samples& values, size_t lag)
{
    samples product(values.size() - std::min(lag, values.size()));
    if (!product.empty())
        volk_32fc_x2_multiply_conjugate_32fc(product.data(), &values[lag], values.data(),
                                             product.size());
    return product;
}

line_detector::line_detector(samples values) : d_values(std::move(values))
{
    auto all = Eigen::ArrayXcf::Map(d_values.data(), d_values.size());
    all -= all.mean();
    d_powers = events::powers(padded_transform(d_values));
    d_totals.resize(d_powers.size() / 2 + floor_bins + guard_bins + 3);
    for (size_t bin = 1; bin < d_totals.size(); ++bin)
        d_totals[bin] = d_totals[bin - 1] + d_powers[(bin - 1) & (d_powers.size() - 1)];
}

/// Of `bin` and the next. The higher side makes the floor, so that a slope is no line.
double line_detector::contrast(size_t bin) const
{
    const size_t after = bin + 2 + guard_bins, before = bin - std::min(bin, guard_bins);
    const size_t lower_bins = std::min(before, floor_bins);
    const double upper = (d_totals[after + floor_bins] - d_totals[after]) / floor_bins;
    const double lower =
        (d_totals[before] - d_totals[before - lower_bins]) / std::max<size_t>(lower_bins, 1);
    return (d_powers[bin] + d_powers[bin + 1]) /
           std::max({ upper, lower, deepest_floor * d_totals.back() / d_totals.size(), 1e-30 });
}

std::optional<double> line_detector::strongest(double lowest, double highest,
                                               double least_contrast) const
{
    const size_t size = d_powers.size();
    std::optional<double> found;
    float most = 0;
    for (auto bin = static_cast<size_t>(lowest * size); bin < std::min(highest, 0.5) * size; ++bin)
        if (const float pair = d_powers[bin] + d_powers[bin + 1];
            pair > most && contrast(bin) > least_contrast) {
            most = pair;
            found = (bin + d_powers[bin + 1] / pair) / size;
        }
    return found;
}

bool line_detector::has_line_at(double frequency) const
{
    return contrast(frequency * d_powers.size()) > expected_contrast;
}

line line_detector::refined(double frequency) const
{
    const size_t half = d_values.size() / 2;
    const auto early = turned_sum(d_values.data(), half, frequency, 0);
    const auto late = turned_sum(d_values.data(), half, frequency, half);
    frequency += std::arg(late * std::conj(early)) / (2 * M_PI * half);
    return { frequency, turned_sum(d_values.data(), 2 * half, frequency, 0) / (2.0 * half) };
}

} // namespace gr::sparsefusion::views
