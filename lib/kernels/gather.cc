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

/// Transposes squares of 16 bytes a side, while whole ones fit before `end`, and returns the
/// sample that it reached. The last square across may overlap the one before.
template <class T>
size_t transpose_squares(const gather_job<T> job, size_t t, size_t end)
{
    constexpr size_t side = 16 / sizeof(T);
    const hn::Full128<real_of<T>> d;
    const hn::Full128<double> halves;
    const size_t whole = end - (end - t) % side;
    for (size_t next = 0; next < job.channels; next += side) {
        const size_t first = std::min(next, job.channels - side);
        real_of<T> gains[side * parts<T>];
        T* outputs[side];
        for (size_t k = 0; k < side * parts<T>; ++k)
            gains[k] = job.gains[first + k / parts<T>];
        std::copy_n(job.outputs + first, side, outputs);
        const auto gain = hn::LoadU(d, gains), offset = hn::LoadU(d, lanes_of(job.offsets + first));
        for (size_t s = t; s < whole; s += side) {
            // The reads jump about too much for the processor to foresee the next strip.
            if (next % (64 / sizeof(T)) == 0 && end + (s - t) + side <= job.length)
                for (size_t k = 0; k < side; ++k)
                    hwy::Prefetch(job.input + first +
                                  std::ptrdiff_t(end + (s - t) + k) * job.sample_step);
            const auto sample = [&](std::ptrdiff_t k) HWY_ATTR {
                const T* values = job.input + first + (std::ptrdiff_t(s) + k) * job.sample_step;
                return hn::Mul(hn::Sub(hn::LoadU(d, lanes_of(values)), offset), gain);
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
