#pragma once

#include "separation/stream/aligned_windows.h"
#include "separation/tracking/scene_tracker.h"
#include <vector>

#include <optional>

namespace gr::sparsefusion {

/// Separates a stream, a window at a time. T is float or its complex.
///
/// The caller alternates write, solve and read. The output depends on the samples and on where
/// the stream is cut, and not on the sizes of those calls. Use one thread at a time.
template <class T>
class stream_separator
{
public:
    using Index = Eigen::Index;

    /// See the separator block for the arguments. Throws std::invalid_argument for bad ones.
    stream_separator(Index channels, Index sources, method condition, Index window, bool align);

    /// Takes as many of `length` samples as there is room for, and returns how many.
    Index write(const T* const* channels, Index length)
    {
        return d_windows.write(channels, length);
    }

    /// Ends the stream after what has been written. What follows gets a fresh estimate.
    void cut() { d_windows.end(); }

    /// Prepares the next window for reading, if one is complete and the last has been read.
    /// Returns whether that changed the estimate.
    bool solve();

    /// Gives up to `length` samples per port, and returns how many.
    Index read(T* const* ports, Index length);

    bool empty() const { return d_windows.empty(); }
    bool has_output() const { return d_windows.unread() > 0 || d_windows.has_window(); }

    /// While frozen, the estimate is kept once there is one.
    void set_frozen(bool frozen) { d_frozen = frozen; }

    /// Forgets sources, ports and delays, from the next window on.
    void reset() { d_resetting = true; }

    const separation_estimate<T>& estimate() const { return d_scene->estimate(); }
    const std::vector<double>& delays() const { return d_windows.delays(); }
    bool channels_are_incoherent() const { return d_scene->channels_are_incoherent(); }

private:
    bool follow_scene();

    /// Until there are samples enough to estimate from, the channels go through as they are.
    void pass_through();
    void apply(const separation_estimate<T>& estimate);

    Index d_channels, d_sources;
    method d_condition;
    aligned_windows<T> d_windows;
    std::optional<scene_tracker<T>> d_scene;
    bool d_frozen = false;
    bool d_resetting = false;

    // The estimate without its idle ports.
    std::vector<int> d_live_ports;
    matrix<T> d_live_rows;
    column<T> d_live_offsets;
    std::vector<T*> d_live_outputs;
};

} // namespace gr::sparsefusion
