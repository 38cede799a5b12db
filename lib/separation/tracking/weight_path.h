#pragma once

#include "separation/tracking/output_weights.h"

namespace gr::sparsefusion {

/// Applies weights that may move along a window. T is float or its complex.
///
/// In each segment they follow the line w(t) = w + w′ (t − middle), whose slope comes from the
/// neighbouring segments. A sample's value does not depend on how the calls are cut.
template <class T>
class weight_path
{
public:
    using Index = Eigen::Index;

    struct segment {
        Index begin, end;
        output_weights<T> weights;
        /// Whether the outputs carry what they did in the segment before.
        bool continues = false;
        matrix<T> slope = {}; ///< per sample; empty while the weights hold still

        double middle() const { return (begin + end) / 2.0; }
    };

    weight_path(Index outputs, const output_weights<T>& still);

    /// Takes a window's segments, in order. The first and last reach to its ends.
    void set(std::vector<segment> segments);

    /// Holds the last weights still, for the next window.
    void advance(Index window_length);

    const std::vector<segment>& segments() const { return d_segments; }

    /// Writes the outputs for `channels`, which begin at sample `start` of the window. Idle outputs
    /// get `fill(output, pointer, start, length)`.
    template <class Fill>
    void apply(const matrix_view<T>& channels, Index start, T* const* outputs, const Fill& fill)
    {
        const Index end = start + channels.cols();
        for (Index t = start, k = 0; t < end; ++k) {
            const segment& now = d_segments[k];
            const Index length =
                (k + 1 < Index(d_segments.size()) ? std::min(now.end, end) : end) - t;
            if (length <= 0)
                continue;
            d_live.clear();
            for (int output = 0; output < d_outputs; ++output)
                if (d_live.size() < now.weights.live.size() &&
                    now.weights.live[d_live.size()] == output)
                    d_live.push_back(outputs[output] + t - start);
                else
                    fill(output, outputs[output] + t - start, t, length);
            apply_segment(now, channels.middleCols(t - start, length), t);
            t += length;
        }
    }

private:
    void apply_segment(const segment& now, const matrix_view<T>& channels, Index start);

    int d_outputs;
    std::vector<segment> d_segments;
    std::vector<T*> d_live;
    matrix<T> d_rows;
};

} // namespace gr::sparsefusion
