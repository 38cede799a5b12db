// The separator's Highway kernels and the VOLK way of doing the same, for the benchmarks to time.

#include "kernels/combine.h"
#include "kernels/fir.h"
#include "kernels/inner_products.h"
#include "support/row_pointers.h"

#include <volk/volk.h>
#include <volk/volk_alloc.hh>

namespace {

namespace kernels = gr::sparsefusion::kernels;

constexpr size_t channels = 8, samples = 4096, stride = samples + 8;

volk::vector<lv_32fc_t> inputs(channels*stride, 0.5F), outputs(channels*stride), term(samples);
const std::vector<lv_32fc_t> weights(channels* channels, 0.25F);
const kernels::row_pointers<const lv_32fc_t> input_rows(inputs.data(), channels, stride);
const kernels::row_pointers<lv_32fc_t> output_rows(outputs.data(), channels, stride);
const volk::vector<float> taps(kernels::fir_taps, 0.25F);
std::complex<double> sums[channels * channels];

} // namespace

extern "C" {

void inner_products_highway()
{
    kernels::inner_products<lv_32fc_t>(input_rows, channels, input_rows, channels, samples, sums);
}

void inner_products_volk()
{
    for (size_t k = 0; k < channels * channels; ++k)
        volk_32fc_x2_conjugate_dot_prod_32fc(&term[k], input_rows[k / channels],
                                             input_rows[k % channels], samples);
}

void fir_highway() { kernels::fir<lv_32fc_t>(taps.data(), input_rows[0], output_rows[0], samples); }

void fir_volk()
{
    for (size_t t = 0; t < samples; ++t)
        volk_32fc_32f_dot_prod_32fc(output_rows[0] + t, input_rows[0] + t, taps.data(),
                                    taps.size());
}

void combine_highway()
{
    kernels::combine<lv_32fc_t>(weights.data(), input_rows, channels, output_rows, channels,
                                samples);
}

void combine_volk()
{
    for (size_t i = 0; i < channels; ++i)
        for (size_t j = 0; j < channels; ++j) {
#if VOLK_VERSION >= 030100
            volk_32fc_s32fc_multiply2_32fc(j ? term.data() : output_rows[i], input_rows[j],
                                           &weights[i * channels + j], samples);
#else
            volk_32fc_s32fc_multiply_32fc(j ? term.data() : output_rows[i], input_rows[j],
                                          weights[i * channels + j], samples);
#endif
            if (j > 0)
                volk_32fc_x2_add_32fc(output_rows[i], output_rows[i], term.data(), samples);
        }
}
}
