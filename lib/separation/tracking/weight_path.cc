#include "separation/tracking/weight_path.h"

#include "kernels/combine.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion {
namespace {

/// The line is followed in so many steps per segment, which leaves 24 dB less error than one.
constexpr Eigen::Index steps_per_segment = 16, shortest_step = 32;

} // namespace

template <class T>
weight_path<T>::weight_path(Index outputs, const output_weights<T>& still)
    : d_outputs(outputs), d_segments{ { 0, 0, still } }
{
}

template <class T>
void weight_path<T>::set(std::vector<segment> segments)
{
    const segment earlier = std::move(d_segments.back());
    d_segments = std::move(segments);
    for (size_t k = 0; k < d_segments.size() && d_segments.size() > 1; ++k) {
        segment& now = d_segments[k];
        // A much shorter neighbour is noisier, or lies where the channel changed at once.
        const auto guides = [&](const segment& other) {
            return other.weights.live == now.weights.live &&
                   3 * (other.end - other.begin) > now.end - now.begin;
        };
        const segment& before = k > 0 ? d_segments[k - 1] : earlier;
        const segment& after = d_segments[std::min(k + 1, d_segments.size() - 1)];
        const segment& from = now.continues && guides(before) ? before : now;
        const segment& to = after.continues && guides(after) ? after : now;
        if (to.middle() > from.middle())
            now.slope =
                (to.weights.rows - from.weights.rows) * float(1 / (to.middle() - from.middle()));
    }
}

template <class T>
void weight_path<T>::advance(Index window_length)
{
    d_segments.erase(d_segments.begin(), d_segments.end() - 1);
    segment& last = d_segments.back();
    last.begin -= window_length;
    last.end -= window_length;
    last.slope.resize(0, 0);
}

template <class T>
void weight_path<T>::apply_segment(const segment& now, const matrix_view<T>& channels, Index start)
{
    const auto combine = [&](const matrix<T>& rows, Index from, Index length) {
        kernels::combine<T>(rows.data(), kernels::rows_of(channels.middleCols(from, length)),
                            channels.rows(), d_live.data(), d_live.size(), length,
                            now.weights.offsets.data());
        for (T*& output : d_live)
            output += length;
    };
    if (now.slope.size() == 0)
        return combine(now.weights.rows, 0, channels.cols());
    const Index step =
        std::max((now.end - now.begin) / steps_per_segment / shortest_step, Index(1)) *
        shortest_step;
    for (Index done = 0; done < channels.cols();) {
        const Index first = (start + done) / step * step;
        const Index length = std::min(first + step - start, channels.cols()) - done;
        const double time = std::clamp<double>(first + step / 2.0, now.begin, now.end);
        d_rows = now.weights.rows + now.slope * float(time - now.middle());
        combine(d_rows, done, length);
        done += length;
    }
}

template class weight_path<float>;
template class weight_path<std::complex<float>>;

} // namespace gr::sparsefusion
