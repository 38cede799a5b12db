#include "detection/tuner.h"

#include <volk/volk_alloc.hh>

#include <cmath>

namespace gr::sparsefusion::events {
namespace {

/// The tuner's bins per bin of the history.
constexpr int fineness = 4;

/// The filter's slope, in bins of the history. Its response in time then fits in the eighth of a
/// block that is dropped at either end.
constexpr double slope_width = 4;

constexpr int shortest_inverse = 128;

} // namespace

tuner::tuner(int bins) : d_size(fineness * bins), d_forward(d_size)
{
    for (int factor = 1; d_size / factor >= shortest_inverse; factor *= 2)
        d_inverses.try_emplace(factor, d_size / factor, fourier_transform::backward);
}

double tuner::tunable(double centre) { return std::round(centre * fineness) / fineness; }

int tuner::decimation(const channel& wanted) const
{
    const double needed = std::max<double>(4 * wanted.half_width * fineness, shortest_inverse);
    int factor = 1;
    while (d_size >= 2 * factor * needed)
        factor *= 2;
    return factor;
}

double tuner::noise_width(const channel& wanted) const
{
    return std::min<double>(2 * wanted.half_width + 0.75 * slope_width, 1.0 * d_size / fineness);
}

channel tuner::with_noise_width(double centre, double width)
{
    return { centre, (width - 0.75 * slope_width) / 2 };
}

/// The filter's gains from the lowest frequency to the highest, with the FFTs' scale undone.
series tuner::passband(const channel& wanted, int size) const
{
    series gains(size);
    for (int i = 0; i < size; ++i) {
        const double beyond = std::abs(i - size / 2.0) / fineness - wanted.half_width;
        if (beyond < slope_width)
            gains[i] =
                (beyond > 0 ? 0.5 + 0.5 * std::cos(M_PI * beyond / slope_width) : 1) / d_size;
    }
    return gains;
}

samples tuner::extract(const history& past, const span& when, const channel& wanted, size_t most,
                       sample offset) const
{
    const int factor = decimation(wanted), size = d_size / factor;
    const int shift = static_cast<int>(std::lround(wanted.centre * fineness));
    const series gains = passband(wanted, size);
    const fourier_transform& inverse = d_inverses.at(factor);
    volk::vector<sample> block(d_size), spectrum(d_size), narrow(size);

    samples result(std::min<size_t>((when.length() + factor - 1) / factor, most));
    const size_t kept = size / 4 * 3;
    sample phase = 1;
    for (size_t done = 0; done < result.size(); done += kept) {
        const int64_t first = when.begin + static_cast<int64_t>(done) * factor - d_size / 8;
        past.read({ first, first + d_size }, block.data());
        d_forward(block.data(), spectrum.data());
        spectrum[0] -= offset * static_cast<float>(d_size);
        for (int i = 0; i < size; ++i)
            narrow[i ^ (size / 2)] = spectrum[(shift + i - size / 2) & (d_size - 1)] * gains[i];
        inverse(narrow.data(), block.data());

        const sample* valid = &block[size / 8];
        std::transform(valid, valid + std::min(kept, result.size() - done), &result[done],
                       [phase](sample value) { return value * phase; });
        // Each block starts 3/4 of a block later: a quarter turn for each bin of the shift.
        for (int turn = 0; turn < (shift & 3); ++turn)
            phase *= sample(0, 1);
    }
    return result;
}

} // namespace gr::sparsefusion::events
