#include "separation/convolutive/rectilinear.h"

#include "separation/frames.h"

#include <utility>

namespace gr::sparsefusion::convolutive {
namespace {

constexpr Index line_frame = 512;
/// The share of the power of y² that makes a line. Each of MSK's has a quarter, and strong echoes
/// leave ASK's a few hundredths.
constexpr double least_line_share = 0.02;
/// A line stands so many times (4 dB) above the bins on either side of it.
constexpr double least_prominence_of_line = 2.5;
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

struct spectral_line {
    double frequency, share; ///< in cycles per sample, and of the power
};

std::vector<spectral_line> lines_of(column<float> powers)
{
    const double total = powers.sum();
    std::vector<spectral_line> lines;
    while (lines.size() < 2) {
        Index peak = 0;
        powers.maxCoeff(&peak);
        double power = 0, moment = 0, below = 0, above = 0;
        for (Index bin = peak - lobe; bin <= peak + lobe; ++bin) {
            below += powers[(bin - 2 * lobe - 1) & (line_frame - 1)];
            above += powers[(bin + 2 * lobe + 1) & (line_frame - 1)];
            const double one = std::exchange(powers[bin & (line_frame - 1)], 0);
            power += one;
            moment += one * bin;
        }
        if (!(power > least_line_share * total &&
              power > least_prominence_of_line * std::max(below, above)))
            break;
        lines.push_back({ moment / power / line_frame, power / total });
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

square_lines::square_lines(const column<sample>& signal, const column<sample>& guide)
{
    frame_transform transform(line_frame);
    squares = lagged_product(signal, guide, clearest_lag(transform, signal, guide));
    for (const spectral_line& line : lines_of(spectrum_of(transform, squares)))
        lines.push_back(line.frequency);
}

double strongest_line_share(const column<sample>& signal)
{
    frame_transform transform(line_frame);
    const std::vector<spectral_line> lines = lines_of(spectrum_of(transform, signal));
    return lines.empty() ? 0 : lines.front().share;
}

column<sample> carrier_of(const column<sample>& signal, const column<sample>& squares, double line)
{
    // Two frequencies, half the rate apart, have this double. The signal lies around one of them.
    const double centre =
        std::arg(signal.head(signal.size() - 1).dot(signal.tail(signal.size() - 1)));
    const double angle = centre + std::remainder(M_PI * line - centre, M_PI);
    column<sample> tone(line_frame), carrier(signal.size());
    for (Index t = 0; t < line_frame; ++t)
        tone[t] = sample(std::polar(1.0, angle * t));
    const column<sample> doubled = tone.array().square();
    for (Index start = 0; start < signal.size(); start += line_frame) {
        const Index count = std::min(line_frame, signal.size() - start);
        auto frame = carrier.segment(start, count);
        const sample twice = doubled.head(count).dot(squares.segment(start, count));
        frame = tone.head(count) * std::polar(1.0F, std::arg(twice) / 2);
        const auto baseband = signal.segment(start, count).array() * frame.array().conjugate();
        if (baseband.real().cube().sum() < 0)
            frame = -frame;
    }
    return carrier;
}

column<sample> with_mirror_image(const column<sample>& signal, const column<sample>& carrier)
{
    const column<sample> mirror = signal.conjugate().array() * carrier.array().square();
    return signal + mirror * steadiest_turn(signal, mirror);
}

} // namespace gr::sparsefusion::convolutive
