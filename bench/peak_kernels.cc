// The core's peak: multiply-adds that wait for nothing, in the widest vectors that it has.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "peak_kernels.cc"
#include <hwy/foreach_target.h>

#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

size_t multiply_adds()
{
    constexpr size_t chains = 12, rounds = 10000;
    static volatile float opaque = 0.5F;
    const hn::ScalableTag<float> d;
    const auto factor = hn::Set(d, opaque);
    hn::Vec<decltype(d)> sums[chains];
    SPARSEFUSION_UNROLL
    for (auto& sum : sums)
        sum = hn::Set(d, opaque);
    for (size_t round = 0; round < rounds; ++round) {
        SPARSEFUSION_UNROLL
        for (auto& sum : sums)
            sum = hn::MulAdd(sum, factor, factor);
    }
    SPARSEFUSION_UNROLL
    for (const auto& sum : sums)
        opaque = hn::GetLane(sum) / 2;
    return 2 * chains * rounds * hn::Lanes(d);
}

} // namespace gr::sparsefusion::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::sparsefusion::kernels {

HWY_EXPORT(multiply_adds);

/// Returns the number of floating-point operations that it did.
extern "C" size_t peak() { return HWY_DYNAMIC_DISPATCH(multiply_adds)(); }

} // namespace gr::sparsefusion::kernels
#endif
