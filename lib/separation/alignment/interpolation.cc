#include "separation/alignment/interpolation.h"

#include "kernels/fir.h"
#include "support/require.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace gr::sparsefusion {
namespace {

constexpr int tap_count = kernels::fir_taps;
static_assert(interpolation_reach == longest_delay + tap_count / 2);

/// A delay within this many samples of a whole one changes a float by no more than rounding.
constexpr double whole_delay = 1e-6;

/// A sinc under the "exponential of a semicircle" window, which is Kaiser's to within a hair.
double interpolating_tap(double distance)
{
    constexpr double beta = 7; // Kaiser's, for sidelobes about 70 dB down
    const double across = 2 * distance / tap_count;
    return std::sin(M_PI * distance) / (M_PI * distance) *
           std::exp(beta * (std::sqrt(1 - across * across) - 1));
}

} // namespace

template <class T>
void advance(const T* in, double delay, T* out, size_t length)
{
    if (std::abs(delay - std::round(delay)) < whole_delay) {
        std::copy_n(in + std::lround(delay), length, out);
        return;
    }
    using real = real_of<T>;
    const int first = static_cast<int>(std::floor(delay)) - tap_count / 2 + 1;
    std::array<real, tap_count> taps;
    double gain = 0;
    for (int k = 0; k < tap_count; ++k)
        gain += taps[k] = interpolating_tap(first + k - delay);
    for (real& tap : taps)
        tap /= gain;
    kernels::fir<T>(taps.data(), in + first, out, length);
}

template <class T, class Delays>
matrix<T> remove_delays(const matrix_view<T>& channels, const Delays& delays)
{
    require(Eigen::Index(delays.size()) == channels.rows(), "there are ", delays.size(),
            " delays for ", channels.rows(), " channels");
    const Eigen::Index length = channels.cols();
    matrix<T> result(channels.rows(), length);
    column<T> padded(length + 2 * interpolation_reach);
    for (Eigen::Index i = 0; i < channels.rows() && length > 0; ++i) {
        require(std::abs(delays[i]) <= longest_delay, "a delay is ", delays[i],
                " samples; the limit is ", longest_delay);
        padded << column<T>::Constant(interpolation_reach, channels(i, 0)),
            channels.row(i).transpose(),
            column<T>::Constant(interpolation_reach, channels(i, length - 1));
        advance(&padded[interpolation_reach], delays[i], &result(i, 0), length);
    }
    return result;
}

#define INSTANTIATE(T)                                                                             \
    template void advance(const T*, double, T*, size_t);                                           \
    template matrix<T> remove_delays(const matrix_view<T>&, const std::vector<double>&);
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE
template matrix<std::complex<float>> remove_delays(const matrix_view<std::complex<float>>&,
                                                   const column<double>&);

} // namespace gr::sparsefusion
