#include "separation/estimation/motion.h"

#include "linalg/decompositions.h"

namespace gr::sparsefusion {
namespace {

using Eigen::Index;

/// A faint ghost is at least 10 dB below its source. Stronger ones count as sources, and leak.
constexpr double ghost_depth = 10;

/// And that source is at least 5 dB above the ghost and the noise together.
constexpr double parent_height = 3;

/// An axis predicts no others in a block where it has less than this share of its mean power: it
/// then holds only what a weaker source leans into it.
constexpr double least_predictor = 0.15, least_moving_predictor = 0.005;

/// Ghosts are significant above this share of an axis, plus so many times the share of chance.
constexpr double least_ghost = 0.02, ghost_significance = 3;

constexpr Index leak_blocks = 8, shortest_leak_block = 48;

/// Added to what is left of a source without its line, and to its power in a block (-25 and
/// -13 dB), so that the coherence of mere residues does not count.
constexpr double least_modulation = 0.003, least_block_power = 0.05;

/// A row whose power in one block is below this share of that in another (-15 dB) has paused. A
/// ghost seldom fades so far.
constexpr double paused_block = 0.03;

/// Thresholds that chance exceeds about once in 100,000: for the mean of the blocks' squared
/// correlations, and for their linear trend, each in units of its variance.
constexpr double scatter_significance = 4, trend_significance = 13;

/// Shifts, in samples, after which a waveform is unlike itself. They share no short period.
constexpr std::array<Index, 2> surrogate_shifts{ 89, 131 };

/// How the covariance of two rows changes from block to block.
struct covariance_change {
    double scatter = 0, trend = 0; ///< its variance, and the part of that which is linear in time
    /// The same in units of what white, independent rows would give.
    double scatter_ratio = 0, trend_ratio = 0;

    /// `own` holds each block's powers, and `cross` its covariances.
    template <class W>
    covariance_change(const std::vector<matrix<W>>& own, const std::vector<matrix<W>>& cross,
                      Index i, Index j, double block_length)
    {
        const Index count = own.size();
        Eigen::ArrayXd first(count), second(count);
        column<W> change(count);
        for (Index b = 0; b < count; ++b) {
            first[b] = std::real(own[b](i, i));
            second[b] = std::real(own[b](j, j));
            change[b] = cross[b](i, j);
        }
        // A leak that holds still is in proportion to its source's power, so it comes and goes with
        // that. The regression has no constant, with which it would also fit a source that a moving
        // channel has split into an early and a late part.
        column<W> unexplained = change;
        column<double> fitted = column<double>::Zero(count);
        if (std::min(first.minCoeff() / first.maxCoeff(), second.minCoeff() / second.maxCoeff()) <
            paused_block)
            for (const column<double> powers : { first, second }) {
                fitted = (powers - fitted * fitted.dot(powers)).normalized();
                unexplained -= fitted * fitted.dot(unexplained);
            }
        change.array() -= change.mean();
        if (unexplained.squaredNorm() < change.squaredNorm())
            change = unexplained;
        const Eigen::ArrayXd variances =
            (first + least_block_power) * (second + least_block_power) / block_length;
        const Eigen::ArrayXd times =
            Eigen::ArrayXd::LinSpaced(count, 0.5 - count / 2.0, count / 2.0 - 0.5) *
            (std::sqrt(12.0) / double(count * count));
        scatter = change.cwiseAbs2().mean();
        scatter_ratio = (change.array().abs2() / variances).mean();
        const W slope = (change.array() * times).sum();
        const double slope_variance = (variances * times.square()).sum();
        trend = std::norm(slope);
        trend_ratio = trend / slope_variance;
    }

    /// What is significant for rows that have this correlation time, among so many pairs.
    double leak(double correlation_time, double pairs) const
    {
        const double allowance = std::log(pairs);
        if (scatter_ratio > (scatter_significance + allowance / 4) * correlation_time)
            return scatter * (1 - correlation_time / scatter_ratio);
        return trend_ratio > (trend_significance + allowance) * correlation_time ? trend : 0;
    }
};

} // namespace

template <class T>
ghost_finder<T>::ghost_finder(const whitened_channels<T>& whitened, Index blocks, bool moving)
    : d_whitened(whitened), d_moving(moving)
{
    const Index rank = whitened.axes.rank;
    // Real sensors stand still.
    if (!is_complex<T> || rank < 2 || whitened.rows.cols() < 4 * blocks * rank ||
        parents(rank - 1) + parents(rank - 2) == 0)
        return;
    for (matrix<wide<T>>& block : block_covariances<T>(whitened.rows.topRows(rank), blocks)) {
        block.diagonal() =
            block.diagonal().real().cwiseMax(moving ? least_moving_predictor : least_predictor) *
            (1 + 1e-5);
        d_factors.push_back(cholesky(block).value_or(matrix<wide<T>>::Identity(rank, rank)));
    }
}

template <class T>
Index ghost_finder<T>::parents(Index axis) const
{
    if (d_moving)
        return axis;
    const column<double>& powers = d_whitened.axes.powers;
    const Index last = d_whitened.axes.rank - 1;
    const double above_noise = powers[axis] - (axis < last ? powers[last] : 0);
    return (powers.array() > std::max(ghost_depth * above_noise, parent_height * powers[axis]))
        .count();
}

template <class T>
double ghost_finder<T>::share(Index axis) const
{
    const Index count = parents(axis);
    double explained = 0;
    for (const auto& factor : d_factors)
        explained += factor.row(axis).head(count).squaredNorm() / d_factors.size();
    const double chance = double(count * d_factors.size()) / d_whitened.rows.cols();
    return explained > least_ghost + ghost_significance * chance ? explained - chance : 0;
}

template <class T>
matrix<T> ghost_finder<T>::remainder(Index axis) const
{
    const Index count = parents(axis), blocks = d_factors.size();
    matrix<T> result(1, d_whitened.rows.cols());
    matrix<wide<T>> weights = matrix<wide<T>>::Zero(1, axis + 1);
    weights(0, axis) = 1;
    for (Index b = 0, start = 0; b < blocks; ++b) {
        // Back substitution, for the weights whose output is uncorrelated with the parents.
        const auto& factor = d_factors[b];
        for (Index j = count - 1; j >= 0; --j)
            weights(0, j) = -weights.rightCols(axis - j)
                                 .lazyProduct(factor.col(j).segment(j + 1, axis - j))
                                 .value() /
                            std::real(factor(j, j));
        const auto block = time_block<T>(d_whitened.rows.topRows(axis + 1), b, blocks);
        apply_matrix<T>(weights, block, result.middleCols(start, block.cols()));
        start += block.cols();
    }
    return result;
}

template <class T>
column<wide<T>> line_correlations(const matrix_view<T>& rows)
{
    column<wide<T>> correlations = column<wide<T>>::Zero(rows.rows());
    for (Index i = 0; i < rows.rows() && rows.cols() > 4 * line_lag; ++i)
        correlations[i] = lagged_covariance<T>(rows.row(i), line_lag)(0, 0);
    return correlations;
}

template <class T>
matrix<T> without_lines(const matrix_view<T>& rows, const column<wide<T>>& predictors)
{
    matrix<T> result(rows.rows(), rows.cols() - line_lag);
    matrix<wide<T>> taps(1, 2);
    for (Index i = 0; i < rows.rows(); ++i) {
        const Eigen::Map<const matrix<T>, 0, Eigen::OuterStride<>> early_and_late(
            rows.row(i).data(), 2, result.cols(), Eigen::OuterStride<>(line_lag));
        taps << -predictors[i], 1;
        apply_matrix<T>(taps, early_and_late, result.row(i));
    }
    return result;
}

template <class T>
double moving_leak(const matrix_view<T>& outputs, const matrix<wide<T>>& separating,
                   const std::vector<component_traits>& kinds)
{
    using W = wide<T>;
    const Index count = outputs.rows();
    if (count < 2 || outputs.cols() < leak_blocks * shortest_leak_block)
        return 0;
    column<W> lines(count);
    for (Index i = 0; i < count; ++i)
        lines[i] = std::norm(kinds[i].line) > audible_line
                       ? W(kinds[i].line / std::abs(kinds[i].line))
                       : W();
    const matrix<T> filtered = lines.isZero(0) ? matrix<T>() : without_lines<T>(outputs, lines);
    const matrix_view<T> rows = lines.isZero(0) ? outputs : matrix_view<T>(filtered);

    matrix_set<T> blocks = block_covariances<T>(rows, leak_blocks);
    column<double> powers = column<double>::Constant(count, least_modulation);
    for (matrix<W>& block : blocks) {
        block = congruence(separating, block);
        powers += block.diagonal().real() / leak_blocks;
    }
    const column<double> scales = powers.cwiseSqrt().cwiseInverse();
    for (matrix<W>& block : blocks)
        block = scales.asDiagonal() * block * scales.asDiagonal();

    // Narrow spectra raise the level of chance. It is read from the same rows out of step.
    std::array<matrix_set<T>, surrogate_shifts.size()> surrogates;
    const auto chance_of = [&](Index i, Index j, double time) {
        double least = INFINITY;
        for (size_t k = 0; k < surrogates.size(); ++k) {
            const Index length = rows.cols() - surrogate_shifts[k];
            for (Index b = surrogates[k].size(); b < leak_blocks; ++b)
                surrogates[k].push_back(congruence<W>(
                    scales.asDiagonal() * separating,
                    cross_covariance<T>(time_block<T>(rows.leftCols(length), b, leak_blocks),
                                        time_block<T>(rows.rightCols(length), b, leak_blocks))));
            least = std::min(
                least, covariance_change(blocks, surrogates[k], i, j, double(length) / leak_blocks)
                           .scatter_ratio);
        }
        // So do rows that are active at the same moments, as the edges of keyed carriers may be.
        const matrix<float> pair = rows(std::array{ i, j }, Eigen::indexing::all).cwiseAbs2();
        double apart = 1e-30;
        for (Index b = 0; b < leak_blocks; ++b)
            apart += row_means<float>(time_block<float>(pair, b, leak_blocks)).prod() / leak_blocks;
        return std::max(least, time * std::max(covariance<float>(pair)(0, 1) / apart, 1.0));
    };

    const double pairs = count * (count - 1) / 2.0;
    double largest = 0;
    for (Index i = 0; i < count; ++i)
        for (Index j = 0; j < i; ++j) {
            const covariance_change change(blocks, blocks, i, j, double(rows.cols()) / leak_blocks);
            const double time =
                std::min(kinds[i].signal.correlation_time(), kinds[j].signal.correlation_time());
            // Where a carrier has most of the power, the weights may be poor for the rest.
            const double modulation = std::min(std::sqrt(powers[i] * powers[j]), 1.0);
            if (kinds[i].is_source && kinds[j].is_source &&
                modulation * change.leak(time, pairs) > largest)
                largest = std::max(largest, modulation * change.leak(chance_of(i, j, time), pairs));
        }
    return largest;
}

template class ghost_finder<float>;
template class ghost_finder<std::complex<float>>;
template column<std::complex<double>>
line_correlations<std::complex<float>>(const matrix_view<std::complex<float>>&);
template matrix<std::complex<float>>
without_lines<std::complex<float>>(const matrix_view<std::complex<float>>&,
                                   const column<std::complex<double>>&);
template double moving_leak<std::complex<float>>(const matrix_view<std::complex<float>>&,
                                                 const matrix<std::complex<double>>&,
                                                 const std::vector<component_traits>&);

} // namespace gr::sparsefusion
