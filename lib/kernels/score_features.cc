#include "kernels/score_features.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/score_features.cc"
#include <hwy/foreach_target.h>

#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

template <class T>
void features(const T* samples, size_t length, size_t block, float feedback, T* const* rows,
              double* slopes)
{
    const hn::CappedTag<float, 16> d;
    const auto one = hn::Set(d, 1);
    const auto total = [d](auto v) HWY_ATTR { return hn::GetLane(hn::SumOfLanes(d, v)); };
    const float* in = lanes_of(samples);
    float* out[score_feature_count<T>];
    for (size_t f = 0; f < score_feature_count<T>; ++f)
        out[f] = lanes_of(rows[f]);

    // With g = 1 / (|y|² + c), every slope follows from the sums of g, g² and y g².
    hn::Vec<decltype(d)> firsts[4], seconds[4], skews[2];
    SPARSEFUSION_UNROLL
    for (size_t k = 0; k < 4; ++k)
        firsts[k] = seconds[k] = skews[k / 2] = hn::Zero(d);
    float block_slopes = 0;

    for (size_t begin = 0; begin < length * parts<T>; begin += block * parts<T>) {
        const size_t end = begin + block * parts<T>;
        auto energy = hn::Zero(d);
        for (size_t t = begin; t < end; t += hn::Lanes(d))
            energy = hn::MulAdd(hn::LoadU(d, in + t), hn::LoadU(d, in + t), energy);
        const float power = total(energy) / block, weight = 1 / (power + score_power_floor);
        block_slopes += weight * (1 - feedback * power * weight);

        for (size_t t = begin; t < end; t += hn::Lanes(d)) {
            const auto y = hn::LoadU(d, in + t);
            auto square = hn::Mul(y, y);
            if constexpr (is_complex<T>)
                square = hn::Add(square, hn::Reverse2(d, square));
            hn::StoreU(y, d, out[0] + t);
            SPARSEFUSION_UNROLL
            for (size_t k = 0; k < 4; ++k) {
                const auto g = hn::Div(one, hn::Add(square, hn::Set(d, score_knees[k])));
                const auto odd = hn::Mul(y, g);
                firsts[k] = hn::Add(firsts[k], g);
                seconds[k] = hn::MulAdd(g, g, seconds[k]);
                hn::StoreU(odd, d, out[1 + k] + t);
                if constexpr (!is_complex<T>)
                    if (k == 1 || k == 2) {
                        skews[k - 1] = hn::MulAdd(odd, g, skews[k - 1]);
                        hn::StoreU(g, d, out[5 + k] + t);
                    }
            }
            hn::StoreU(hn::Mul(y, hn::Set(d, weight)), d, out[5] + t);
            if constexpr (!is_complex<T>)
                hn::StoreU(one, d, out[8] + t);
        }
    }

    slopes[0] = length;
    SPARSEFUSION_UNROLL
    for (size_t k = 0; k < 4; ++k) {
        const double curved = double(score_knees[k]) * total(seconds[k]);
        slopes[1 + k] = is_complex<T> ? curved / 2 : 2 * curved - total(firsts[k]);
    }
    slopes[5] = double(block_slopes) * block;
    if constexpr (!is_complex<T>) {
        slopes[6] = -2 * total(skews[0]);
        slopes[7] = -2 * total(skews[1]);
        slopes[8] = 0;
    }
}

void real_features(const float* samples, size_t length, size_t block, float feedback,
                   float* const* rows, double* slopes)
{
    features(samples, length, block, feedback, rows, slopes);
}

void complex_features(const std::complex<float>* samples, size_t length, size_t block,
                      float feedback, std::complex<float>* const* rows, double* slopes)
{
    features(samples, length, block, feedback, rows, slopes);
}

} // namespace gr::sparsefusion::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::sparsefusion::kernels {

HWY_EXPORT(real_features);
HWY_EXPORT(complex_features);

template <class T>
void score_features(const T* samples, size_t length, size_t block, float feedback, T* const* rows,
                    double* slopes)
{
    if constexpr (is_complex<T>)
        HWY_DYNAMIC_DISPATCH(complex_features)(samples, length, block, feedback, rows, slopes);
    else
        HWY_DYNAMIC_DISPATCH(real_features)(samples, length, block, feedback, rows, slopes);
}

#define INSTANTIATE(T)                                                                             \
    template void score_features(const T*, size_t, size_t, float, T* const*, double*);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion::kernels
#endif
