#include "separation/statistics/moments.h"

#include "kernels/inner_products.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion {
namespace {

/// An offset with more power than this, against the rest, leaves too few of a float's digits.
constexpr double largest_offset = 100;

/// A variance under this share of the squared mean is the rounding of a constant float.
constexpr double constant_channel = 1e-14;

} // namespace

template <class T>
void moments<T>::measure_as_given(const T* const* channels, Eigen::Index count)
{
    mean.resize(count);
    covariance.resize(count, count);
    kernels::gram<T>(channels, count, length, covariance.data(), mean.data());
    mean *= 1.0 / length;
    covariance = covariance * (1.0 / length) - mean.lazyProduct(mean.adjoint());
}

template <class T>
bool moments<T>::measure(const matrix_view<T>& channels)
{
    return measure(kernels::rows_of(channels), channels.rows(), channels.cols());
}

template <class T>
bool moments<T>::measure(const T* const* channels, Eigen::Index count, Eigen::Index samples)
{
    length = samples;
    measure_as_given(channels, count);
    if (!covariance.allFinite())
        return false;

    const auto power = covariance.diagonal().real().array();
    if ((mean.array().abs2() > largest_offset * power.abs()).any()) {
        matrix<T> centred(count, length);
        const column<T> offsets = mean.template cast<T>();
        for (Eigen::Index i = 0; i < mean.size(); ++i)
            centred.row(i) = column<T>::Map(channels[i], length).array() - offsets[i];
        measure_as_given(kernels::rows_of(centred), count);
        mean += offsets.template cast<wide<T>>();
    }
    for (Eigen::Index i = 0; i < mean.size(); ++i)
        if (power[i] < 1e-30 + constant_channel * std::norm(mean[i])) {
            covariance.row(i).setZero();
            covariance.col(i).setZero();
        }
    centre = mean;
    return true;
}

template <class T>
void moments<T>::recentre(const column<wide<T>>& point)
{
    const column<wide<T>> before = mean - centre, after = mean - point;
    covariance += after.lazyProduct(after.adjoint()) - before.lazyProduct(before.adjoint());
    centre = point;
}

template class moments<float>;
template class moments<std::complex<float>>;

} // namespace gr::sparsefusion
