#include "separation/convolutive/rectilinear.h"

#include "separation/frames.h"

#include <utility>

namespace gr::sparsefusion::convolutive {
namespace {

constexpr Index line_frame = 512;
/// The share of the power of y² that makes a line. Each of MSK's has a quarter, and the largest
/// bin of a circular signal's has a few hundredths.
constexpr double least_line_share = 0.08;
/// A line's main lobe under the Hann window.
constexpr Index lobe = 2;

/// In samples: the most by which two copies lie apart, and the stretch that shows how far.
constexpr Index farthest_copy = 24, lag_stretch = 2 * line_frame;
/// So many phases leave an error under −40 dB.
constexpr int turn_steps = 256;
/// A projection with less of the power (−9 dB) is mostly the equalizer's errors.
constexpr float least_kept = 0.25F;
/// Another phase than the line's own must lower the kurtosis by this share, which chance does not.
constexpr float least_turn_gain = 0.03F;

/// y(t) g(t − lag), with zeros where the guide g has ended.
column<sample> lagged_product(const column<sample>& signal, const column<sample>& guide, Index lag)
{
    const Index count = signal.size() - std::abs(lag), first = std::max<Index>(lag, 0);
    column<sample> result = column<sample>::Zero(signal.size());
    result.segment(first, count) =
        signal.segment(first, count).cwiseProduct(guide.segment(first - lag, count));
    return result;
}

column<float> spectrum_of(frame_transform& transform, const column<sample>& values)
{
    column<float> powers = column<float>::Zero(line_frame);
    for (Index start = 0; start + line_frame <= values.size(); start += line_frame)
        powers += transform(&values[start]).cwiseAbs2();
    return powers;
}

/// The lag at which that product has its highest line, in the loudest stretch.
Index clearest_lag(frame_transform& transform, const column<sample>& signal,
                   const column<sample>& guide)
{
    Index loudest = 0, best = 0;
    signal.head(signal.size() / lag_stretch * lag_stretch)
        .reshaped(lag_stretch, Eigen::AutoSize)
        .colwise()
        .squaredNorm()
        .maxCoeff(&loudest);
    const column<sample> own = signal.segment(loudest * lag_stretch, lag_stretch),
                         other = guide.segment(loudest * lag_stretch, lag_stretch);
    float highest = 0;
    for (Index lag = -farthest_copy; lag <= farthest_copy; ++lag)
        if (const float line = spectrum_of(transform, lagged_product(own, other, lag)).maxCoeff();
            line > highest) {
            highest = line;
            best = lag;
        }
    return best;
}

/// The frequencies of a spectrum's lines, in cycles per sample.
std::vector<double> lines_of(column<float> powers)
{
    const double total = powers.sum();
    std::vector<double> lines;
    while (lines.size() < 2) {
        Index peak = 0;
        powers.maxCoeff(&peak);
        double power = 0, moment = 0;
        for (Index bin = peak - lobe; bin <= peak + lobe; ++bin) {
            const double one = std::exchange(powers[bin & (line_frame - 1)], 0);
            power += one;
            moment += one * bin;
        }
        if (!(power > least_line_share * total))
            break;
        lines.push_back(moment / power / line_frame);
    }
    return lines;
}

/// The u on the unit circle for which y + u m has the least kurtosis, where |m| = |y|. Its power is
/// 2 (a + Re u b), with a = |y|² and b = m y*.
sample steadiest_turn(const column<sample>& signal, const column<sample>& mirror)
{
    const Eigen::ArrayXf a = signal.cwiseAbs2();
    const Eigen::ArrayXcf b = mirror.cwiseProduct(signal.conjugate());
    const float power = a.mean(), fourth = 1.5F * a.square().mean();
    const sample line = b.mean(), mixed = (b * a).mean(), squared = b.square().mean();
    sample best = 1;
    float least = INFINITY;
    for (int step = 0; step < turn_steps; ++step) {
        const sample turn = std::polar(1.0F, float(2 * M_PI * step / turn_steps));
        const float kept = power + (turn * line).real();
        const float kurtosis =
            (fourth + (turn * (2.0F * mixed + turn * squared / 2.0F)).real()) / (kept * kept);
        if (kept > least_kept * power && kurtosis < least) {
            least = step == 0 ? kurtosis * (1 - least_turn_gain) : kurtosis;
            best = turn;
        }
    }
    return best;
}

} // namespace

std::vector<column<sample>> with_mirror_images(const column<sample>& signal,
                                               const column<sample>& guide)
{
    frame_transform transform(line_frame);
    const column<sample> squares =
        lagged_product(signal, guide, clearest_lag(transform, signal, guide));
    std::vector<column<sample>> results;
    for (const double line : lines_of(spectrum_of(transform, squares))) {
        column<sample> carrier(line_frame), mirror(signal.size());
        for (Index t = 0; t < line_frame; ++t)
            carrier[t] = sample(std::polar(1.0, 2 * M_PI * line * t));
        // The carrier's phase is measured frame by frame, so it may drift.
        for (Index start = 0; start < signal.size(); start += line_frame) {
            const Index count = std::min(line_frame, signal.size() - start);
            const sample turn =
                std::polar(1.0F, std::arg(carrier.head(count).dot(squares.segment(start, count))));
            mirror.segment(start, count) =
                signal.segment(start, count).conjugate().cwiseProduct(carrier.head(count)) * turn;
        }
        results.emplace_back(signal + mirror * steadiest_turn(signal, mirror));
    }
    return results;
}

} // namespace gr::sparsefusion::convolutive
