#include "kernels/fir.h"

#include "kernels/sample_type.h"

#ifndef HWY_TARGET_INCLUDE
namespace gr::sparsefusion::kernels {

template <class T>
struct fir_job {
    const real_of<T>* taps;
    const T* input;
    T* output;
    size_t length;
};

} // namespace gr::sparsefusion::kernels
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/fir.cc"
#include <hwy/foreach_target.h>

#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

/// Writes Vectors vectors at a time, `step` samples apart, from `t` on while whole ones fit. Taps
/// that lie a step apart meet the same input in neighbouring outputs, so one load serves four.
template <size_t Vectors, class D, class T>
size_t fir_tile(D d, const fir_job<T> job, size_t step, size_t t)
{
    constexpr size_t sharing = 4;
    const size_t span = Vectors * hn::Lanes(d) / parts<T>;
    for (; t + span <= job.length; t += span) {
        hn::Vec<D> sums[Vectors];
        SPARSEFUSION_UNROLL
        for (size_t v = 0; v < Vectors; ++v)
            sums[v] = hn::Zero(d);
        for (size_t group = 0; group < fir_taps; group += sharing * step)
            for (size_t k = group; k < group + step; ++k) {
                SPARSEFUSION_UNROLL
                for (size_t v = 0; v < Vectors + sharing - 1; ++v) {
                    const auto in = hn::LoadU(d, lanes_of(job.input + t + k + v * step));
                    SPARSEFUSION_UNROLL
                    for (size_t m = 0; m < sharing; ++m)
                        if (m <= v && v - m < Vectors)
                            sums[v - m] =
                                hn::MulAdd(hn::Set(d, job.taps[k + m * step]), in, sums[v - m]);
                }
            }
        SPARSEFUSION_UNROLL
        for (size_t v = 0; v < Vectors; ++v)
            hn::StoreU(sums[v], d, lanes_of(job.output + t + v * step));
    }
    return t;
}

template <class T>
void fir_row(const fir_job<T>& job)
{
    const hn::CappedTag<real_of<T>, fir_taps / 4 * parts<T>> full;
    const hn::CappedTag<real_of<T>, parts<T>> one_sample;
    const size_t step = hn::Lanes(full) / parts<T>;
    constexpr size_t vectors = many_registers ? 16 : 8;
    fir_tile<1>(one_sample, job, step, fir_tile<vectors>(full, job, step, 0));
}

void run_fir(const any_sample_type<fir_job>& any)
{
    std::visit([](const auto& job) HWY_ATTR { fir_row(job); }, any);
}

} // namespace gr::sparsefusion::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::sparsefusion::kernels {

HWY_EXPORT(run_fir);

template <class T>
void fir(const real_of<T>* taps, const T* input, T* output, size_t length)
{
    HWY_DYNAMIC_DISPATCH(run_fir)(fir_job<T>{ taps, input, output, length });
}

#define INSTANTIATE(T) template void fir(const real_of<T>*, const T*, T*, size_t);
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion::kernels
#endif
