#include "kernels/soft_limit.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/soft_limit.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// On interleaved parts, from `at` while whole vectors fit. Returns the part that it reached.
template <class D>
size_t limit_parts(D d, float* out, const float* in, float knee, size_t at, size_t parts,
                   limiter_means& means)
{
    auto slopes = hn::Zero(d), powers = hn::Zero(d);
    for (; at + hn::Lanes(d) <= parts; at += hn::Lanes(d)) {
        const auto values = hn::LoadU(d, in + at), squares = hn::Mul(values, values);
        const auto gains =
            hn::Div(hn::Set(d, knee),
                    hn::Add(hn::Add(squares, hn::Reverse2(d, squares)), hn::Set(d, knee)));
        const auto limited = hn::Mul(gains, values);
        hn::StoreU(limited, d, out + at);
        slopes = hn::MulAdd(gains, gains, slopes);
        powers = hn::MulAdd(limited, limited, powers);
    }
    means.slope += hn::GetLane(hn::SumOfLanes(d, slopes)) / double(parts);
    means.power += hn::GetLane(hn::SumOfLanes(d, powers)) * 2 / double(parts);
    return at;
}

limiter_means run_soft_limit(float* out, const float* in, float knee, size_t parts)
{
    limiter_means means{};
    const size_t at = limit_parts(hn::ScalableTag<float>(), out, in, knee, 0, parts, means);
    limit_parts(hn::CappedTag<float, 2>(), out, in, knee, at, parts, means);
    return means;
}

} // namespace gr::sparsefusion::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::sparsefusion::kernels {

HWY_EXPORT(run_soft_limit);

limiter_means soft_limit(std::complex<float>* out, const std::complex<float>* in, float knee,
                         size_t length)
{
    return HWY_DYNAMIC_DISPATCH(run_soft_limit)(
        reinterpret_cast<float*>(out), reinterpret_cast<const float*>(in), knee, 2 * length);
}

} // namespace gr::sparsefusion::kernels
#endif
