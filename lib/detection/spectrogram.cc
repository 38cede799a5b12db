#include "detection/spectrogram.h"

#include "kernels/inner_products.h"

#include <Eigen/Core>
#include <volk/volk.h>

namespace gr::sparsefusion::events {
namespace {

/// Powers outside this range would overflow or underflow single precision on the way.
constexpr float largest_power = 1e24F, least_power = 1e-24F;

/// The frames that a thread takes at a time.
constexpr int64_t frames_per_piece = 8;

void zero_unusable(sample* values, int64_t count)
{
    const auto is_unusable = [](sample value) {
        const float power = value.real() * value.real() + value.imag() * value.imag();
        return !(power >= least_power && power <= largest_power);
    };
    std::replace_if(values, values + count, is_unusable, sample());
}

} // namespace

spectrogram::spectrogram(int channels, int bins, int64_t kept_frames, int64_t step)
    : d_bins(bins), d_kept_frames(kept_frames), d_step(step),
      d_ring_length(power_of_two_from(2 * step) * hop()), d_transform(bins),
      d_samples(channels * d_ring_length), d_spectra(channels * bins, kept_frames + 2 * step),
      d_offsets(channels)
{
    const series window = hann(bins);
    const double scale = 1 / std::sqrt(dot(window, window) * bins);
    d_inverse_scale = 1 / (scale * bins);
    for (int i = 0; i < bins; ++i) // alternating signs put the centre frequency in the middle
        d_window.insert(d_window.end(), 2, window[i] * scale * (i % 2 ? -1 : 1));
    restart();
}

void spectrogram::restart()
{
    d_received = d_frames = 0;
    d_seen_samples = d_seen_frames = {};
    d_spectra.clear();
    for (int channel = 0; channel < channels(); ++channel) {
        std::fill_n(hop_samples(channel, -1), hop(), sample());
        d_offsets[channel] = {};
    }
}

sample* spectrogram::hop_samples(int channel, int64_t index)
{
    return &d_samples[channel * d_ring_length + (index * hop() & (d_ring_length - 1))];
}

void spectrogram::append(const sample* const* input, size_t count)
{
    const span when{ d_received, d_received + static_cast<int64_t>(count) };
    for (int channel = 0; channel < channels(); ++channel)
        for_each_part(when, d_ring_length, [&](int64_t done, int64_t index, int64_t length) {
            std::copy_n(input[channel] + done, length, &d_samples[channel * d_ring_length + index]);
        });
    d_received = when.end;
}

void spectrogram::transform(bool to_the_end, const team& threads)
{
    const span hops{ d_frames, to_the_end ? (d_received - 1) / hop() + 2 : d_received / hop() };
    d_spectra.extend_to(hops.end);
    threads.for_each(channels(), [&](size_t channel) { clean(static_cast<int>(channel), hops); });
    threads.for_each((hops.length() - 1) / frames_per_piece + 1, [&](size_t piece) {
        const int64_t first = hops.begin + static_cast<int64_t>(piece) * frames_per_piece;
        transform_frames(hops.within({ first, first + frames_per_piece }));
    });
    d_frames = hops.end;
}

void spectrogram::publish(int64_t first_needed)
{
    const int64_t written = std::max(d_frames * hop(), d_received);
    d_seen_samples = { written + d_step * hop() - d_ring_length, d_received };
    d_seen_frames = { std::max({ d_seen_frames.begin, first_needed, d_frames - d_kept_frames }),
                      d_frames };
    d_spectra.forget_before(d_seen_frames.begin);
}

/// Exact zeros are an idle port, and stay zeros.
void spectrogram::clean(int channel, const span& hops)
{
    samples means;
    std::vector<Eigen::Map<Eigen::ArrayXcf>> live;
    for (int64_t index = hops.begin; index < hops.end; ++index) {
        sample* values = hop_samples(channel, index);
        const int64_t count = std::clamp<int64_t>(d_received - index * hop(), 0, hop());
        std::fill(values + count, values + hop(), sample());

        std::complex<double> energy, total;
        kernels::gram<sample>(&values, 1, hop(), &energy, &total);
        if (!(energy.real() <= largest_power && energy.real() >= least_power * hop())) {
            zero_unusable(values, count);
            kernels::gram<sample>(&values, 1, hop(), &energy, &total);
        }
        if (energy.real() > 0)
            live.emplace_back(values, count);
        if (energy.real() > 0 && count == hop())
            means.emplace_back(total / static_cast<double>(count));
    }
    const sample offset = d_offsets[channel].update(means);
    for (auto& values : live)
        values -= offset;
}

void spectrogram::transform_frames(const span& frames)
{
    buffer<sample> tapered(d_bins), bins(d_bins);
    for (int channel = 0; channel < channels(); ++channel)
        for (int64_t index = frames.begin; index < frames.end; ++index) {
            // Not VOLK's complex-by-real product, which may leave flush-to-zero on in the caller.
            for (const int half : { 0, 1 })
                volk_32f_x2_multiply_32f(
                    reinterpret_cast<float*>(&tapered[half * hop()]),
                    reinterpret_cast<const float*>(hop_samples(channel, index - 1 + half)),
                    &d_window[half * d_bins], d_bins);
            // The FFT jumps about in its output, which is slow where that is not in the cache.
            d_transform(tapered.data(), bins.data());
            std::copy(bins.begin(), bins.end(), d_spectra[index] + channel * d_bins);
        }
}

void spectrogram::read(int channel, const span& when, sample* output) const
{
    for_each_part(when, d_ring_length, [&](int64_t done, int64_t index, int64_t count) {
        std::copy_n(&d_samples[channel * d_ring_length + index], count, output + done);
    });
}

} // namespace gr::sparsefusion::events
