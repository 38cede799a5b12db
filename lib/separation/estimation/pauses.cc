#include "separation/estimation/pauses.h"

#include "linalg/decompositions.h"
#include "separation/statistics/matrices.h"

#include <gnuradio/sparsefusion/joint_diagonalization.h>

#include <numeric>

namespace gr::sparsefusion {
namespace {

/// A power this far down is a pause.
constexpr double pause_level = 0.1;

/// A block's power, against the mean, at which a source is clearly on the air.
constexpr double on_air_level = 0.3;

/// Below this (−3 dB) it may be all noise, which unmixing raises where columns come close.
constexpr double quiet_level = 0.5;

/// Added to each block, so that no silence is trusted below -50 dB.
constexpr double deepest_pause = 1e-5;

/// A block has so many samples, and so many per source, for a covariance good to about 1 dB. Fewer
/// blocks than the first show no pause, and more than the second cost more than they tell.
constexpr Eigen::Index shortest_pause = 64, pause_per_source = 16;
constexpr Eigen::Index fewest_pause_blocks = 4, most_pause_blocks = 64;

/// The descent starts near its end, and stops at a leak of −60 dB.
constexpr double pause_tolerance = 1e-3;
constexpr int most_pause_steps = 12;

/// Outputs that pause together hold noise, which unmixing has correlated. The criterion would
/// decorrelate it, and pay with a leak between their sources. So this clears the correlation that
/// the other outputs do not explain: that of the Schur complement.
template <class W>
matrix<W> without_noise_correlation(matrix<W> block)
{
    std::vector<Eigen::Index> quiet;
    for (Eigen::Index i = 0; i < block.rows(); ++i)
        if (std::real(block(i, i)) < quiet_level)
            quiet.push_back(i);
    if (quiet.size() < 2)
        return block;
    matrix<W> noise = inverse<W>(inverse(block)(quiet, quiet));
    noise.diagonal().setZero();
    block(quiet, quiet) -= noise;
    return block;
}

template <class W>
std::vector<size_t> groups_by_pauses(const std::vector<matrix<W>>& blocks,
                                     const matrix<W>& diagonalizer,
                                     const std::vector<signature>& signatures)
{
    std::vector<column<double>> powers;
    powers.reserve(blocks.size());
    for (const matrix<W>& block : blocks)
        powers.emplace_back(congruence(diagonalizer, block).diagonal().real());
    const auto told_apart = [&](size_t i, size_t j) {
        // A steady envelope never pauses, though two near one frequency beat as if they did.
        if (signatures[i].has_steady_envelope() && signatures[j].has_steady_envelope())
            return false;
        return std::any_of(powers.begin(), powers.end(), [&](const column<double>& power) {
            const auto [quiet, loud] = std::minmax(power[i], power[j]);
            return loud > on_air_level && quiet < pause_level * std::min(loud, 1.0);
        });
    };

    std::vector<size_t> groups(diagonalizer.rows());
    std::iota(groups.begin(), groups.end(), 0);
    for (size_t i = 0; i < groups.size(); ++i)
        for (size_t j = 0; j < i; ++j)
            if (!told_apart(i, j))
                std::replace(groups.begin(), groups.end(), size_t(groups[i]), size_t(groups[j]));
    return groups;
}

} // namespace

template <class T>
std::optional<pause_solution<wide<T>>> sharpen_at_pauses(const matrix_view<T>& sources,
                                                         const std::vector<signature>& signatures)
{
    using W = wide<T>;
    const Eigen::Index count = sources.rows();
    const Eigen::Index block_count = std::min(
        sources.cols() / std::max(shortest_pause, pause_per_source * count), most_pause_blocks);
    if (count < 2 || block_count < fewest_pause_blocks)
        return std::nullopt;

    const matrix<W> identity = matrix<W>::Identity(count, count);
    matrix_set<T> blocks;
    bool pauses = false;
    for (matrix<W>& block : block_covariances<T>(sources, block_count)) {
        const double power = std::real(block.trace());
        if (power < 2 * pause_level)
            continue; // all are silent, so it holds only noise
        // No eigenvalue lies further from 1 than this norm, which spares most blocks the test.
        if (!pauses && (block - identity).norm() > 1 - pause_level)
            pauses = !cholesky<W>(block - pause_level * identity);
        blocks.emplace_back(block + deepest_pause * (1 + power) * identity);
    }
    if (!pauses)
        return std::nullopt;
    for (matrix<W>& block : blocks)
        block = without_noise_correlation(std::move(block));
    const matrix<W> sharper =
        joint_diagonalize<W>(blocks,
                             { solver::pham, {}, identity, pause_tolerance, most_pause_steps })
            .diagonalizer;
    if (!sharper.allFinite())
        return std::nullopt;

    // Within a group the criterion is blind, so what it did there is undone.
    const auto groups = groups_by_pauses(blocks, sharper, signatures);
    matrix<W> within = sharper;
    for (Eigen::Index i = 0; i < count; ++i)
        for (Eigen::Index j = 0; j < count; ++j)
            if (groups[i] != groups[j])
                within(i, j) = 0;
    if (log_determinant(within) < log_determinant(sharper) - M_LN2 * count)
        return std::nullopt; // rows have changed places
    return pause_solution<W>{ solve(within, sharper).rowwise().normalized(), groups };
}

template std::optional<pause_solution<double>>
sharpen_at_pauses<float>(const matrix_view<float>&, const std::vector<signature>&);
template std::optional<pause_solution<std::complex<double>>>
sharpen_at_pauses<std::complex<float>>(const matrix_view<std::complex<float>>&,
                                       const std::vector<signature>&);

} // namespace gr::sparsefusion
