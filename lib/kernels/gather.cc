#include "kernels/gather.h"

#include "kernels/sample_type.h"

#include <algorithm>

#ifndef HWY_TARGET_INCLUDE
namespace gr::sparsefusion::kernels {

template <class T>
struct gather_job {
    const T* input;
    std::ptrdiff_t channel_step, sample_step;
    const T* offsets;
    const real_of<T>* gains;
    T* const* outputs;
    size_t channels, length;
};

} // namespace gr::sparsefusion::kernels
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gather.cc"
#include <hwy/foreach_target.h>

#include "kernels/tiles-inl.h"

#include <hwy/cache_control.h>

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

/// 16 bytes from `first`, and 16 from `second` if the vector has room for them.
template <class D, class T>
HWY_INLINE hn::Vec<D> load_blocks(D d, const T* first, [[maybe_unused]] const T* second)
{
    if constexpr (hn::MaxLanes(D()) * sizeof(real_of<T>) > 16) {
        const hn::Half<D> half;
        return hn::Combine(d, hn::LoadU(half, lanes_of(second)), hn::LoadU(half, lanes_of(first)));
    } else {
        return hn::LoadU(d, lanes_of(first));
    }
}

/// Transposes squares of 16 bytes a side, two at a time if vectors allow, while whole ones fit
/// before `end`. Returns the sample that it reached. The last square across may overlap another.
template <class T>
size_t transpose_squares(const gather_job<T> job, size_t t, size_t end)
{
    constexpr std::ptrdiff_t side = 16 / sizeof(T);
    const hn::CappedTag<real_of<T>, 32 / sizeof(real_of<T>)> d;
    const hn::Repartition<double, decltype(d)> halves;
    const size_t step = hn::Lanes(d) / parts<T>, whole = end - (end - t) % step;
    const std::ptrdiff_t stride = job.sample_step, strip = end - t;
    for (size_t next = 0; next < job.channels; next += side) {
        const size_t first = std::min(next, job.channels - side);
        T gains[side];
        T* outputs[side];
        for (size_t k = 0; k < side * parts<T>; ++k)
            lanes_of(gains)[k] = job.gains[first + k / parts<T>];
        std::copy_n(job.outputs + first, side, outputs);
        const auto gain = load_blocks(d, gains, gains);
        const auto offset = load_blocks(d, job.offsets + first, job.offsets + first);
        // Reads of many channels jump about too much for the processor to foresee the next strip.
        const bool fetch =
            job.channels > 8 && next % line_length<T> == 0 && end + strip <= job.length;
        for (size_t s = t; s < whole; s += step) {
            const T* values = job.input + first + std::ptrdiff_t(s) * stride;
            for (size_t k = 0; fetch && k < step; ++k)
                hwy::Prefetch(values + (strip + k) * stride);
            const auto sample = [&](std::ptrdiff_t k) HWY_ATTR {
                const T* own = values + k * stride;
                return hn::Mul(hn::Sub(load_blocks(d, own, own + side * stride), offset), gain);
            };
            const auto store_halves = [&](auto a, auto b, size_t row) HWY_ATTR {
                const auto x = hn::BitCast(halves, a), y = hn::BitCast(halves, b);
                hn::StoreU(hn::BitCast(d, hn::InterleaveLower(halves, x, y)), d,
                           lanes_of(outputs[row] + s));
                hn::StoreU(hn::BitCast(d, hn::InterleaveUpper(halves, x, y)), d,
                           lanes_of(outputs[row + 1] + s));
            };
            if constexpr (side == 4) {
                const auto a = sample(0), b = sample(1), c = sample(2), e = sample(3);
                store_halves(hn::InterleaveLower(d, a, b), hn::InterleaveLower(d, c, e), 0);
                store_halves(hn::InterleaveUpper(d, a, b), hn::InterleaveUpper(d, c, e), 2);
            } else {
                store_halves(sample(0), sample(1), 0);
            }
        }
    }
    return whole;
}

/// The same for channels that are rows already.
template <class T>
size_t copy_rows(const gather_job<T> job, size_t t, size_t end)
{
    const hn::ScalableTag<real_of<T>> d;
    const size_t step = hn::Lanes(d) / parts<T>, whole = end - (end - t) % step;
    for (size_t i = 0; i < job.channels; ++i) {
        const T* row = job.input + std::ptrdiff_t(i) * job.channel_step;
        T* output = job.outputs[i];
        const auto gain = hn::Set(d, job.gains[i]);
        const auto offset = hn::OddEven(hn::Set(d, lanes_of(job.offsets + i)[parts<T> - 1]),
                                        hn::Set(d, std::real(job.offsets[i])));
        for (size_t s = t; s < whole; s += step)
            hn::StoreU(hn::Mul(hn::Sub(hn::LoadU(d, lanes_of(row + s)), offset), gain), d,
                       lanes_of(output + s));
    }
    return whole;
}

template <class T>
void gather_rows(const gather_job<T>& job)
{
    // A strip of interleaved samples stays in the first-level cache while every channel reads it.
    const size_t strip = job.sample_step == 1 ? job.length : job.channels > 32 ? 32 : 128;
    for (size_t begin = 0; begin < job.length; begin += strip) {
        const size_t end = std::min(begin + strip, job.length);
        size_t done = job.sample_step == 1 ? copy_rows(job, begin, end) : begin;
        if constexpr (sizeof(T) < 16)
            if (job.channel_step == 1 && job.channels >= 16 / sizeof(T))
                done = transpose_squares(job, done, end);
        for (size_t i = 0; i < job.channels && done < end; ++i) {
            const T *row = job.input + std::ptrdiff_t(i) * job.channel_step,
                    offset = job.offsets[i];
            const real_of<T> gain = job.gains[i];
            T* output = job.outputs[i];
            for (size_t t = done; t < end; ++t)
                output[t] = (row[std::ptrdiff_t(t) * job.sample_step] - offset) * gain;
        }
    }
}

void run_gather(const any_sample_type<gather_job>& any)
{
    std::visit([](const auto& job) HWY_ATTR { gather_rows(job); }, any);
}

} // namespace gr::sparsefusion::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::sparsefusion::kernels {

HWY_EXPORT(run_gather);

template <class T>
void gather(const T* input, std::ptrdiff_t channel_step, std::ptrdiff_t sample_step,
            const T* offsets, const real_of<T>* gains, T* const* outputs, size_t channels,
            size_t length)
{
    const gather_job<T> job{ input, channel_step, sample_step, offsets,
                             gains, outputs,      channels,    length };
    HWY_DYNAMIC_DISPATCH(run_gather)(job);
}

#define INSTANTIATE(T)                                                                             \
    template void gather(const T*, std::ptrdiff_t, std::ptrdiff_t, const T*, const real_of<T>*,    \
                         T* const*, size_t, size_t);
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion::kernels
#endif
