#include "separation/tracking/steadiness.h"

#include "linalg/decompositions.h"

namespace gr::sparsefusion {
namespace {

/// What float sums may get wrong, as shares of the channels' and of a component's power.
constexpr double channel_rounding = 1e-6, component_rounding = 1e-3;

/// How far a power may move beyond chance, in nepers: 3 dB for a source, whose weights hardly
/// depend on it, and 0.04 dB for the noise, where a rise may be a new source.
constexpr double source_power_drift = 0.7, noise_power_drift = 0.01;

/// A squared correlation that only a change of the mixing explains: -10 dB.
constexpr double mixed_again = 0.1;

} // namespace

template <class T>
void steadiness_test<T>::remember(const components<wide<T>>& found, const moments<T>& measured)
{
    const Eigen::Index channels = measured.mean.size();
    d_basis.resize(channels, channels);
    d_basis.topRows(found.unmixing.rows()) = found.unmixing;
    d_basis.bottomRows(channels - found.size()) = found.rest();
    d_is_source.assign(channels, false);
    d_correlation_times.assign(channels, found.noise.correlation_time());
    for (Eigen::Index i = 0; i < found.size(); ++i) {
        d_is_source[i] = found.kinds[i].is_source;
        d_correlation_times[i] = found.kinds[i].signal.correlation_time();
    }
    d_rounding = channel_rounding * d_basis.cwiseAbs2() * measured.covariance.diagonal().real();
    d_rounding.array() += component_rounding;
    d_mean = measured.mean;
    d_length = measured.length;
    d_then = projected(measured);
}

template <class T>
matrix<wide<T>> steadiness_test<T>::projected(const moments<T>& measured) const
{
    const column<wide<T>> shift = d_basis.lazyProduct(measured.mean - d_mean);
    matrix<wide<T>> result =
        congruence(d_basis, measured.covariance) + shift.lazyProduct(shift.adjoint());
    result.diagonal() += d_rounding;
    return result;
}

template <class T>
bool steadiness_test<T>::passes(const moments<T>& measured) const
{
    if (d_length == 0)
        return false;
    const matrix<wide<T>> current = projected(measured);
    const Eigen::Index count = current.rows();
    // Squared standard errors that chance seldom exceeds in any of the count² entries.
    const double allowance = (is_complex<T> ? 1 : 2) * (5 + 2 * std::log(count)) *
                             (1.0 / d_length + 1.0 / measured.length);
    for (Eigen::Index i = 0; i < count; ++i) {
        const double then = std::real(d_then(i, i)), now = std::real(current(i, i));
        // The axes of a flat floor were fitted to its chance unevenness.
        const double chance = std::sqrt(d_correlation_times[i]) *
                              (std::sqrt(2 * allowance) + 2 * std::sqrt(double(count) / d_length));
        if (!(std::abs(std::log(now / then)) <
              chance + (d_is_source[i] ? source_power_drift : noise_power_drift)))
            return false;
        for (Eigen::Index j = 0; j < i; ++j) {
            const wide<T> drift = current(i, j) / std::sqrt(now * std::real(current(j, j))) -
                                  d_then(i, j) / std::sqrt(then * std::real(d_then(j, j)));
            if (std::norm(drift) >
                allowance * std::min(d_correlation_times[i], d_correlation_times[j]))
                return false;
        }
    }
    return true;
}

template <class T>
bool steadiness_test<T>::still_separates(const moments<T>& measured) const
{
    if (d_length == 0)
        return false;
    // What is left in the output of a source that pauses is too weak to count.
    const matrix<wide<T>> current = congruence(d_basis, measured.covariance);
    const column<double> per_power = current.diagonal().real().cwiseMax(1).cwiseInverse();
    matrix<double> shared = per_power.asDiagonal() * current.cwiseAbs2() * per_power.asDiagonal();
    shared.diagonal().setZero();
    const double longest =
        *std::max_element(d_correlation_times.begin(), d_correlation_times.end());
    return shared.maxCoeff() <
           mixed_again + (5 + 2 * std::log(shared.rows())) * longest / measured.length;
}

template class steadiness_test<float>;
template class steadiness_test<std::complex<float>>;

} // namespace gr::sparsefusion
