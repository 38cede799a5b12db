#include "separation/statistics/moments.h"

namespace gr::sparsefusion {
namespace {

/// An offset with more power than this, against the rest, leaves too few of a float's digits.
constexpr double largest_offset = 100;

/// A variance under this share of the squared mean is the rounding of a constant float.
constexpr double constant_channel = 1e-14;

} // namespace

template <class T>
void moments<T>::measure_as_given(const matrix_view<T>& channels)
{
    length = channels.cols();
    const matrix<wide<T>> both = covariance_and_means<T>(channels);
    mean = both.row(channels.rows());
    covariance = both.topRows(channels.rows()) - mean.lazyProduct(mean.adjoint());
}

template <class T>
bool moments<T>::measure(const matrix_view<T>& channels)
{
    measure_as_given(channels);
    if (!covariance.allFinite())
        return false;

    const auto power = covariance.diagonal().real().array();
    if ((mean.array().abs2() > largest_offset * power.abs()).any()) {
        matrix<T> centred(channels.rows(), length);
        const column<T> offsets = mean.template cast<T>();
        for (Eigen::Index i = 0; i < mean.size(); ++i)
            centred.row(i) = channels.row(i).array() - offsets[i];
        measure_as_given(centred);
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
