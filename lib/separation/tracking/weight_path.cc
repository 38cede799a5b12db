#include "separation/tracking/weight_path.h"

#include "kernels/combine.h"
#include "kernels/sloped_combine.h"

namespace gr::sparsefusion {

template <class T>
weight_path<T>::weight_path(Index outputs, const output_weights<T>& still)
    : d_outputs(outputs), d_segments{ { 0, 0, still } }, d_earlier(d_segments[0])
{
}

template <class T>
void weight_path<T>::set(std::vector<segment> segments)
{
    d_earlier = std::move(d_segments.back());
    d_segments = std::move(segments);
}

template <class T>
void weight_path<T>::advance(Index window_length)
{
    d_segments.erase(d_segments.begin(), d_segments.end() - 1);
    d_segments[0].begin -= window_length;
    d_segments[0].end -= window_length;
}

/// Returns whether the weights of segment k move.
template <class T>
bool weight_path<T>::find_lines(size_t k)
{
    if (d_segments.size() == 1)
        return false;
    const segment& now = d_segments[k];
    // A much shorter neighbour is noisier, or lies where the channel changed at once.
    const auto guides = [&](const segment& other) {
        return other.weights.live == now.weights.live &&
               3 * (other.end - other.begin) > now.end - now.begin;
    };
    const segment& before = k > 0 ? d_segments[k - 1] : d_earlier;
    const segment& after = d_segments[std::min(k + 1, d_segments.size() - 1)];
    const segment& from = now.continues && guides(before) ? before : now;
    const segment& to = after.continues && guides(after) ? after : now;
    if (!(to.middle() > from.middle()))
        return false;
    const float per_sample = 1 / (to.middle() - from.middle());
    d_lines.resize(now.weights.rows.rows(), 2 * (now.weights.rows.cols() + 1));
    d_lines << now.weights.rows, now.weights.offsets,
        (to.weights.rows - from.weights.rows) * per_sample,
        (to.weights.offsets - from.weights.offsets) * per_sample;
    return true;
}

template <class T>
void weight_path<T>::apply_segment(size_t k, Index start, Index length)
{
    const segment& now = d_segments[k];
    if constexpr (is_complex<T>)
        if (find_lines(k))
            return kernels::sloped_combine(
                { d_lines.data(), d_inputs.data(), d_inputs.size(), d_live.data(), d_live.size(),
                  size_t(length), float(start - now.middle()), float(now.end - now.middle()) });
    kernels::combine<T>(now.weights.rows.data(), d_inputs.data(), d_inputs.size(), d_live.data(),
                        d_live.size(), length, now.weights.offsets.data());
}

template class weight_path<float>;
template class weight_path<std::complex<float>>;

} // namespace gr::sparsefusion
