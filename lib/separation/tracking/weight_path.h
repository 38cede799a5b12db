#pragma once

#include "separation/tracking/output_weights.h"

namespace gr::sparsefusion {

/// Applies weights that may move along a window. T is float or its complex.
///
/// In each segment of IQ they follow the line w(t) = w + w′ (t − middle), whose slope comes from
/// the neighbouring segments. A sample's value does not depend on how the calls are cut.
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

        double middle() const { return (begin + end - 1) / 2.0; }
    };

    weight_path(Index outputs, const output_weights<T>& still);

    /// Takes a window's segments, in order. The first and last reach to its ends.
    void set(std::vector<segment> segments);

    /// Holds the last weights still, for the next window.
    void advance(Index window_length);

    const std::vector<segment>& segments() const { return d_segments; }

    /// Writes the outputs for `length` samples of the channels, which begin at sample `start` of
    /// the window. Idle outputs get `fill(output, pointer, start, length)`.
    template <class Fill>
    void apply(const T* const* channels, Index start, Index length, T* const* outputs,
               const Fill& fill)
    {
        const Index end = start + length;
        for (Index t = start, k = 0; t < end; ++k) {
            const segment& now = d_segments[k];
            const Index run = (k + 1 < Index(d_segments.size()) ? std::min(now.end, end) : end) - t;
            if (run <= 0)
                continue;
            d_inputs.resize(now.weights.rows.cols());
            for (size_t i = 0; i < d_inputs.size(); ++i)
                d_inputs[i] = channels[i] + t - start;
            d_live.clear();
            for (int output = 0; output < d_outputs; ++output)
                if (d_live.size() < now.weights.live.size() &&
                    now.weights.live[d_live.size()] == output)
                    d_live.push_back(outputs[output] + t - start);
                else
                    fill(output, outputs[output] + t - start, t, run);
            apply_segment(k, t, run);
            t += run;
        }
    }

private:
    bool find_lines(size_t k);
    void apply_segment(size_t k, Index start, Index length);

    int d_outputs;
    std::vector<segment> d_segments;
    segment d_earlier; ///< the last of the window before
    std::vector<const T*> d_inputs;
    std::vector<T*> d_live;
    matrix<T> d_lines; ///< as kernels::sloped_combination has them
};

} // namespace gr::sparsefusion
