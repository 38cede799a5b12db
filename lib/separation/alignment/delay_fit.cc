#include "separation/alignment/delay_fit.h"

#include "linalg/decompositions.h"
#include "separation/alignment/delay_step.h"

#include <gnuradio/sparsefusion/joint_diagonalization.h>

#include <Eigen/LU>

#include <numeric>

namespace gr::sparsefusion {
namespace {

/// A step that would gain fewer nats per sample than this moves no delay by much over 0.02.
constexpr double least_promise = 5e-5;
/// As a share of a band's power, above the rounding of float sums (−57 dB). It keeps empty bands
/// and noiseless mixtures positive definite.
constexpr double band_loading = 2e-6;

/// Each diagonalization ends at a leak of −60 dB, or after so many steps from a cold start and from
/// the last delays' diagonalizer. The descent's steps are half a sample at most.
constexpr double band_tolerance = 1e-3;
constexpr int cold_steps = 20, warm_steps = 5, most_delay_steps = 30;

/// The bands at some delays, as diagonal as they get.
struct diagonal_bands {
    matrix<std::complex<double>> diagonalizer; ///< B
    cross_spectra bands;                       ///< B S Bᴴ
    const occupied_bands* occupied;
    double cost = 0;

    double power(size_t band, Eigen::Index i) const { return bands[band](i, i).real(); }
};

diagonal_bands diagonalize_bands(const cross_spectra& spectra, const column<double>& delays,
                                 const occupied_bands& occupied,
                                 const matrix<std::complex<double>>& start)
{
    const int band_count = occupied.count;
    const cross_spectra all = advanced_bands(spectra, delays, band_count);
    diagonal_bands result{ {}, {}, &occupied };
    for (const int band : occupied.indices)
        result.bands.push_back(all[band]);
    column<std::complex<double>> total = column<std::complex<double>>::Zero(delays.size());
    for (const auto& band : result.bands)
        total += band.diagonal();
    for (auto& band : result.bands)
        band.diagonal() += band_loading * (band.diagonal() + total / band_count);

    const int iterations = start.size() == 0 ? cold_steps : warm_steps;
    result.diagonalizer = joint_diagonalize<std::complex<double>>(
                              result.bands, { solver::pham, {}, start, band_tolerance, iterations })
                              .diagonalizer;
    result.cost = -2 * log_determinant(result.diagonalizer) * result.bands.size() / band_count;
    for (auto& band : result.bands) {
        band = congruence(result.diagonalizer, band);
        result.cost += band.diagonal().real().array().log().sum() / band_count;
    }
    return result;
}

/// Every piece at the same delays.
struct diagonal_pieces {
    column<double> delays;
    std::vector<diagonal_bands> each;
    double cost = 0; ///< their mean

    /// Each starts from its diagonalizer in `near`, if that is given.
    diagonal_pieces(const std::vector<still_piece>& pieces, const column<double>& at,
                    const diagonal_pieces* near = nullptr)
        : delays(at)
    {
        for (size_t k = 0; k < pieces.size(); ++k) {
            each.push_back(diagonalize_bands(pieces[k].spectra, at, pieces[k].bands,
                                             near ? near->each[k].diagonalizer
                                                  : matrix<std::complex<double>>()));
            cost += each[k].cost / pieces.size();
        }
    }
};

delay_fit fit_of(const diagonal_pieces& pieces)
{
    double misfit = 0;
    for (const diagonal_bands& fitted : pieces.each)
        for (const auto& band : fitted.bands)
            misfit += (band.diagonal().real().array().log().sum() - log_determinant(band)) /
                      fitted.occupied->count;
    return { pieces.delays, pieces.cost, misfit / pieces.each.size() };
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
        const int count = fitted.occupied->count;
        Eigen::Matrix<double, 5, 5> products = Eigen::Matrix<double, 5, 5>::Zero();
        Eigen::Vector<std::complex<double>, 5> projections =
            Eigen::Vector<std::complex<double>, 5>::Zero();
        for (size_t band = 0; band < fitted.bands.size(); ++band) {
            const double r = std::sqrt(fitted.power(band, j) / fitted.power(band, i));
            const double frequency = band_frequency(fitted.occupied->indices[band], count);
            const double per_power = 1 / (r * fitted.power(band, i));
            const Eigen::Vector<double, 5> shapes(r, 1 / r, per_power, frequency * r,
                                                  frequency / r);
            products += shapes * shapes.transpose() / count;
            projections += shapes * (fitted.bands[band](i, j) * (per_power / count));
        }
        constexpr double loading = 1e-4; // sources of one spectrum have one shape
        products.diagonal().head<3>() *= 1 + loading;
        const Eigen::Matrix<double, 2, 3> explained =
            products.bottomLeftCorner<2, 3>() * products.topLeftCorner<3, 3>().inverse();
        curvature =
            products.bottomRightCorner<2, 2>() - explained * products.topRightCorner<3, 2>();
        slope = projections.tail<2>() - explained * projections.head<3>();
    }
};

/// Adds a piece's part to the normal equations of the delays.
void add_equations(const diagonal_bands& fitted, matrix<double>& curvature, column<double>& slope)
{
    const matrix<std::complex<double>>& unmixing = fitted.diagonalizer;
    const matrix<std::complex<double>> mixing = inverse(unmixing);
    const Eigen::Index count = unmixing.rows();
    matrix<std::complex<double>> effect(2, count); // of each delay on a pair's two shapes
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
}

delay_step step_from(const diagonal_pieces& pieces)
{
    const Eigen::Index count = pieces.delays.size();
    matrix<double> curvature = matrix<double>::Zero(count, count);
    column<double> slope = column<double>::Zero(count);
    for (const diagonal_bands& fitted : pieces.each)
        add_equations(fitted, curvature, slope);
    return gauss_newton_step(curvature / pieces.each.size(), slope / pieces.each.size());
}

} // namespace

occupied_bands::occupied_bands(const cross_spectra& spectra, int bands) : count(bands)
{
    // A band is empty if it is within 3 dB of the quietest, and no two channels cohere in it.
    constexpr double quiet = 2, incoherent = 0.1;
    constexpr size_t fewest = 3; // that show a slope of phase
    column<double> powers = column<double>::Zero(count), coherences = powers;
    for (size_t bin = 0; bin < spectra.size(); ++bin) {
        const column<double> own = spectra[bin].diagonal().real().cwiseMax(1e-150);
        matrix<double> shared =
            spectra[bin].cwiseAbs2().cwiseQuotient(own.lazyProduct(own.transpose()));
        shared.diagonal().setZero();
        powers[bin * count / spectra.size()] += own.sum();
        coherences[bin * count / spectra.size()] += shared.maxCoeff() * count / spectra.size();
    }
    for (int band = 0; band < count; ++band)
        if (powers[band] > quiet * powers.minCoeff() || coherences[band] > incoherent)
            indices.push_back(band);
    if (indices.size() < fewest) {
        indices.resize(count);
        std::iota(indices.begin(), indices.end(), 0);
    }
}

delay_descent descend_to_delays(const std::vector<still_piece>& pieces)
{
    diagonal_pieces best(pieces, column<double>::Zero(pieces.front().spectra.front().rows()));
    const delay_fit start = fit_of(best);
    for (int iteration = 0; iteration < most_delay_steps; ++iteration) {
        const delay_step step = step_from(best);
        if (!(step.promise > least_promise))
            break;
        const column<double> delays = best.delays + step.change;
        diagonal_pieces next(pieces, delays, &best);
        if (next.cost > best.cost) // B may have been left too far behind
            next = { pieces, delays };
        if (next.cost > best.cost) // or the step too long
            next = { pieces, best.delays + step.change / 4, &best };
        if (next.cost > best.cost)
            break;
        best = std::move(next);
    }
    return { start, fit_of(best) };
}

} // namespace gr::sparsefusion
