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

/// The lines' frequencies, in cycles per sample.
std::vector<double> lines_of(const column<sample>& squares)
{
    frame_transform transform(line_frame);
    column<float> powers = column<float>::Zero(line_frame);
    for (Index start = 0; start + line_frame <= squares.size(); start += line_frame)
        powers += transform(&squares[start]).cwiseAbs2();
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

} // namespace

std::vector<column<sample>> with_mirror_images(const column<sample>& signal,
                                               const column<sample>& guide)
{
    const column<sample> squares = guide.array().square();
    std::vector<column<sample>> results;
    for (const double line : lines_of(squares)) {
        column<sample> carrier(line_frame), result(signal.size());
        for (Index t = 0; t < line_frame; ++t)
            carrier[t] = sample(std::polar(1.0, 2 * M_PI * line * t));
        // The carrier's phase is measured frame by frame, so it may drift.
        for (Index start = 0; start < signal.size(); start += line_frame) {
            const Index count = std::min(line_frame, signal.size() - start);
            const sample turn =
                std::polar(1.0F, std::arg(carrier.head(count).dot(squares.segment(start, count))));
            const auto own = signal.segment(start, count);
            result.segment(start, count) =
                own + own.conjugate().cwiseProduct(carrier.head(count)) * turn;
        }
        results.push_back(std::move(result));
    }
    return results;
}

} // namespace gr::sparsefusion::convolutive
