#include "separation/convolutive/descent.h"

#include <boost/math/tools/minima.hpp>

#include <utility>

namespace gr::sparsefusion::convolutive {
namespace {

/// A step that gains less than this share of the contrast's scale is the last.
constexpr double least_gain = 1e-3;
/// Images are fitted one by one, so together they may explain a little more than all.
constexpr double least_novelty = 1e-3;

float real_dot(const column<sample>& a, const column<sample>& b) { return a.dot(b).real(); }

/// Real and imaginary parts in turn, on which Eigen scales by a real number in vectors.
auto parts_of(column<sample>& signal)
{
    return column<float>::Map(reinterpret_cast<float*>(signal.data()), 2 * signal.size());
}

/// The projections onto each known image, one after another.
column<sample> projections_of(const std::vector<source_image>& known, const column<sample>& taps)
{
    column<sample> all;
    for (const source_image& image : known) {
        const column<sample> one = image.projection_of(taps);
        all.conservativeResize(all.size() + one.size());
        all.tail(one.size()) = one;
    }
    return all;
}

double novelty(double explained) { return std::max(1 - explained, least_novelty); }

column<sample> cost_gradient(delay_stack& stack, const envelope_contrast& contrast,
                             const std::vector<source_image>& known, const equalizer& at,
                             const column<sample>& projections)
{
    const Index size = at.coordinates.size();
    column<sample> by_taps =
        stack.stacked(stack.correlated(contrast.gradient(at.output), stack.reach_for(size)));
    const float explained = projections.squaredNorm(), weight = 1 / novelty(explained);
    for (size_t k = 0; k < known.size(); ++k) {
        const Index each = projections.size() / known.size();
        by_taps += weight * known[k].gradient_of(projections.segment(k * each, each), size);
    }
    return stack.gradient_of(by_taps) - weight * explained * at.coordinates;
}

/// The nearest minimum along a line, from steps that double, and then Brent's method. A farther one
/// may be lower, but belongs to another signal.
template <class Cost>
std::pair<double, double> line_minimum(const Cost& cost)
{
    double best = 0, lowest = cost(0);
    for (int power = -12; power <= 0; ++power) {
        const double step = std::ldexp(1.0, power), value = cost(step);
        if (!(value < lowest))
            break;
        best = step;
        lowest = value;
    }
    if (best == 0)
        return { best, lowest };
    const auto [factor, value] = boost::math::tools::brent_find_minima(
        [&](double times) { return cost(times * best); }, 0.5, 2.0, 6);
    return { factor * best, value };
}

} // namespace

equalizer::equalizer(delay_stack& stack, const multichannel_filter& filter)
    : coordinates(stack.coordinates_of(stack.stacked(filter)).normalized()),
      output(stack.output_of(this->filter(stack)))
{
}

equalizer equalizer::towards(delay_stack& stack, const column<sample>& wanted, Index reach)
{
    column<sample> inner = column<sample>::Zero(wanted.size());
    inner.segment(stack.first(), stack.count()) = wanted.segment(stack.first(), stack.count());
    const column<sample> coordinates =
        stack.gradient_of(stack.stacked(stack.correlated(inner, reach)));
    return { stack, stack.unstacked(stack.taps_of(coordinates)) };
}

multichannel_filter equalizer::filter(const delay_stack& stack) const
{
    return stack.unstacked(stack.taps_of(coordinates));
}

void equalizer::lengthen(Index size)
{
    coordinates.conservativeResizeLike(column<sample>::Zero(std::max(size, coordinates.size())));
}

double scale_of_contrast(double contrast)
{
    constexpr double clean = 1e-3, shaped_psk = 0.1; // J at an error of −30 dB, and J of clean QPSK
    return std::clamp(std::abs(contrast), clean, shaped_psk);
}

double novelty_of(const delay_stack& stack, const std::vector<source_image>& known,
                  const equalizer& candidate)
{
    return novelty(projections_of(known, stack.taps_of(candidate.coordinates)).squaredNorm());
}

double descend(delay_stack& stack, const envelope_contrast& contrast,
               const std::vector<source_image>& known, int most_steps, equalizer& moving)
{
    column<sample>& position = moving.coordinates;
    column<sample> projections = projections_of(known, stack.taps_of(position));
    column<sample> last_gradient, direction;
    double reached = contrast(moving.output) - std::log(novelty(projections.squaredNorm()));
    for (int taken = 0; taken < most_steps; ++taken) {
        const column<sample> gradient = cost_gradient(stack, contrast, known, moving, projections);
        if (taken == 0)
            direction = -gradient;
        else
            direction = std::max(real_dot(gradient, gradient - last_gradient), 0.0F) /
                            last_gradient.squaredNorm() * direction -
                        gradient;
        last_gradient = gradient;
        // Scale and phase are free, and leaving them alone keeps them from window to window.
        direction -= position * position.dot(direction);
        if (!(direction.norm() > 0))
            break;

        const column<sample> unit = direction.normalized(), taps = stack.taps_of(unit);
        column<sample> output = stack.output_of(stack.unstacked(taps));
        const column<sample> projected = projections_of(known, taps);
        const auto line = contrast.along(moving.output, output);
        const double at_start = projections.squaredNorm(), at_end = projected.squaredNorm(),
                     between = 2 * real_dot(projections, projected);
        const auto [step, cost] = line_minimum([&](double by) {
            return line(by) -
                   std::log(novelty((at_start + by * (between + by * at_end)) / (1 + by * by)));
        });

        const auto kept = float(1 / std::hypot(1, step)), added = float(kept * step);
        position = kept * position + added * unit;
        parts_of(moving.output) = kept * parts_of(moving.output) + added * parts_of(output);
        projections = kept * projections + added * projected;
        if (!(std::exchange(reached, cost) - cost > least_gain * scale_of_contrast(cost)))
            break;
    }
    return reached;
}

} // namespace gr::sparsefusion::convolutive
