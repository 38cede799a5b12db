#include "separation/convolutive/bin_order.h"

#include "separation/rows.h"

#include <numeric>
#include <utility>

namespace gr::sparsefusion::convolutive {
namespace {

constexpr int global_passes = 3, local_passes = 3;
/// The share of the band on either side that counts as nearby: a harmonic's width, for speech.
constexpr Index neighbourhoods = 64;

/// Each output's share of the power that the channels hear, centred and at unit length.
matrix<float> dominance_of(const frequency_bin& bin)
{
    const column<float> heard = bin.mixing().colwise().squaredNorm().normalized().cast<float>();
    matrix<float> shares = heard.asDiagonal() * bin.powers();
    const matrix<float> totals = shares.colwise().sum().array() + 1e-20F;
    for (auto row : shares.rowwise()) {
        row.array() /= totals.array();
        row.array() -= row.mean();
        row.normalize();
    }
    return shares;
}

/// Swaps pairs of outputs for as long as that brings them nearer the centroids.
void match_to(const matrix<float>& centroids, matrix<float>& dominance, frequency_bin& bin)
{
    const matrix<double> likeness = cross_covariance<float>(centroids, dominance);
    std::vector<Index> order(likeness.rows());
    std::iota(order.begin(), order.end(), 0);
    for (bool improved = true; std::exchange(improved, false);)
        for (Index a = 0; a < likeness.rows(); ++a)
            for (Index b = 0; b < a; ++b)
                if (likeness(a, order[b]) + likeness(b, order[a]) >
                    likeness(a, order[a]) + likeness(b, order[b])) {
                    std::swap(order[a], order[b]);
                    improved = true;
                }
    if (std::is_sorted(order.begin(), order.end()))
        return;
    bin.reorder(order);
    dominance = dominance(order, Eigen::indexing::all).eval();
}

} // namespace

void match_orders(std::vector<frequency_bin>& bins)
{
    const Index count = bins.size(), reach = std::max<Index>(count / neighbourhoods, 2);
    std::vector<matrix<float>> dominance(count);
    std::transform(bins.begin(), bins.end(), dominance.begin(), dominance_of);

    // The centroids grow from the low bins, where sound has its power, and wrap round to the
    // lowest, where microphones hear too much alike.
    matrix<float> all = matrix<float>::Zero(dominance[0].rows(), dominance[0].cols());
    for (Index step = 0; step < global_passes * count; ++step) {
        const Index f = (step + 2 * reach) % count;
        if (step >= count)
            all -= dominance[f];
        match_to(all, dominance[f], bins[f]);
        all += dominance[f];
    }
    for (int pass = 0; pass < local_passes; ++pass) {
        matrix<float> nearby = matrix<float>::Zero(all.rows(), all.cols());
        for (Index f = -reach; f < count; ++f) {
            if (f + reach < count)
                nearby += dominance[f + reach];
            if (f > reach)
                nearby -= dominance[f - reach - 1];
            if (f < 0)
                continue;
            nearby -= dominance[f];
            match_to(all / count + nearby / (2 * reach), dominance[f], bins[f]);
            nearby += dominance[f];
        }
    }
}

} // namespace gr::sparsefusion::convolutive
