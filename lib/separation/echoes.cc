#include "separation/echoes.h"

namespace gr::sparsefusion {

template <class T>
bool holds_echoes(const matrix_view<T>& signals, double memory)
{
    const double chance = 12 * memory / signals.cols();
    for (const Eigen::Index lag : { 1, 4 }) {
        matrix<double> shares = lagged_covariance<T>(signals, lag).cwiseAbs2();
        shares.diagonal().setZero();
        if (shares.maxCoeff() > 0.03 + chance)
            return true;
    }
    return false;
}

template <class T>
double envelope_coupling(const matrix_view<T>& one, const matrix_view<T>& others)
{
    const matrix<float> own = one.array().abs2() - 1, theirs = others.array().abs2() - 1;
    const column<double> scales =
        covariance<float>(theirs).diagonal() * covariance<float>(own)(0, 0);
    return (cross_covariance<float>(theirs, own).col(0).array().abs() /
            (scales.array() + 1e-30).sqrt())
        .maxCoeff();
}

#define INSTANTIATE(T)                                                                             \
    template bool holds_echoes<T>(const matrix_view<T>&, double);                                  \
    template double envelope_coupling<T>(const matrix_view<T>&, const matrix_view<T>&);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
