#include "separation/estimation/echoes.h"

#include "linalg/decompositions.h"
#include <gnuradio/sparsefusion/joint_diagonalization.h>

namespace gr::sparsefusion {

namespace {

/// Echoes begin at a step down of 9 dB that ends 15 dB below the strongest axis.
constexpr double echo_step = 8, echo_depth = 32;

/// The squared lagged correlation that is left between rows of one source: -18 dB.
constexpr double least_echo = 0.015;

/// Distortion follows its source's power; an independent signal's correlates less than this.
constexpr double coupled_envelopes = 0.3;

/// Whether these whitened rows, strongest first, hold filtered copies of one signal. Their lagged
/// covariances are then not jointly diagonalizable, as those of independent sources always are.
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
    const signature strongest = signature_of(whitened.data(), whitened.cols());
    const double observations = whitened.cols() / (strongest.correlation_time() *
                                                   (1 + std::max(strongest.kurtosis, 0.0) / 2));
    return residuals.maxCoeff() > least_echo + 3 * whitened.rows() / observations;
}

/// The largest correlation between the power of `one` such row and that of one of `others`.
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

} // namespace

template <class T>
Eigen::Index axes_above_echoes(const matrix_view<T>& rows, const column<double>& powers,
                               Eigen::Index counted, Eigen::Index least)
{
    Eigen::Index strong = rows.rows();
    // Real sensors' sources, such as a heart's three dimensions, may be dependent and wanted.
    for (Eigen::Index cut = counted - 1; is_complex<T> && cut >= std::max<Eigen::Index>(least, 1);
         --cut) {
        if (cut != least &&
            powers[cut] > std::min(powers[cut - 1] / echo_step, powers[0] / echo_depth))
            continue;
        if (!holds_echoes<T>(rows.topRows(strong)))
            break;
        strong = cut;
    }
    return strong;
}

// Echoes are neither white nor confined to one channel, so down here it takes more than elsewhere.
template <class T>
bool is_source_among_echoes(const matrix_view<T>& row, const signature& signal,
                            const matrix_view<T>& strong)
{
    // Distortion comes in bursts too, but it fills more than a third of the band.
    const bool narrow_bursts = signal.kurtosis > 0.4 && signal.correlation_time() > 3;
    if (signal.gaussian || !(signal.has_steady_envelope() || narrow_bursts))
        return false;
    matrix<T> together(strong.rows() + 1, strong.cols());
    together << strong, row;
    return envelope_coupling<T>(row, strong) < coupled_envelopes && !holds_echoes<T>(together);
}

#define INSTANTIATE(T)                                                                             \
    template Eigen::Index axes_above_echoes<T>(const matrix_view<T>&, const column<double>&,       \
                                               Eigen::Index, Eigen::Index);                        \
    template bool is_source_among_echoes<T>(const matrix_view<T>&, const signature&,               \
                                            const matrix_view<T>&);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
