#include "separation/stream/offsets.h"

namespace gr::sparsefusion {

template <class W>
bool may_have_offsets(const components<W>& found, const column<W>& mean, Eigen::Index length)
{
    Eigen::Index sources = 0;
    double outside = (found.rest * mean).squaredNorm(); // in units of the noise
    for (Eigen::Index i = 0; i < found.unmixing.rows(); ++i)
        if (found.kinds[i].is_source)
            ++sources;
        else
            outside += (found.unmixing.row(i) * mean).squaredNorm();
    return sources == mean.size() || outside > 0.05 + 30.0 * mean.size() / length;
}

bool is_carrier(std::complex<double> mean, const std::complex<float>* centred, size_t length)
{
    const double level = std::abs(mean);
    if (level < 0.03)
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

    // A signal that rests at zero and is keyed upwards has skew × mean + mean² = 1.
    const bool along_mean = in_phase > 0.75 * power && std::abs(crossed) < 0.15 * power;
    const bool keyed = along_mean && skew / count * level + level * level > 0.7;
    const double ripple = fourth * count / (power * power) - 1;
    const double ripple_with = fourth_with * count / (power_with * power_with) - 1;
    return keyed || ripple_with < std::min(ripple, 0.05);
}

template bool may_have_offsets(const components<double>&, const column<double>&, Eigen::Index);
template bool may_have_offsets(const components<std::complex<double>>&,
                               const column<std::complex<double>>&, Eigen::Index);

} // namespace gr::sparsefusion
