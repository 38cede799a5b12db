#include "separation/alignment/interpolation.h"

#include "kernels/combine.h"
#include "kernels/require.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace gr::sparsefusion {
namespace {

constexpr int tap_count = 2 * (interpolation_reach - longest_delay);

/// A sinc under the "exponential of a semicircle" window, which is Kaiser's to within a hair.
double interpolating_tap(double distance)
{
    const double across = 2 * distance / tap_count;
    return std::sin(M_PI * distance) / (M_PI * distance) *
           std::exp(7 * (std::sqrt(1 - across * across) - 1));
}

} // namespace

template <class T>
void advance(const T* in, double delay, T* out, size_t length)
{
    if (std::abs(delay - std::round(delay)) < 1e-6) {
        std::copy_n(in + std::lround(delay), length, out);
        return;
    }
    // The taps are real, so a complex row is filtered as a real one of twice the length.
    using real = real_of<T>;
    const int first = static_cast<int>(std::floor(delay)) - tap_count / 2 + 1;
    std::array<real, tap_count> taps;
    std::array<const real*, tap_count> shifted;
    double gain = 0;
    for (int k = 0; k < tap_count; ++k) {
        gain += taps[k] = interpolating_tap(first + k - delay);
        shifted[k] = reinterpret_cast<const real*>(in + first + k);
    }
    for (real& tap : taps)
        tap /= gain;
    real* const result = reinterpret_cast<real*>(out);
    kernels::combine(taps.data(), shifted.data(), tap_count, &result, 1,
                     is_complex<T> ? 2 * length : length);
}

template <class T>
void remove_delay(const T* in, double delay, T* out, size_t length)
{
    require(std::abs(delay) <= longest_delay, "a delay is ", delay, " samples; the limit is ",
            longest_delay);
    column<T> padded(length + 2 * interpolation_reach);
    padded << column<T>::Constant(interpolation_reach, in[0]), column<T>::Map(in, length),
        column<T>::Constant(interpolation_reach, in[length - 1]);
    advance(&padded[interpolation_reach], delay, out, length);
}

template <class T>
matrix<T> remove_delays(const matrix_view<T>& channels, const std::vector<double>& delays)
{
    require(Eigen::Index(delays.size()) == channels.rows(), "there are ", delays.size(),
            " delays for ", channels.rows(), " channels");
    matrix<T> result(channels.rows(), channels.cols());
    for (Eigen::Index i = 0; i < channels.rows() && channels.cols() > 0; ++i)
        remove_delay(channels.row(i).data(), delays[i], &result(i, 0), channels.cols());
    return result;
}

#define INSTANTIATE(T)                                                                             \
    template void advance(const T*, double, T*, size_t);                                           \
    template void remove_delay(const T*, double, T*, size_t);                                      \
    template matrix<T> remove_delays(const matrix_view<T>&, const std::vector<double>&);
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion
