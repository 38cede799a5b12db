#include "emitters/dispersion.h"

#include "detection/arrays.h"
#include "detection/span.h"
#include "emitters/response.h"
#include "linalg/decompositions.h"
#include "separation/rows.h"
#include "support/fourier.h"

#include <numeric>

namespace gr::sparsefusion::events {
namespace {

/// The share of a dimension. A ghost as strong as the noise has it, and that is the weakest to be
/// taken for an emitter. Chance gives under a tenth of it.
constexpr double copied_share = 0.3;

/// Each tile has at least so many independent values. So many tiles follow echoes of 16 of them.
constexpr double least_per_tile = 16, most_tiles = 64;

/// A power ratio (45 dB). What lies further under a signal is its receivers' imperfection.
constexpr double copy_range = 3e4;

/// The shortest tiles, which follow fast motion, and how many of them are taken together for each
/// test. Long ones show slow motion through the noise.
constexpr Eigen::Index turning_tiles = 96;
constexpr std::array<size_t, 3> poolings{ 7, 3, 1 };
constexpr size_t least_turning_tiles = 10;

/// Beats that only shorter tiles follow, above some 30 Hz, average out in a block.
constexpr size_t least_beat_pooling = 3;

/// Power ratios. To the noise: of the strongest axis outside a pause, and of any other whose
/// turning is followed. And the most by which such a one is weaker.
constexpr double audible_axis = 3, clear_axis = 10, axis_range = 100;

/// Ratios of sin² of angles. Two steps in a line lead 4 times as far as one, and two that noise
/// made or of which one is a jump lead no further. Noise passes in under one case of ten.
constexpr double in_line = 2.25;

/// sin² of the angle through which a column turns in all. The blocks follow less by themselves.
constexpr double least_turn = 0.02;

double tiled_coherence(const matrix_view<sample>& white, const matrix_view<sample>& signal,
                       double tiles)
{
    const Eigen::Index length = white.cols() / std::lround(tiles);
    double total = 0;
    spatial_vector last = spatial_vector::Zero(white.rows());
    for (Eigen::Index first = 0; first + length <= white.cols(); first += length) {
        const auto part = signal.middleCols(first, length);
        const spatial_vector next =
            cross_covariance<sample>(white.middleCols(first, length), part) *
            (length / (part.norm() + 1e-30));
        total += last.dot(next).real();
        last = next;
    }
    return total / static_cast<double>(white.cols());
}

/// Orthonormal columns for the signals in each run of `pooling` covariances, all at their median
/// rank. Runs in a pause are left out.
std::vector<spatial_matrix> subspaces_of(const std::vector<spatial_matrix>& tiles, size_t pooling)
{
    std::vector<spatial_matrix> bases;
    series ranks;
    for (auto tile = tiles.begin(); tiles.end() - tile >= ptrdiff_t(pooling); tile += pooling) {
        const spatial_matrix sum = std::accumulate(tile + 1, tile + pooling, *tile);
        auto [powers, axes] = hermitian_eigen(sum);
        const double least = std::max(clear_axis * pooling, powers[0] / axis_range);
        if (powers[0] > audible_axis * pooling) {
            bases.push_back(std::move(axes));
            ranks.push_back(std::max<float>((powers.array() > least).count(), 1));
        }
    }
    if (bases.size() < least_turning_tiles)
        return {};
    const Eigen::Index rank = std::min<Eigen::Index>(quantile(ranks, 0.5), bases[0].cols() - 1);
    for (spatial_matrix& basis : bases)
        basis.conservativeResize(Eigen::NoChange, rank);
    return bases;
}

/// The sign test on all pairs of successive steps.
bool turns_steadily(const std::vector<spatial_matrix>& bases)
{
    const auto apart = [&](size_t i, size_t j) { // Σ sin² of the principal angles
        return bases[i].cols() - bases[i].adjoint().lazyProduct(bases[j]).squaredNorm();
    };
    size_t straight = 0;
    for (size_t i = 1; i + 1 < bases.size(); ++i) {
        const double both = apart(i - 1, i + 1);
        straight += both * std::pow(bases.size() / 2.0, 2) > least_turn &&
                    both > in_line * std::max(apart(i - 1, i), apart(i, i + 1));
    }
    return 2 * (straight + 1) > std::max(bases.size(), least_turning_tiles);
}

/// Each row's spectrum, at the row's own mean power.
matrix<sample> spectra_of(const matrix_view<sample>& rows)
{
    const Eigen::Index size = power_of_two_from(rows.cols());
    const fourier_transform transform(static_cast<int>(size));
    matrix<sample> padded = matrix<sample>::Zero(1, size), result(rows.rows(), size);
    for (Eigen::Index i = 0; i < rows.rows(); ++i) {
        padded.leftCols(rows.cols()) = rows.row(i) / std::sqrt(static_cast<float>(rows.cols()));
        transform(padded.data(), result.row(i).data());
    }
    return result;
}

double tiles_for(const matrix_view<sample>& signal, double oversampling)
{
    return std::min(static_cast<double>(signal.cols()) / oversampling / least_per_tile, most_tiles);
}

/// At unit power, with no point above the level that a tenth of them pass. Two carriers that are
/// close in frequency look like copies of each other, whatever they carry.
matrix<sample> without_lines(matrix<sample> spectrum)
{
    const row_array power = spectrum.array().abs2();
    const float most = quantile({ power.begin(), power.end() }, 0.9);
    spectrum.array() *= (most / power.max(most + 1e-30F)).sqrt();
    return spectrum.stableNormalized() * std::sqrt(static_cast<float>(spectrum.cols()));
}

bool is_testable(const matrix_view<sample>& signal, double oversampling)
{
    return signal.cols() > least_for_dispersion * oversampling && signal.squaredNorm() > 0;
}

} // namespace

bool shows_motion(const matrix_view<sample>& channels, double oversampling)
{
    if (!is_testable(channels, oversampling))
        return false;
    std::vector<spatial_matrix> tiles;
    for (Eigen::Index tile = 0, length = channels.cols() / turning_tiles; tile < turning_tiles;
         ++tile)
        tiles.push_back(covariance<sample>(channels.middleCols(tile * length, length)));
    return std::any_of(poolings.begin(), poolings.end(), [&](size_t pooling) {
        std::vector<spatial_matrix> bases = subspaces_of(tiles, pooling);
        if (turns_steadily(bases))
            return true;
        for (spatial_matrix& basis : bases)
            basis.conservativeResize(Eigen::NoChange, 1);
        return pooling >= least_beat_pooling && turns_steadily(bases);
    });
}

bool shows_echoes(const matrix_view<sample>& channels, const matrix_view<sample>& signal,
                  double oversampling)
{
    if (!is_testable(signal, oversampling))
        return false;
    matrix<sample> rest(channels.rows(), channels.cols());
    apply_matrix<sample>(cross_covariance<sample>(channels, signal) /
                             -covariance<sample>(signal)(0, 0).real(),
                         signal, rest);
    rest += channels;
    matrix<std::complex<double>> spread = covariance<sample>(rest);
    spread.diagonal().array() += 1 + covariance<sample>(channels).trace().real() / copy_range;
    matrix<sample> white(rest.rows(), rest.cols());
    apply_matrix<sample>(hermitian_power(spread, -0.5), rest, white);
    return tiled_coherence(spectra_of(white), spectra_of(signal),
                           tiles_for(signal, oversampling) * oversampling) > copied_share;
}

bool is_copy(const matrix_view<sample>& row, const matrix_view<sample>& signal, double oversampling)
{
    if (!is_testable(signal, oversampling))
        return false;
    const matrix<sample> copy = without_lines(spectra_of(row)),
                         original = without_lines(spectra_of(signal));
    const double tiles = tiles_for(signal, oversampling);
    // A second transform gives the values back, in reverse.
    return tiled_coherence(copy, original, tiles * oversampling) > copied_share ||
           tiled_coherence(spectra_of(copy), spectra_of(original), tiles) > copied_share;
}

} // namespace gr::sparsefusion::events
