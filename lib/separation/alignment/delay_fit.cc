#include "separation/alignment/delay_fit.h"

#include "linalg/decompositions.h"
#include "separation/alignment/delay_step.h"

#include <gnuradio/sparsefusion/joint_diagonalization.h>

#include <Eigen/LU>

namespace gr::sparsefusion {
namespace {

/// The bands at some delays, as diagonal as they get.
struct diagonal_bands {
    column<double> delays;
    matrix<std::complex<double>> diagonalizer; ///< B
    cross_spectra bands;                       ///< B S Bᴴ
    double cost = 0;

    double power(size_t band, Eigen::Index i) const { return bands[band](i, i).real(); }
};

diagonal_bands diagonalize_bands(const cross_spectra& spectra, const column<double>& delays,
                                 int band_count, const matrix<std::complex<double>>& start)
{
    diagonal_bands result{ delays, {}, advanced_bands(spectra, delays, band_count) };
    column<std::complex<double>> total = column<std::complex<double>>::Zero(delays.size());
    for (const auto& band : result.bands)
        total += band.diagonal();
    // Keeps empty bands and noiseless mixtures positive definite, in spite of float sums.
    for (auto& band : result.bands)
        band.diagonal() += 2e-6 * (band.diagonal() + total / band_count);

    const int iterations = start.size() == 0 ? 20 : 5;
    result.diagonalizer = joint_diagonalize<std::complex<double>>(
                              result.bands, { solver::pham, {}, start, 1e-3, iterations })
                              .diagonalizer;
    result.cost = -2 * log_determinant(result.diagonalizer);
    for (auto& band : result.bands) {
        band = congruence(result.diagonalizer, band);
        result.cost += band.diagonal().real().array().log().sum() / band_count;
    }
    return result;
}

delay_fit fit_of(const diagonal_bands& fitted)
{
    double misfit = 0;
    for (const auto& band : fitted.bands)
        misfit += band.diagonal().real().array().log().sum() - log_determinant(band);
    return { fitted.delays, fitted.cost, misfit / fitted.bands.size() };
}

/// What the bands say about one pair of sources. Across the bands, a leak of j into i shows as a
/// coherence in proportion to r = √(power j / power i), a leak of i into j to 1 / r, and the noise
/// that they share to 1 / √(power i · power j). A delay adds the first two shapes times the
/// frequency. These are the normal equations of a delay's shapes, with the others projected out.
struct pair_equations {
    Eigen::Matrix2d curvature;
    Eigen::Vector2cd slope;

    pair_equations(const diagonal_bands& fitted, Eigen::Index i, Eigen::Index j)
    {
        const int count = fitted.bands.size();
        Eigen::Matrix<double, 5, 5> products = Eigen::Matrix<double, 5, 5>::Zero();
        Eigen::Vector<std::complex<double>, 5> projections =
            Eigen::Vector<std::complex<double>, 5>::Zero();
        for (int band = 0; band < count; ++band) {
            const double r = std::sqrt(fitted.power(band, j) / fitted.power(band, i));
            const double frequency = band_frequency(band, count);
            const double per_power = 1 / (r * fitted.power(band, i));
            const Eigen::Vector<double, 5> shapes(r, 1 / r, per_power, frequency * r,
                                                  frequency / r);
            products += shapes * shapes.transpose() / count;
            projections += shapes * (fitted.bands[band](i, j) * (per_power / count));
        }
        products.diagonal().head<3>() *= 1 + 1e-4; // sources of one spectrum have one shape
        const Eigen::Matrix<double, 2, 3> explained =
            products.bottomLeftCorner<2, 3>() * products.topLeftCorner<3, 3>().inverse();
        curvature =
            products.bottomRightCorner<2, 2>() - explained * products.topRightCorner<3, 2>();
        slope = projections.tail<2>() - explained * projections.head<3>();
    }
};

delay_step step_from(const diagonal_bands& fitted)
{
    const matrix<std::complex<double>>& unmixing = fitted.diagonalizer;
    const matrix<std::complex<double>> mixing = inverse(unmixing);
    const Eigen::Index count = unmixing.rows();
    matrix<double> curvature = matrix<double>::Zero(count, count);
    column<double> slope = column<double>::Zero(count);
    matrix<std::complex<double>> effect(2,
                                        count); // of each channel's delay on a pair's two shapes
    for (Eigen::Index i = 0; i < count; ++i)
        for (Eigen::Index j = 0; j < i; ++j) {
            const pair_equations pair(fitted, i, j);
            effect.row(0) = unmixing.row(i).cwiseProduct(mixing.col(j).transpose());
            effect.row(1) = -unmixing.row(j).cwiseProduct(mixing.col(i).transpose()).conjugate();
            effect *= std::complex<double>(0, 1);
            const matrix<std::complex<double>> weighted = pair.curvature.lazyProduct(effect);
            curvature += effect.adjoint().lazyProduct(weighted).real();
            slope += effect.adjoint().lazyProduct(pair.slope).real();
        }
    return gauss_newton_step(curvature, slope);
}

} // namespace

delay_descent descend_to_delays(const cross_spectra& spectra, int bands)
{
    diagonal_bands best =
        diagonalize_bands(spectra, column<double>::Zero(spectra.front().rows()), bands, {});
    const delay_fit start = fit_of(best);
    for (int iteration = 0; iteration < 30; ++iteration) {
        const delay_step step = step_from(best);
        if (!(step.promise > 2e-4))
            break;
        const column<double> delays = best.delays + step.change;
        diagonal_bands next = diagonalize_bands(spectra, delays, bands, best.diagonalizer);
        if (next.cost > best.cost) // B may have been left too far behind
            next = diagonalize_bands(spectra, delays, bands, {});
        if (next.cost > best.cost)
            break;
        best = std::move(next);
    }
    return { start, fit_of(best) };
}

} // namespace gr::sparsefusion
