#include "separation/alignment/lags.h"

#include "separation/rows.h"
#include "support/fourier.h"

#include <algorithm>

namespace gr::sparsefusion {
namespace {

/// A peak's power must be 6 dB above any near the present lag, and 16 dB above the median, which
/// chance reaches once in 10¹² lags.
constexpr float better_peak = 4, significant_peak = 40;

/// Channels whose squared correlation is above this are in step: no peak could be 6 dB higher.
constexpr double in_step_correlation = 1 / better_peak;

/// The channels' squared correlation at one lag. It is taken in short blocks, since over a long
/// one fading can cancel it, and a periodic signal would then peak a period away.
template <class T>
double correlation_at(const matrix_view<T>& centred, Eigen::Index channel, Eigen::Index reference,
                      Eigen::Index lag)
{
    using Eigen::Index;
    constexpr Index block = 512;
    const Index length = centred.cols() - std::abs(lag);
    double sum = 0;
    for (Index t = 0; t < length; t += block) {
        const Index count = std::min(block, length - t);
        sum += count * std::norm(cross_covariance<T>(
                           centred.block(channel, std::max<Index>(lag, 0) + t, 1, count),
                           centred.block(reference, std::max<Index>(-lag, 0) + t, 1, count))(0, 0));
    }
    return sum / length;
}

} // namespace

template <class T>
bool improve_lags(const matrix_view<T>& channels, std::vector<Eigen::Index>& lags,
                  Eigen::Index slack)
{
    using Eigen::Index;
    using spectrum = column<std::complex<float>>;
    const Index reach = std::min(longest_lag, channels.cols() / 2);
    if (reach <= slack)
        return false;
    matrix<T> rows = channels.colwise() - row_means<T>(channels).template cast<T>();
    std::vector<Index> live;
    for (Index i = 0; i < rows.rows(); ++i)
        if (const double power = std::real(covariance<T>(rows.row(i))(0, 0)); power > 1e-30) {
            rows.row(i) *= static_cast<float>(1 / std::sqrt(power));
            live.push_back(i);
        }

    const Index size = transform_size(rows.cols() + reach);
    spectrum padded, reference, product(size), correlation(size);
    const auto transform = [&](Index channel) {
        padded.setZero(size);
        padded.head(rows.cols()) = rows.row(channel).template cast<std::complex<float>>();
        spectrum result(size);
        fourier_transform(int(size), fourier_transform::forward)(padded.data(), result.data());
        return result;
    };

    bool changed = false;
    for (size_t k = 1; k < live.size(); ++k) {
        const Index channel = live[k], present = lags[channel] - lags[live[0]];
        const double now =
            std::abs(present) > reach ? 1 : correlation_at<T>(rows, channel, live[0], present);
        if (now > in_step_correlation)
            continue;
        if (reference.size() == 0)
            reference = transform(live[0]).conjugate() / float(size);
        product = transform(channel).cwiseProduct(reference);
        fourier_transform(int(size), fourier_transform::backward)(product.data(),
                                                                  correlation.data());
        column<float> powers(2 * reach + 1);
        powers << correlation.tail(reach).cwiseAbs2(), correlation.head(reach + 1).cwiseAbs2();

        Index best = 0;
        const float peak = powers.maxCoeff(&best);
        // Periodic signals peak again and again, and two may cancel at the true lag by chance. So
        // the peak must stand above all lags up to halfway from the present one, and above its
        // own mirror image about that.
        const Index radius = std::max(slack, std::abs(best - reach - present) / 2);
        const Index from = std::max<Index>(reach + present - radius, 0);
        const Index end = std::min(reach + present + radius + 1, powers.size());
        const Index mirror = std::clamp<Index>(2 * (reach + present) - best, 0, 2 * reach);
        const float nearby = std::max(powers.segment(from, end - from).maxCoeff(), powers[mirror]);
        std::nth_element(powers.begin(), powers.begin() + reach, powers.end());
        if (peak > better_peak * nearby && peak > significant_peak * powers[reach] &&
            std::abs(lags[live[0]] + best - reach) <= reach &&
            correlation_at<T>(rows, channel, live[0], best - reach) > better_peak * now) {
            lags[channel] = lags[live[0]] + best - reach;
            changed = true;
        }
    }
    return changed;
}

template bool improve_lags<float>(const matrix_view<float>&, std::vector<Eigen::Index>&,
                                  Eigen::Index);
template bool improve_lags<std::complex<float>>(const matrix_view<std::complex<float>>&,
                                                std::vector<Eigen::Index>&, Eigen::Index);

} // namespace gr::sparsefusion
