#include "separation/stream/echoes.h"

#include "linalg/decompositions.h"
#include "separation/profile.h"
#include <gnuradio/sparsefusion/joint_diagonalization.h>

namespace gr::sparsefusion {

template <class T>
bool holds_echoes(const matrix_view<T>& whitened)
{
    std::vector<matrix<wide<T>>> lagged;
    for (const Eigen::Index lag : { 1, 2, 4 })
        lagged.push_back(lagged_covariance<T>(whitened, lag));
    const auto basis =
        joint_diagonalize<wide<T>>(lagged, { solver::jacobi, {}, {}, 1e-2, 10 }).diagonalizer;
    column<double> residuals = column<double>::Zero(whitened.rows());
    for (const auto& one : lagged) {
        const matrix<double> shares = congruence(basis, one).cwiseAbs2();
        residuals += shares.rowwise().sum() - shares.diagonal();
    }

    // Narrow spectra and short bursts both leave fewer independent observations.
    const profile strongest = profile_of(whitened.data(), whitened.cols());
    const double observations =
        whitened.cols() / (strongest.memory() * (1 + std::max(strongest.kurtosis, 0.0) / 2));
    return residuals.maxCoeff() > 0.015 + 3 * whitened.rows() / observations;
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
    template bool holds_echoes<T>(const matrix_view<T>&);                                          \
    template double envelope_coupling<T>(const matrix_view<T>&, const matrix_view<T>&);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
