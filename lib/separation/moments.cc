#include "separation/moments.h"

#include "kernels/inner_products.h"
#include "kernels/row_pointers.h"

namespace gr::sparsefusion {

template <class T>
void moments<T>::measure_as_given(const matrix_view<T>& channels)
{
    length = channels.cols();
    mean.resize(channels.rows());
    covariance.resize(channels.rows(), channels.rows());
    kernels::gram<T>(kernels::rows_of(channels), channels.rows(), length, covariance.data(),
                     mean.data());
    mean *= 1.0 / length;
    for (Eigen::Index i = 0; i < mean.size(); ++i)
        covariance.row(i) = covariance.row(i) * (1.0 / length) - mean[i] * mean.adjoint();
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
        d_offsets = mean.template cast<T>().template cast<wide<T>>();
        for (Eigen::Index i = 0; i < mean.size(); ++i)
            centred.row(i) = channels.row(i).array() - T(d_offsets[i]);
        measure_as_given(centred);
        mean += d_offsets;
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
