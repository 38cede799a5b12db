// The Highway kernels of batch separation and the VOLK way of doing the same, for the benchmarks
// to time.

#include "kernels/gather.h"
#include "kernels/line_products.h"
#include "kernels/rotations.h"
#include "kernels/score_features.h"
#include "support/row_pointers.h"

#include <volk/volk.h>
#include <volk/volk_alloc.hh>

#include <algorithm>

namespace {

namespace kernels = gr::sparsefusion::kernels;

constexpr size_t size = 32, depth = 24, row_length = size * depth;
volk::vector<double> entries(size*row_length, 0.5), turned(2 * row_length);
const volk::vector<double> cosines(row_length, 0.8), sines(row_length, 0.6),
    negated(row_length, -0.6);

constexpr size_t channels = 4, samples = 1024, stride = samples + 16, block = 32, features = 9;
volk::vector<float> input(channels*samples, 0.5F), output(features*stride), spare(2 * samples),
    pairs(channels*samples);
const volk::vector<float> ones(samples, 1);
const kernels::row_pointers<float> rows(output.data(), features, stride);
double slopes[features];

constexpr size_t band = 8, lines = 31, line = gr::sparsefusion::line_length<float>;
const volk::vector<float> spectra(size* lines* line, 0.5F);
const kernels::row_pointers<const float> spectrum_rows(spectra.data(), size, lines* line);
volk::vector<float> line_sums(band* size* line);

} // namespace

extern "C" {

// One plane of 24 real matrices of size 32: 6 * 32 * 24 operations.
void rotations_highway()
{
    kernels::rotate_plane(entries.data(), size, row_length, depth, 3, 20, 0.8, 0.6);
}

// VOLK turns only the two rows, and is spared mirroring them into the columns.
void rotations_volk()
{
    double *a = &entries[3 * row_length], *b = &entries[20 * row_length];
    double *from_a = turned.data(), *from_b = from_a + row_length;
    volk_64f_x2_multiply_64f(from_a, a, negated.data(), row_length);
    volk_64f_x2_multiply_64f(from_b, b, sines.data(), row_length);
    for (const auto& [row, other] : { std::pair(a, from_b), std::pair(b, from_a) }) {
        volk_64f_x2_multiply_64f(row, row, cosines.data(), row_length);
        volk_64f_x2_add_64f(row, row, other, row_length);
    }
}

// 1,024 real samples: 33 * 1024 operations, of which 4 * 1024 are divisions.
void score_features_highway()
{
    kernels::score_features<float>(input.data(), samples, block, 2.0F / block, rows, slopes);
}

void score_features_volk()
{
    float *squares = spare.data(), *g = squares + samples, sum = 0;
    std::copy_n(input.data(), samples, rows[0]);
    std::copy_n(ones.data(), samples, rows[8]);
    volk_32f_x2_multiply_32f(squares, input.data(), input.data(), samples);
    for (size_t k = 0; k < 4; ++k) {
        const bool even = k == 1 || k == 2;
        float* inverse = even ? rows[5 + k] : g;
        volk_32f_s32f_add_32f(inverse, squares, kernels::score_knees[k], samples);
        volk_32f_x2_divide_32f(inverse, ones.data(), inverse, samples);
        volk_32f_x2_multiply_32f(rows[1 + k], input.data(), inverse, samples);
        volk_32f_accumulator_s32f(&sum, inverse, samples);
        volk_32f_x2_dot_prod_32f(&sum, inverse, inverse, samples);
        if (even)
            volk_32f_x2_dot_prod_32f(&sum, rows[1 + k], inverse, samples);
    }
    for (size_t t = 0; t < samples; t += block) {
        volk_32f_accumulator_s32f(&sum, squares + t, block);
        volk_32f_s32f_multiply_32f(rows[5] + t, &input[t],
                                   1 / (sum / block + kernels::score_power_floor), block);
    }
}

// 8 by 32 real rows of 31 lines: 2 * 8 * 32 * 31 * 16 operations.
void line_products_highway()
{
    kernels::line_products<float>(spectrum_rows, band, spectrum_rows, size, lines, line_sums.data(),
                                  line);
}

// VOLK multiplies whole rows, and adds the lines up by halves.
void line_products_volk()
{
    float* const products = spare.data();
    for (size_t k = 0; k < band * size; ++k) {
        volk_32f_x2_multiply_32f(products, spectrum_rows[k / size], spectrum_rows[k % size],
                                 lines * line);
        for (size_t left = lines; left > 1; left -= left / 2)
            volk_32f_x2_add_32f(left > 2 ? products : &line_sums[k * line], products,
                                products + (left - left / 2) * line, left / 2 * line);
    }
}

// 4 interleaved real channels of 1,024 samples: 2 * 4 * 1024 operations.
void gather_highway()
{
    kernels::gather<float>(input.data(), 1, channels, ones.data(), ones.data(), rows, channels,
                           samples);
}

// VOLK splits two channels at a time, so four take two rounds.
void gather_volk()
{
    const auto split = [](float* even, float* odd, const float* both, size_t count) {
        volk_32fc_deinterleave_32f_x2(even, odd, reinterpret_cast<const lv_32fc_t*>(both), count);
    };
    split(pairs.data(), &pairs[2 * samples], input.data(), 2 * samples);
    split(rows[0], rows[2], pairs.data(), samples);
    split(rows[1], rows[3], &pairs[2 * samples], samples);
    for (size_t i = 0; i < channels; ++i) {
        volk_32f_s32f_add_32f(rows[i], rows[i], -1, samples);
        volk_32f_s32f_multiply_32f(rows[i], rows[i], 1, samples);
    }
}
}
