#include "separation/tracking/offset_tracker.h"

#include "linalg/decompositions.h"
#include "separation/statistics/matrices.h"

namespace gr::sparsefusion {

column<std::complex<double>> offsets_under_fading(const matrix_view<std::complex<float>>& window)
{
    using T = std::complex<float>;
    using W = std::complex<double>;
    constexpr Eigen::Index shortest = 512, most_blocks = 32; // few enough samples to hold still
    constexpr int rounds = 2;                                // from c = 0
    constexpr double loading = 1e-6;                         // the error of float sums
    const Eigen::Index size = window.rows();
    std::vector<moments<T>> blocks(
        std::clamp<Eigen::Index>(window.cols() / shortest, 1, most_blocks));
    for (size_t b = 0; b < blocks.size(); ++b)
        blocks[b].measure(time_block<T>(window, b, blocks.size()));

    column<W> offsets = column<W>::Zero(size);
    for (int round = 0; round < rounds; ++round) {
        matrix<W> weights = matrix<W>::Zero(size, size), weighted = matrix<W>::Zero(size, 1);
        for (const moments<T>& block : blocks) {
            const column<W> carrier = block.mean - offsets;
            matrix<W> about = block.covariance + carrier.lazyProduct(carrier.adjoint());
            about.diagonal().array() += loading * about.trace() + 1e-60;
            const matrix<W> weight = inverse(about);
            weights += weight;
            weighted += weight.lazyProduct(block.mean);
        }
        offsets = solve(weights, weighted);
    }
    return offsets;
}

} // namespace gr::sparsefusion
