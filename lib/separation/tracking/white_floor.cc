#include "separation/tracking/white_floor.h"

#include "linalg/decompositions.h"
#include "separation/estimation/model_tests.h"
#include "separation/rows.h"

namespace gr::sparsefusion {
namespace {

/// The rows of the space-time covariance, which then costs less than a solution; and the fewest
/// delays that part a signal of a third of the band from the rest.
constexpr Eigen::Index space_time_rows = 32, fewest_delays = 4;

/// The floor is this share of the eigenvalues.
constexpr double floor_part = 0.25;

/// Noise below this share of the weakest axis (-13 dB) does not mislead the estimator.
constexpr double harmless_noise = 0.05;

/// The power of white noise on a channel, if a test of sphericity finds it bare. It lies below the
/// `weakest` axis by more than chance, since a floor at that level may be a white source.
std::optional<double> white_floor(const matrix_view<std::complex<float>>& rows,
                                  const column<std::complex<double>>& mean, double weakest)
{
    using W = std::complex<double>;
    const Eigen::Index size = rows.rows(), delays = space_time_rows / size;
    matrix<W> stacked = matrix<W>::Zero(size * delays, size * delays);
    for (Eigen::Index lag = 0; lag < delays; ++lag) {
        // Sums over one length make the whole the covariance of a stretch between zeros.
        const matrix<W> lagged =
            (lagged_covariance<std::complex<float>>(rows, lag) - mean.lazyProduct(mean.adjoint())) *
            (1 - double(lag) / rows.cols());
        for (Eigen::Index k = lag; k < delays; ++k)
            stacked.block(k * size, (k - lag) * size, size, size) = lagged;
    }
    const column<double> floor =
        hermitian_eigen(stacked).values.tail(Eigen::Index(floor_part * stacked.rows()));
    // The ratio of the widest eigenvalues of noise (Marchenko and Pastur 1967).
    const double spread = std::pow(1 + std::sqrt(double(stacked.rows()) / rows.cols()), 4);
    if (floor.maxCoeff() < spread * floor.minCoeff() && std::sqrt(spread) * floor.mean() < weakest)
        return floor.mean();
    return std::nullopt;
}

} // namespace

void solve_above_white_floor(const matrix_view<std::complex<float>>& rows,
                             const moments<std::complex<float>>& measured,
                             estimator<std::complex<float>>& estimate,
                             components<std::complex<double>>& found)
{
    const Eigen::Index size = rows.rows();
    const auto is_filled = [](const component_traits& kind) {
        return kind.resolved && (kind.is_source || kind.signal.differs_from({}));
    };
    if (size < 2 || size * fewest_delays > space_time_rows || found.size() < size ||
        found.sources() + 1 < size ||
        !std::all_of(found.kinds.begin(), found.kinds.end(), is_filled))
        return;
    const double weakest = found.axes.colouring.col(size - 1).squaredNorm();
    const auto noise = white_floor(rows, measured.mean, weakest);
    if (!noise || *noise < harmless_noise * weakest)
        return;
    components<std::complex<double>> better = estimate(rows, measured, { size, 0, *noise });
    better.ghosts = found.ghosts;
    better.leak = found.leak;
    better.incoherent = found.incoherent;
    better.overloaded = found.overloaded;
    settle_like_gaussians(better);
    if (better.size() == size)
        found = std::move(better);
}

} // namespace gr::sparsefusion
