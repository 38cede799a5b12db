#include "kernels/combine.h"

#include "kernels/sample_type.h"

#include <algorithm>

#ifndef HWY_TARGET_INCLUDE
namespace gr::sparsefusion::kernels {

template <class T>
struct combine_job {
    const T* weights;
    const T* const* inputs;
    size_t input_count;
    T* const* outputs;
    size_t output_count;
    size_t length;
    const T* offsets;
};

} // namespace gr::sparsefusion::kernels
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/combine.cc"
#include <hwy/foreach_target.h>

#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

template <class D, class T>
HWY_INLINE hn::Vec<D> repeated(D d, T value)
{
    if constexpr (is_complex<T>)
        return hn::OddEven(hn::Set(d, value.imag()), hn::Set(d, value.real()));
    else
        return hn::Set(d, value);
}

/// Writes Rows outputs from `first` on, Vectors at a time, from sample `t` while whole steps fit
/// before `end`. Returns the sample that it reached.
template <size_t Rows, size_t Vectors, class D, class T>
HWY_NOINLINE size_t combine_tile(D d, const combine_job<T> job, size_t first, size_t t, size_t end)
{
    const size_t step = hn::Lanes(d) / parts<T>;
    const T* weights = job.weights + first * job.input_count;
    for (; t + Vectors * step <= end; t += Vectors * step) {
        hn::Vec<D> sums[Rows][Vectors], in[Vectors];
        SPARSEFUSION_UNROLL
        for (size_t k = 0; k < Rows * Vectors; ++k)
            sums[k / Vectors][k % Vectors] =
                job.offsets ? repeated(d, job.offsets[first + k / Vectors]) : hn::Zero(d);

        for (size_t j = 0; j < job.input_count; ++j) {
            SPARSEFUSION_UNROLL
            for (size_t part = 0; part < parts<T>; ++part) {
                SPARSEFUSION_UNROLL
                for (size_t v = 0; v < Vectors; ++v)
                    if (part == 0)
                        in[v] = hn::LoadU(d, lanes_of(job.inputs[j] + t + v * step));
                    else if constexpr (is_complex<T>)
                        in[v] = times_i(d, in[v]);
                SPARSEFUSION_UNROLL
                for (size_t i = 0; i < Rows; ++i) {
                    const auto weight =
                        hn::Set(d, lanes_of(weights + i * job.input_count + j)[part]);
                    SPARSEFUSION_UNROLL
                    for (size_t v = 0; v < Vectors; ++v)
                        sums[i][v] = hn::MulAdd(weight, in[v], sums[i][v]);
                }
            }
        }

        SPARSEFUSION_UNROLL
        for (size_t k = 0; k < Rows * Vectors; ++k)
            hn::StoreU(sums[k / Vectors][k % Vectors], d,
                       lanes_of(job.outputs[first + k / Vectors] + t + k % Vectors * step));
    }
    return t;
}

template <class T>
void combine_rows(const combine_job<T>& job)
{
    constexpr size_t tall = 4;
    constexpr size_t broad = many_registers ? 4 : 2;
    const hn::ScalableTag<real_of<T>> full;
    const hn::CappedTag<real_of<T>, parts<T>> one_sample;

    // A strip of the inputs stays in the first-level cache while every output reads it.
    const size_t step = broad * hn::Lanes(full) / parts<T>;
    const size_t strip =
        step * std::max<size_t>(1, 16384 / (step * sizeof(T) * job.input_count + 1));
    for (size_t begin = 0; begin < job.length; begin += strip) {
        const size_t end = std::min(begin + strip, job.length);
        for (size_t first = 0; first < job.output_count; first += tall)
            with_size<tall>(job.output_count - first, [&](auto rows) HWY_ATTR {
                constexpr size_t Rows = decltype(rows)::value;
                size_t t = combine_tile<Rows, broad>(full, job, first, begin, end);
                if (t < end)
                    t = combine_tile<Rows, 1>(full, job, first, t, end);
                if (t < end)
                    combine_tile<Rows, 1>(one_sample, job, first, t, end);
            });
    }
}

void run_combine(const any_sample_type<combine_job>& any)
{
    std::visit([](const auto& job) HWY_ATTR { combine_rows(job); }, any);
}

} // namespace gr::sparsefusion::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::sparsefusion::kernels {

HWY_EXPORT(run_combine);

template <class T>
void combine(const T* weights, const T* const* inputs, size_t input_count, T* const* outputs,
             size_t output_count, size_t length, const T* offsets)
{
    const combine_job<T> job{
        weights, inputs, input_count, outputs, output_count, length, offsets
    };
    HWY_DYNAMIC_DISPATCH(run_combine)(job);
}

#define INSTANTIATE(T)                                                                             \
    template void combine(const T*, const T* const*, size_t, T* const*, size_t, size_t, const T*);
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion::kernels
#endif
