#include "detection/history.h"

#include "kernels/sum.h"

#include <cstring>
#include <numeric>

namespace gr::sparsefusion::events {
namespace {

/// Zeros the values whose squares would be NaN, overflow or be denormal, and returns whether any
/// other is left. Works on the bits, in runs of a fixed length, which compilers vectorize.
bool keep_ordinary_values(sample* values, size_t count)
{
    constexpr uint32_t least = (127 - 40) << 23, most = (127 + 40) << 23; // 2⁻⁴⁰ and 2⁴⁰
    constexpr size_t run = 64;
    uint32_t any = 0;
    auto* parts = reinterpret_cast<float*>(values);
    for (; count > 0; count -= run / 2, parts += run) {
        for (size_t i = 0; i < run; ++i) {
            uint32_t bits = 0;
            std::memcpy(&bits, parts + i, sizeof bits);
            bits = (bits & 0x7fffffff) - least < most - least ? bits : 0;
            std::memcpy(parts + i, &bits, sizeof bits);
            any |= bits;
        }
    }
    return any != 0;
}

} // namespace

history::history(int bins, int64_t capacity)
    : d_periodogram(bins), d_capacity(capacity), d_staged(bins / 2 + slice_length()),
      d_floors(capacity), d_spectra(new float[capacity * bins]),
      d_samples(new float[2 * capacity * slice_length()])
{
}

bool history::append(const sample* input, size_t count)
{
    std::copy_n(input, count, d_staged.data() + bins() / 2 + d_filled);
    d_filled += count;
    d_received += count;
    if (room() > 0)
        return false;
    complete_slice();
    return true;
}

void history::pad()
{
    std::fill(d_staged.end() - room(), d_staged.end(), sample());
    complete_slice();
}

void history::restart()
{
    d_count = d_received = 0;
    d_filled = 0;
    d_noise = {};
    d_offset = {};
    std::fill_n(d_staged.begin(), bins() / 2, sample());
}

void history::complete_slice()
{
    sample* fresh = d_staged.data() + bins() / 2;
    const int64_t place = d_count % d_capacity;
    d_floors[place] = 0;
    if (keep_ordinary_values(fresh, slice_length())) {
        float* spectrum = &d_spectra[place * bins()];
        const auto measure = [&] {
            d_periodogram.measure(d_staged.data(), 2 * spectra_per_slice, spectrum);
            // What the offset leaves of a constant is no idle port.
            d_floors[place] = std::max(d_noise.measure(spectrum, bins(), fresh), 1e-30F);
        };
        d_offset.remove(fresh, slice_length());
        measure();
        if (d_offset.update(fresh, slice_length(), d_floors[place] * bins()))
            measure();
        std::copy_n(fresh, slice_length(), stored(d_count));
    } else {
        d_offset.note_idle();
    }
    std::copy(d_staged.end() - bins() / 2, d_staged.end(), d_staged.begin());
    d_filled = 0;
    ++d_count;
}

sample* history::stored(int64_t slice) const
{
    return reinterpret_cast<sample*>(d_samples.get()) + slice % d_capacity * slice_length();
}

float history::power(int64_t slice, const band& where) const
{
    if (!is_live(slice))
        return 0;
    const float* values = spectrum(slice);
    const int low = where.low & (bins() - 1), width = std::min(where.width(), bins());
    const int unwrapped = std::min(width, bins() - low);
    const float total = kernels::sum(values + low, unwrapped);
    return std::accumulate(values, values + width - unwrapped, total);
}

series history::trace(const span& when, const band& where) const
{
    series result(when.length());
    for (int64_t slice = when.begin; slice < when.end; ++slice)
        result[slice - when.begin] =
            std::max(power(slice, where) - floor(slice) * where.width(), 0.0F);
    return result;
}

void history::read(const span& when, sample* output) const
{
    const int64_t length = slice_length();
    for (int64_t at = when.begin; at < when.end;) {
        const int64_t count = std::min(when.end - at, at < 0 ? -at : length - at % length);
        output = at >= 0 && is_live(at / length)
                     ? std::copy_n(stored(at / length) + at % length, count, output)
                     : std::fill_n(output, count, sample());
        at += count;
    }
}

} // namespace gr::sparsefusion::events
