#include "detection/spectrum.h"

#include <volk/volk.h>

namespace gr::sparsefusion::events {
namespace {

/// The shares of the power left out on either side: of the occupied band, and of the four widths.
constexpr std::array tails{ 0.005, 0.0125, 0.025, 0.05, 0.1 };

/// For each tail, how many bins from one end hold it.
template <class Values>
std::array<double, tails.size()> tail_depths(const Values& values, int64_t grain, double total)
{
    std::array<double, tails.size()> depths{};
    size_t found = 0;
    double sum = 0;
    for (Eigen::Index bin = 0; bin < values.size() && found < tails.size(); ++bin) {
        for (; found < tails.size() && sum + values[bin] > tails[found] * total; ++found)
            depths[found] = grain * (bin + (tails[found] * total - sum) / values[bin]);
        sum += values[bin];
    }
    return depths;
}

/// A frame's powers, from the lowest frequency to the highest.
row_array frame_powers(const fourier_transform& transform, const samples& frame)
{
    samples bins(frame.size());
    transform(frame.data(), bins.data());
    const size_t half = bins.size() / 2;
    row_array result(bins.size());
    volk_32fc_magnitude_squared_32f(result.data(), &bins[half], half);
    volk_32fc_magnitude_squared_32f(result.data() + half, bins.data(), half);
    return result;
}

/// A burst that fits in a frame is its own window. Its spectrum is no finer than its length allows.
spectrum burst_spectrum(const sample* values, int64_t count, const passband& filter)
{
    constexpr int64_t coarsest_grain = 8; // bins: half of it is the error that it adds to a centre
    const int64_t bins = filter.bins.length();
    const bool is_wide = filter.decimation == 1;
    const int64_t size =
        std::max<int64_t>({ power_of_two_from(count), 16, is_wide ? bins / coarsest_grain : 0 });
    samples frame(size);
    std::copy_n(values, count, frame.begin());
    spectrum coarse{ filter.bins.shifted(-bins / size / 2),
                     frame_powers(fourier_transform(static_cast<int>(size)), frame), bins / size };
    coarse.values /= static_cast<float>(count * bins);
    if (!is_wide)
        return { filter.bins, coarse.in(filter.bins, bins) };
    return coarse;
}

/// Welch's estimate. Frames start before the values and end after them, so that all count alike.
row_array welch_powers(const sample* values, int64_t count, int64_t bins)
{
    const fourier_transform transform(static_cast<int>(bins));
    const row_array window = (row_array::LinSpaced(bins, 0, bins - 1) * (M_PI / bins)).sin();
    samples frame(bins);
    row_array total = row_array::Zero(bins);
    for (int64_t first = -bins / 2; first < count; first += bins / 2) {
        const span part = span{ 0, count }.shifted(-first).within({ 0, bins });
        std::fill(frame.begin(), frame.end(), sample());
        for (int64_t i = part.begin; i < part.end; ++i)
            frame[i] = values[first + i] * window[i];
        total += frame_powers(transform, frame);
    }
    return total / static_cast<float>(count * bins);
}

} // namespace

spectrum spectrum::fine() const
{
    spectrum result{ bins, row_array(bins.length()) };
    Eigen::ArrayXXf::Map(result.values.data(), grain, values.size()).rowwise() = values;
    return result;
}

row_array spectrum::in(const span& wanted, int64_t size) const
{
    row_array result = row_array::Zero(wanted.length());
    add_to(result, wanted, 1, size);
    return result;
}

void spectrum::add_to(row_array& sums, const span& their_bins, float factor, int64_t size) const
{
    if (grain > 1)
        return fine().add_to(sums, their_bins, factor, size);
    for_each_overlap(their_bins, bins, size, [&](int64_t there, int64_t here, int64_t count) {
        sums.segment(there, count) += factor * values.segment(here, count);
    });
}

void spectrum::add(const spectrum& other, float factor, int64_t size)
{
    if (bins.length() == 0) {
        *this = { other.bins, other.values * factor, other.grain };
        return;
    }
    span both = bins.joined(other.bins.beside(bins, size));
    both.end = std::min(both.end, both.begin + size);
    *this = { both, in(both, size) + factor * other.in(both, size) };
    recentre(size);
}

void spectrum::recentre(int64_t size)
{
    // The length of the mean direction. A flat signal that fills 85% of the band has 0.17.
    constexpr double least_concentration = 0.15;
    constexpr Eigen::Index parts = 16;
    if (4 * bins.length() < 3 * size)
        return;
    if (grain > 1) { // the same on a smaller circle, with a bin for each value
        const int64_t rest = bins.begin & (grain - 1), first = (bins.begin - rest) / grain;
        spectrum small{ { first, first + values.size() }, std::move(values) };
        small.recentre(size / grain);
        *this = { bins.shifted((small.bins.begin - first) * grain), std::move(small.values),
                  grain };
        return;
    }
    const span circle{ 0, size };
    const row_array coarse = pooled(in(circle, size), size / parts);
    std::complex<double> direction;
    for (Eigen::Index i = 0; i < parts; ++i)
        direction += static_cast<double>(coarse[i]) *
                     std::polar(1.0, 2 * M_PI * (i + 0.5 - parts / 2.0) / parts);
    const bool has_centre = std::abs(direction) > least_concentration * coarse.sum();
    const span centred =
        circle.shifted(has_centre ? std::lround(std::arg(direction) / (2 * M_PI) * size) : 0);
    *this = { centred, in(centred, size) };
}

void spectrum::trim(float least)
{
    span kept{ 0, values.size() };
    while (kept.length() > 1 && values[kept.begin] <= least)
        ++kept.begin;
    while (kept.length() > 1 && values[kept.end - 1] <= least)
        --kept.end;
    *this = { kept.shifted(bins.begin), values.segment(kept.begin, kept.length()) };
}

occupancy::occupancy(const spectrum& signal)
{
    const double total = std::max(signal.values.sum(), 0.0F);
    const auto below = tail_depths(signal.values, signal.grain, total);
    const auto above = tail_depths(signal.values.reverse(), signal.grain, total);
    const auto length = static_cast<double>(signal.bins.length());
    for (size_t tail = 1; tail < tails.size(); ++tail)
        width += (length - below[tail] - above[tail]) / (tails.size() - 1);
    width = std::max(width, 2.0); // a carrier's, through the window

    centre = signal.bins.middle() + (below.back() - above.back()) / 2;
    core = span{ std::lround(centre - width / 2), std::lround(centre + width / 2) + 1 }.widened(1);
    occupied = span{ signal.bins.begin + static_cast<int64_t>(below[0]),
                     signal.bins.end - static_cast<int64_t>(above[0]) }
                   .joined(core.widened(-1));

    d_quantiles.front() = signal.bins.begin;
    d_quantiles.back() = signal.bins.end;
    for (size_t tail = 0; tail < tails.size(); ++tail) {
        d_quantiles[1 + tail] = signal.bins.begin + below[tail];
        d_quantiles[d_quantiles.size() - 2 - tail] = signal.bins.end - above[tail];
    }
}

double occupancy::share_in(const span& bins, int64_t size) const
{
    const span near = bins.beside(core, size);
    const auto share_below = [&](size_t point) {
        const size_t from_end = std::min(point, d_quantiles.size() - 1 - point);
        const double tail = from_end > 0 ? tails[from_end - 1] : 0;
        return point == from_end ? tail : 1 - tail;
    };
    double share = 0;
    for (size_t point = 0; point + 1 < d_quantiles.size(); ++point) {
        const double low = d_quantiles[point], high = d_quantiles[point + 1];
        const double common = std::min<double>(high, near.end) - std::max<double>(low, near.begin);
        if (common > 0)
            share += (share_below(point + 1) - share_below(point)) * common / (high - low);
    }
    return bins.length() >= size ? 1 : share;
}

spectrum spectrum_of(const sample* values, int64_t count, const passband& filter)
{
    const int64_t bins = filter.bins.length();
    return count <= bins ? burst_spectrum(values, count, filter)
                         : spectrum{ filter.bins, welch_powers(values, count, bins) };
}

} // namespace gr::sparsefusion::events
