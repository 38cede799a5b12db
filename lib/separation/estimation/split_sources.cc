#include "separation/estimation/split_sources.h"

#include "linalg/decompositions.h"
#include "separation/statistics/matrices.h"

namespace gr::sparsefusion {
namespace {

using Eigen::Index;

/// A pair comes from nearly one direction if its principal powers differ by this ratio (10 dB).
constexpr double one_direction = 10;
/// It splits a source if each of the two has this share of its stronger axis (−13 dB).
constexpr double least_half = 0.05;

/// Within one of so many blocks, the halves' powers hold still. Each block gives a kurtosis to 0.1.
constexpr Index split_blocks = 8, shortest_split_block = 256;
/// Sources take turns if the weaker, on average over the blocks, has less than this share of its
/// mean power. The halves of a source have more than a quarter.
constexpr double least_overlap = 0.2;
/// Where nothing tells two sources apart, their structure differs by less than this.
constexpr double least_structure_gain = 0.05;

struct pair_statistics {
    /// What tells the rows apart, whatever their powers do from block to block: κ₁² + κ₂² + Σ
    /// |ρ₁(τ) − ρ₂(τ)|², for the kurtosis κ within blocks and the autocorrelation ρ.
    double structure = 0;
    double overlap = 0; ///< the mean of the lesser power
    std::array<signature, 2> signals;

    pair_statistics(const matrix<std::complex<double>>& weights,
                    const matrix_view<std::complex<float>>& outputs)
    {
        matrix<std::complex<float>> rows(2, outputs.cols());
        apply_matrix<std::complex<float>>(weights, outputs, rows);
        matrix<double> powers(2, split_blocks);
        for (Index i = 0; i < 2; ++i) {
            double fourth = 0;
            for (Index b = 0; b < split_blocks; ++b) {
                const matrix<float> envelope =
                    time_block<std::complex<float>>(rows.row(i), b, split_blocks).cwiseAbs2();
                powers(i, b) = envelope.mean();
                fourth += envelope.cwiseAbs2().mean();
            }
            signals[i] = signature_of(&rows(i, 0), rows.cols());
            const double kurtosis = std::min(fourth / powers.row(i).squaredNorm() - 2, 0.0);
            structure += kurtosis * kurtosis;
            powers.row(i) /= powers.row(i).mean();
        }
        structure += signals[0].distance_to(signals[1]);
        overlap = powers.colwise().minCoeff().mean();
    }
};

} // namespace

void join_split_sources(const matrix_view<std::complex<float>>& outputs,
                        const matrix<std::complex<double>>& separating,
                        components<std::complex<double>>& found)
{
    using W = std::complex<double>;
    if (outputs.cols() < split_blocks * shortest_split_block)
        return;
    std::vector<bool> joined(outputs.rows());
    for (Index j = 0; j < outputs.rows(); ++j)
        for (Index i = 0; i < j; ++i) {
            if (joined[i] || joined[j])
                continue;
            const std::array pair{ i, j };
            const matrix<W> columns = found.mixing(Eigen::indexing::all, pair),
                            weights = separating(pair, Eigen::indexing::all);
            const auto [powers, turn] = hermitian_eigen(product<W>(columns.adjoint(), columns));
            if (powers[0] < one_direction * powers[1] ||
                turn.col(0).cwiseAbs2().minCoeff() < least_half)
                continue;
            const pair_statistics halves(weights, outputs),
                axes(product<W>(turn.adjoint(), weights), outputs);
            if (halves.overlap < least_overlap ||
                axes.structure < halves.structure + least_structure_gain)
                continue;
            found.mixing(Eigen::indexing::all, pair) = product(columns, turn);
            found.unmixing(pair, Eigen::indexing::all) =
                product<W>(turn.adjoint(), found.unmixing(pair, Eigen::indexing::all));
            for (const size_t k : { 0, 1 }) {
                found.kinds[pair[k]].signal = axes.signals[k];
                joined[pair[k]] = true;
            }
        }
}

} // namespace gr::sparsefusion
