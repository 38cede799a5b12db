#include "separation/moments.h"

namespace gr::sparsefusion {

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
    if ((mean.array().abs2() > 100 * power.abs()).any()) {
        // So large an offset has left few of a float's digits for the covariance.
        auto centred = d_centred(channels.rows(), length);
        const column<T> offsets = mean.template cast<T>();
        for (Eigen::Index i = 0; i < mean.size(); ++i)
            centred.row(i) = channels.row(i).array() - offsets[i];
        measure_as_given(centred);
        mean += offsets.template cast<wide<T>>();
    }
    for (Eigen::Index i = 0; i < mean.size(); ++i)
        if (power[i] < 1e-30 + 1e-14 * std::norm(mean[i])) {
            covariance.row(i).setZero();
            covariance.col(i).setZero();
        }
    return true;
}

template class moments<float>;
template class moments<std::complex<float>>;

} // namespace gr::sparsefusion
