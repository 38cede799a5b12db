#include "kernels/shares_above.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/shares_above.cc"
#include <hwy/foreach_target.h>

#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

void run_shares(const float* values, size_t length, const float* levels, size_t count,
                float* shares)
{
    const hn::CappedTag<float, shares_slack> d;
    const size_t whole = length / hn::Lanes(d) * hn::Lanes(d);
    const auto last = hn::IfThenElse(hn::FirstN(d, length - whole), hn::LoadU(d, values + whole),
                                     hn::Set(d, std::numeric_limits<float>::lowest()));
    const float each = 1.0F / length;
    for (size_t k = 0; k < count; ++k) {
        const auto level = hn::Set(d, levels[k]);
        size_t above = hn::CountTrue(d, hn::Gt(last, level));
        for (size_t t = 0; t < whole; t += hn::Lanes(d))
            above += hn::CountTrue(d, hn::Gt(hn::LoadU(d, values + t), level));
        shares[k] = above * each;
    }
}

} // namespace gr::sparsefusion::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::sparsefusion::kernels {

HWY_EXPORT(run_shares);

void shares_above(const float* values, size_t length, const float* levels, size_t count,
                  float* shares)
{
    HWY_DYNAMIC_DISPATCH(run_shares)(values, length, levels, count, shares);
}

} // namespace gr::sparsefusion::kernels
#endif
