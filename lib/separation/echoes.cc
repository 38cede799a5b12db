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
bool follows_envelope(const matrix_view<T>& weak, const matrix_view<T>& strong)
{
    const matrix<float> own = weak.array().abs2() - 1;
    const matrix<float> others = strong.array().abs2() - 1;
    const auto correlations = cross_covariance<float>(others, own).array().eval();
    const auto scales =
        (covariance<float>(others).diagonal() * covariance<float>(own)(0, 0)).eval();
    return (correlations > 0.3 * scales.array().sqrt()).any();
}

#define INSTANTIATE(T)                                                                             \
    template bool holds_echoes<T>(const matrix_view<T>&, double);                                  \
    template bool follows_envelope<T>(const matrix_view<T>&, const matrix_view<T>&);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
