#include "scanner/leak_test.h"

#include "support/fourier.h"

#include <algorithm>
#include <cmath>

namespace gr::sparsefusion::scanning {
namespace {

/// Only a stream with this many times the power can be the original. It is 9 dB, which is less than
/// any useful separation.
constexpr double least_leak_ratio = 8;

/// A leak is an event of which stronger streams explain this share, noise aside.
constexpr double least_leaked_share = 0.5;

/// The chance that an unrelated Gaussian stream counts as explaining anything.
constexpr double false_coherence = 1e-6;

/// Per stream, the samples that one test looks at, and the most that are kept for it.
constexpr size_t tested_samples = 1 << 16, most_remembered = 1 << 22;

/// Frames resolve the event's band into about four bins, if 16 frames then fit in it.
size_t leak_frame_size(double bins_per_bandwidth, size_t length)
{
    size_t size = 4;
    while (size < 4 * bins_per_bandwidth && 32 * size <= std::min(length, tested_samples))
        size *= 2;
    return size;
}

} // namespace

void leak_test::remember(const listener& first, rows samples)
{
    // An event comes within a pause of its end, and a pause is at most an interval.
    d_reach = std::min<double>(d_interval * first.settings().sample_rate, most_remembered / 2.0);
    while (!d_pieces.empty() &&
           d_pieces.front().end() + 2 * d_reach + tested_samples < first.position())
        d_pieces.pop_front();
    d_pieces.push_back({ first.position(), std::move(samples) });
}

/// What is not kept, or is not finite, reads as zero.
void leak_test::copy(size_t stream, uint64_t first, std::vector<std::complex<float>>& frame) const
{
    std::fill(frame.begin(), frame.end(), 0);
    const uint64_t end = first + frame.size();
    auto next = std::partition_point(d_pieces.begin(), d_pieces.end(),
                                     [&](const piece& kept) { return kept.end() <= first; });
    for (; next != d_pieces.end() && next->first < end; ++next)
        for (uint64_t t = std::max(first, next->first); t < std::min(end, next->end()); ++t)
            if (const auto value = next->samples[stream][t - next->first];
                std::isfinite(std::norm(value)))
                frame[t - first] = value;
}

bool leak_test::is_leak(const scan_event& event) const
{
    const double rate = event.length / event.duration;
    const size_t length = std::min(event.length, d_reach);
    const size_t size = leak_frame_size(rate / event.bandwidth, length);
    const size_t frames = std::min(length, tested_samples) / size;
    if (frames == 0)
        return false;
    const long bins = std::clamp<long>(std::lround(event.bandwidth / rate * size) + 1, 1, size);
    const long lowest = std::lround(event.offset / rate * size - (bins - 1) / 2.0);
    const fourier_transform transform(size);
    const events::series window = events::hann(size);

    // A stream's cells in the event's band, scaled so that their powers sum to the band's.
    std::vector<std::complex<float>> frame(size), spectrum(size);
    const auto cells_of = [&](size_t stream) {
        const double scale = 1 / (size * std::sqrt(frames * 3.0 / 8));
        std::vector<std::complex<double>> cells;
        for (size_t index = 0; index < frames; ++index) {
            copy(stream, event.sample + event.length - length + index * length / frames, frame);
            for (size_t t = 0; t < size; ++t)
                frame[t] *= window[t];
            transform(frame.data(), spectrum.data());
            for (long bin = lowest; bin < lowest + bins; ++bin)
                cells.push_back(scale * std::complex<double>(spectrum[bin & (size - 1)]));
        }
        return cells;
    };

    const auto own = cells_of(event.source);
    // With the window, half of the cells are independent. Of n, P(coherence > c) = (1 − c)^(n − 1).
    const double least_coherence =
        1 - std::pow(false_coherence, 1 / std::max(own.size() / 2.0 - 1, 1.0));
    double power = 0, explained = 0;
    for (const auto& cell : own)
        power += std::norm(cell);
    for (size_t stream = 0; stream < d_pieces.front().samples.size(); ++stream) {
        if (stream == event.source)
            continue;
        const auto other = cells_of(stream);
        std::complex<double> cross = 0;
        double other_power = 0;
        for (size_t i = 0; i < own.size(); ++i) {
            cross += own[i] * std::conj(other[i]);
            other_power += std::norm(other[i]);
        }
        if (other_power > least_leak_ratio * power &&
            std::norm(cross) > least_coherence * power * other_power)
            explained += std::norm(cross) / other_power;
    }
    const double noise =
        std::pow(10, (event.level - event.snr) / 10) / event.bandwidth * bins * rate / size;
    return explained > 0 && explained >= least_leaked_share * (power - noise);
}

} // namespace gr::sparsefusion::scanning
