#pragma once

#include "separation/rows.h"

#include <algorithm>
#include <functional>

namespace gr::sparsefusion {

/// A larger magnitude is too large to square and sum in a float.
constexpr float largest_sample = 1e15F;

/// Neither NaN nor too large.
template <class T>
bool is_good_sample(T sample)
{
    return std::abs(std::real(sample)) + std::abs(std::imag(sample)) < largest_sample;
}

/// A quick test, which no bad sample escapes.
template <class T>
bool may_hold_bad_samples(const matrix_view<T>& channels)
{
    double energy = 0;
    for (Eigen::Index i = 0; i < channels.rows(); ++i)
        energy += std::real(covariance<T>(channels.row(i))(0, 0)) * channels.cols();
    return !(energy < largest_sample * largest_sample / 4);
}

/// Replaces samples that are NaN, infinite or too large to square and sum in a float, and returns
/// whether there may have been any.
///
/// In a channel that is mostly bad they become zeros, as in a dead one. Otherwise every channel
/// repeats the last good instant, which is still a mixture of the sources; a gap in one channel
/// alone would look like a new source.
template <class T>
bool repair_samples(matrix_span<T> channels)
{
    const auto is_good = [](T sample) { return is_good_sample(sample); };
    if (!may_hold_bad_samples<T>(channels))
        return false;
    for (auto channel : channels.rowwise())
        if (2 * std::count_if(channel.begin(), channel.end(), is_good) < channel.size())
            std::replace_if(channel.begin(), channel.end(), std::not_fn(is_good), T(0));

    const auto is_good_at = [&](Eigen::Index t) {
        return channels.col(t).unaryExpr(is_good).all();
    };
    Eigen::Index good = 0;
    while (good < channels.cols() && !is_good_at(good))
        ++good;
    if (good == channels.cols())
        channels.setZero();
    for (Eigen::Index t = 0; t < channels.cols(); ++t)
        if (is_good_at(t))
            good = t;
        else
            channels.col(t) = channels.col(good);
    return true;
}

} // namespace gr::sparsefusion
