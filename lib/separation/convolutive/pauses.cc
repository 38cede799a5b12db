#include "separation/convolutive/pauses.h"

#include "linalg/decompositions.h"
#include "separation/rows.h"

#include <utility>

namespace gr::sparsefusion::convolutive {
namespace {

/// Conjugate gradients stop at this residual power (−35 dB), or after this many steps.
constexpr float solved_residual = 3e-4;
constexpr int most_solving_steps = 20;

} // namespace

std::vector<quiet_block> quiet_blocks(const delay_stack& stack, Index block)
{
    std::vector<quiet_block> blocks;
    for (Index b = 0; b < stack.count() / block; ++b) {
        const auto [powers, axes] = hermitian_eigen(
            covariance<sample>(stack.white().rows.middleCols(stack.first() + b * block, block)));
        blocks.push_back({ b, axes.rightCols(1).conjugate().cast<sample>(),
                           powers[powers.size() - 1] / (powers.mean() + 1e-30) });
    }
    std::stable_sort(blocks.begin(), blocks.end(),
                     [](const auto& a, const auto& b) { return a.share < b.share; });
    return blocks;
}

void quieten_pauses(delay_stack& stack, const envelope_contrast& contrast,
                    const column<double>& weights, equalizer& moving)
{
    const Index size = moving.coordinates.size();
    const auto times_covariance = [&](const column<sample>& coordinates) {
        const column<sample> taps = stack.taps_of(coordinates);
        const column<sample> weighted =
            contrast.weighted(stack.output_of(stack.unstacked(taps)), weights);
        const column<sample> by_taps =
            stack.stacked(stack.correlated(weighted, stack.reach_for(size)));
        return (coordinates + stack.gradient_of(by_taps)).eval();
    };

    column<sample> solution = column<sample>::Zero(size), residual = moving.coordinates,
                   direction = residual;
    float left = residual.squaredNorm();
    for (int step = 0; step < most_solving_steps && left > solved_residual; ++step) {
        const column<sample> turned = times_covariance(direction);
        const float length = left / direction.dot(turned).real();
        solution += length * direction;
        residual -= length * turned;
        const float before = std::exchange(left, residual.squaredNorm());
        direction = residual + left / before * direction;
    }
    moving = equalizer(stack, stack.unstacked(stack.taps_of(solution)));
}

} // namespace gr::sparsefusion::convolutive
