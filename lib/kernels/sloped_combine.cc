#include "kernels/sloped_combine.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sloped_combine.cc"
#include <hwy/foreach_target.h>

#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

/// Writes one output, Vectors at a time, from sample `t` while whole steps fit. Returns the sample
/// that it reached.
template <size_t Vectors, class D>
HWY_NOINLINE size_t sloped_row(D d, const sloped_combination job, size_t row, size_t t)
{
    const size_t step = hn::Lanes(d) / 2, count = job.input_count;
    const float* weights = lanes_of(job.lines + 2 * row * (count + 1));
    const float* slopes = weights + 2 * (count + 1);
    const auto within_vector = hn::Mul(hn::DupEven(hn::Iota(d, 0)), hn::Set(d, 0.5F));
    const auto offset_of = [&](const float* line) HWY_ATTR {
        return hn::OddEven(hn::Set(d, line[2 * count + 1]), hn::Set(d, line[2 * count]));
    };
    for (; t + Vectors * step <= job.length; t += Vectors * step) {
        // The real and imaginary parts of w and s have sums of their own, joined at the end.
        hn::Vec<D> sums[Vectors][4];
        SPARSEFUSION_UNROLL
        for (size_t v = 0; v < Vectors; ++v) {
            sums[v][0] = offset_of(weights);
            sums[v][2] = offset_of(slopes);
            sums[v][1] = sums[v][3] = hn::Zero(d);
        }
        for (size_t j = 0; j < count; ++j) {
            const float parts[4] = { weights[2 * j], weights[2 * j + 1], slopes[2 * j],
                                     slopes[2 * j + 1] };
            SPARSEFUSION_UNROLL
            for (size_t v = 0; v < Vectors; ++v) {
                const auto in = hn::LoadU(d, lanes_of(job.inputs[j] + t + v * step));
                SPARSEFUSION_UNROLL
                for (size_t k = 0; k < 4; ++k)
                    sums[v][k] = hn::MulAdd(hn::Set(d, parts[k]), in, sums[v][k]);
            }
        }
        const auto first = hn::Add(within_vector, hn::Set(d, job.first_time + float(int(t))));
        SPARSEFUSION_UNROLL
        for (size_t v = 0; v < Vectors; ++v) {
            const auto time = hn::Clamp(hn::Add(first, hn::Set(d, float(v * step))),
                                        hn::Set(d, -job.reach), hn::Set(d, job.reach));
            auto sum = hn::Add(hn::MulAdd(time, sums[v][2], sums[v][0]),
                               times_i(d, hn::MulAdd(time, sums[v][3], sums[v][1])));
            if (job.bases)
                sum = hn::MulAdd(hn::Set(d, job.gain),
                                 hn::LoadU(d, lanes_of(job.bases[row] + t + v * step)), sum);
            hn::StoreU(sum, d, lanes_of(job.outputs[row] + t + v * step));
        }
    }
    return t;
}

void run_sloped_combine(const sloped_combination& job)
{
    for (size_t row = 0; row < job.output_count; ++row) {
        constexpr size_t vectors = many_registers ? 4 : 2;
        const size_t t = sloped_row<vectors>(hn::ScalableTag<float>(), job, row, 0);
        if (t < job.length)
            sloped_row<1>(hn::CappedTag<float, 2>(), job, row, t);
    }
}

} // namespace gr::sparsefusion::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::sparsefusion::kernels {

HWY_EXPORT(run_sloped_combine);

void sloped_combine(const sloped_combination& job)
{
    HWY_DYNAMIC_DISPATCH(run_sloped_combine)(job);
}

} // namespace gr::sparsefusion::kernels
#endif
