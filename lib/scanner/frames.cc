#include "scanner/frames.h"

#include "kernels/gather.h"
#include "support/names.h"

#include <gnuradio/sparsefusion/replayer.h>

#include <volk/volk.h>

#include <cstring>

namespace gr::sparsefusion {
namespace {

constexpr float half_range_8 = 128, half_range_16 = 32768;

/// Turns offset binary into two's complement, and back.
void flip_top_bits(const void* from, void* to, size_t bytes)
{
    const auto* in = static_cast<const unsigned char*>(from);
    auto* out = static_cast<unsigned char*>(to);
    size_t done = 0;
    for (uint64_t word; done + sizeof word <= bytes; done += sizeof word) {
        std::memcpy(&word, in + done, sizeof word);
        word ^= 0x8080'8080'8080'8080;
        std::memcpy(out + done, &word, sizeof word);
    }
    for (; done < bytes; ++done)
        out[done] = in[done] ^ 0x80;
}

} // namespace

sample_format sample_format_named(const std::string& name)
{
    return parse_name<sample_format, 4>("format", name, { "cf32", "cs16", "cs8", "cu8" });
}

void encode_samples(const std::complex<float>* samples, size_t count, sample_format format,
                    void* stored)
{
    constexpr size_t piece = 1 << 20; // VOLK counts in 32 bits
    for (size_t done = 0; done < count; done += piece) {
        const auto* from = reinterpret_cast<const float*>(samples + done);
        void* to = static_cast<char*>(stored) + done * bytes_per_sample(format);
        const size_t numbers = 2 * std::min(piece, count - done);
        if (format == sample_format::cf32)
            std::memcpy(to, from, numbers * sizeof(float));
        else if (format == sample_format::cs16)
            volk_32f_s32f_convert_16i(static_cast<int16_t*>(to), from, half_range_16, numbers);
        else
            volk_32f_s32f_convert_8i(static_cast<int8_t*>(to), from, half_range_8, numbers);
        if (format == sample_format::cu8)
            flip_top_bits(to, to, numbers);
    }
}

namespace scanning {

frame_reader::frame_reader(size_t channels)
    : d_capacity((1 << 14) / channels / 16 * 16), d_converted(channels * d_capacity),
      d_storage(channels * d_capacity), d_rows(channels)
{
    for (size_t channel = 0; channel < channels; ++channel)
        d_rows[channel] = &d_storage[channel * d_capacity];
}

const std::complex<float>* const* frame_reader::read(const void* frames, sample_format format,
                                                     size_t count)
{
    const size_t channels = d_rows.size(), numbers = 2 * channels * count;
    auto* converted = reinterpret_cast<float*>(d_converted.data());
    std::array<std::complex<float>, 64> zeros{};
    std::array<float, 64> gains;
    gains.fill(1);
    if (format == sample_format::cu8) {
        flip_top_bits(frames, d_storage.data(), numbers);
        frames = d_storage.data();
        zeros.fill({ -0.5F / half_range_8, -0.5F / half_range_8 });
    }
    if (format == sample_format::cs16)
        volk_16i_s32f_convert_32f(converted, static_cast<const int16_t*>(frames), half_range_16,
                                  numbers);
    else if (format != sample_format::cf32)
        volk_8i_s32f_convert_32f(converted, static_cast<const int8_t*>(frames), half_range_8,
                                 numbers);
    const auto* values = format == sample_format::cf32
                             ? static_cast<const std::complex<float>*>(frames)
                             : d_converted.data();
    kernels::gather(values, 1, channels, zeros.data(), gains.data(), d_rows.data(), channels,
                    count);
    return d_rows.data();
}

} // namespace scanning
} // namespace gr::sparsefusion
