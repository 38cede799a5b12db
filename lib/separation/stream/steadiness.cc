#include "separation/stream/steadiness.h"

namespace gr::sparsefusion {

template <class T>
void steadiness_test<T>::remember(const components<wide<T>>& found, const moments<T>& measured)
{
    const Eigen::Index channels = measured.mean.size();
    d_basis.resize(channels, channels);
    d_basis.topRows(found.unmixing.rows()) = found.unmixing;
    d_basis.bottomRows(found.rest.rows()) = found.rest;
    d_kinds = found.kinds;
    d_kinds.resize(channels, { false, found.rest_memory });
    // What float sums may get wrong must not count as a change.
    d_rounding = 1e-6 * d_basis.cwiseAbs2() * measured.covariance.diagonal().real();
    d_rounding.array() += 1e-3;
    d_mean = measured.mean;
    d_length = measured.length;
    project(measured);
    d_then = d_now;
}

template <class T>
void steadiness_test<T>::project(const moments<T>& measured)
{
    d_half.noalias() = d_basis.lazyProduct(measured.covariance);
    d_now.noalias() = d_half.lazyProduct(d_basis.adjoint());
    d_shift.resize(d_mean.size());
    for (Eigen::Index i = 0; i < d_shift.size(); ++i)
        d_shift[i] = d_basis.row(i).transpose().cwiseProduct(measured.mean - d_mean).sum();
    d_now.noalias() += d_shift.lazyProduct(d_shift.adjoint());
    d_now.diagonal() += d_rounding;
}

template <class T>
bool steadiness_test<T>::passes(const moments<T>& measured)
{
    if (d_length == 0)
        return false;
    project(measured);
    const Eigen::Index count = d_now.rows();
    // Squared standard errors that chance seldom exceeds in any of the count² entries.
    const double allowance = (is_complex<T> ? 1 : 2) * (5 + 2 * std::log(count)) *
                             (1.0 / d_length + 1.0 / measured.length);
    for (Eigen::Index i = 0; i < count; ++i) {
        const double then = std::real(d_then(i, i)), now = std::real(d_now(i, i));
        // The axes of a flat floor were fitted to its chance unevenness.
        const double chance = std::sqrt(d_kinds[i].memory) *
                              (std::sqrt(2 * allowance) + 2 * std::sqrt(double(count) / d_length));
        if (!(std::abs(std::log(now / then)) < chance + (d_kinds[i].is_source ? 0.7 : 0.01)))
            return false;
        for (Eigen::Index j = 0; j < i; ++j) {
            const wide<T> drift = d_now(i, j) / std::sqrt(now * std::real(d_now(j, j))) -
                                  d_then(i, j) / std::sqrt(then * std::real(d_then(j, j)));
            if (std::norm(drift) > allowance * std::min(d_kinds[i].memory, d_kinds[j].memory))
                return false;
        }
    }
    return true;
}

template class steadiness_test<float>;
template class steadiness_test<std::complex<float>>;

} // namespace gr::sparsefusion
