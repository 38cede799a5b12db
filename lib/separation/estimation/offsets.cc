#include "separation/estimation/offsets.h"

namespace gr::sparsefusion {
namespace {

/// A mean outside the sources' span is an offset above this share of the noise's power (-13 dB),
/// plus so many times its variance.
constexpr double least_offset = 0.05, offset_significance = 30;

/// A mean below this share of a signal's amplitude (-30 dB) is not worth keeping.
constexpr double least_carrier = 0.03;

/// Nor is one within two standard errors of zero.
constexpr double mean_significance = 4;

/// Amplitude modulation keeps this share of its power along the carrier, where noise has half,
/// and correlates less than `tilt` with the part across it.
constexpr double in_phase_share = 0.75, tilt = 0.15;

/// A signal that rests at zero and is keyed upwards has skew × mean + mean² = 1, in units of its
/// variance, and AM's carrier gives more. Noise and slow edges may lower that to this.
constexpr double keyed_from_zero = 0.7;

/// The variance of the power, over its squared mean, below which an envelope is constant.
constexpr double constant_envelope = 0.05;

/// False when the mean lies in the span of the sources, and so is theirs. With as many sources
/// as channels every mean does, so that proves nothing.
template <class W>
bool may_have_offsets(const components<W>& found, const column<W>& mean, Eigen::Index length)
{
    double outside = (found.rest().lazyProduct(mean)).squaredNorm(); // in units of the noise
    for (Eigen::Index i = 0; i < found.unmixing.rows(); ++i)
        if (!found.kinds[i].is_source)
            outside += found.unmixing.row(i).lazyProduct(mean).squaredNorm();
    return found.sources() == mean.size() ||
           outside > least_offset + offset_significance * mean.size() / length;
}

/// Whether `mean` is the carrier of a signal whose remainder, at unit power, is `centred`: one
/// that is keyed or modulated in amplitude, or whose envelope is constant only with it.
bool is_carrier(std::complex<double> mean, const std::complex<float>* centred, size_t length)
{
    const double level = std::abs(mean);
    if (level < least_carrier)
        return false;

    // Moments of every few samples, turned so that the mean is real and positive.
    const size_t stride = 1 + 2 * (length / 4096);
    const std::complex<double> turn = std::conj(mean) / level;
    double count = 0, power = 0, in_phase = 0, crossed = 0, skew = 0, fourth = 0;
    double power_with = 0, fourth_with = 0; // with the mean put back
    for (size_t t = 0; t < length; t += stride, ++count) {
        const std::complex<double> value = std::complex<double>(centred[t]) * turn;
        const double square = std::norm(value), square_with = std::norm(value + level);
        power += square;
        in_phase += value.real() * value.real();
        crossed += value.real() * value.imag();
        skew += value.real() * square;
        fourth += square * square;
        power_with += square_with;
        fourth_with += square_with * square_with;
    }

    const bool along_mean = in_phase > in_phase_share * power && std::abs(crossed) < tilt * power;
    const bool keyed = along_mean && skew / count * level + level * level > keyed_from_zero;
    const double ripple = fourth * count / (power * power) - 1;
    const double ripple_with = fourth_with * count / (power_with * power_with) - 1;
    return keyed || ripple_with < std::min(ripple, constant_envelope);
}

} // namespace

template <class T>
void assign_mean(const column<wide<T>>& mean, const matrix_view<T>& outputs,
                 components<wide<T>>& found)
{
    const bool offsets = may_have_offsets(found, mean, outputs.cols());
    for (Eigen::Index i = 0; i < found.size(); ++i) {
        component_traits& kind = found.kinds[i];
        if constexpr (is_complex<T>) {
            const wide<T> own = found.unmixing.row(i).lazyProduct(mean).value();
            const double by_chance =
                mean_significance * kind.signal.correlation_time() / outputs.cols();
            kind.has_carrier = std::norm(own) > by_chance &&
                               is_carrier(own, outputs.row(i).data(), outputs.cols());
        }
        kind.owns_mean = kind.has_carrier || !offsets;
    }
}

template void assign_mean<float>(const column<double>&, const matrix_view<float>&,
                                 components<double>&);
template void assign_mean<std::complex<float>>(const column<std::complex<double>>&,
                                               const matrix_view<std::complex<float>>&,
                                               components<std::complex<double>>&);

} // namespace gr::sparsefusion
