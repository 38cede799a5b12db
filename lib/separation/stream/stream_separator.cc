#include "separation/stream/stream_separator.h"

#include "kernels/combine.h"
#include "separation/stream/stream_limits.h"
#include "support/row_pointers.h"

#include <numeric>

namespace gr::sparsefusion {
namespace {

Eigen::Index checked_channels(Eigen::Index channels, Eigen::Index sources, method condition,
                              Eigen::Index window)
{
    check_stream_shape(channels, condition, window);
    check_source_count(sources, channels);
    return channels;
}

} // namespace

template <class T>
stream_separator<T>::stream_separator(Index channels, Index sources, method condition, Index window,
                                      bool align)
    : d_channels(checked_channels(channels, sources, condition, window)), d_sources(sources),
      d_condition(condition), d_windows(channels, window, align),
      d_scene(std::in_place, channels, sources, condition)
{
    pass_through();
}

template <class T>
void stream_separator<T>::pass_through()
{
    separation_estimate<T> identity = estimate();
    identity.unmixing.setIdentity();
    identity.live_ports.resize(identity.unmixing.rows());
    std::iota(identity.live_ports.begin(), identity.live_ports.end(), 0);
    apply(identity);
}

template <class T>
void stream_separator<T>::apply(const separation_estimate<T>& estimate)
{
    d_live_ports = estimate.live_ports;
    d_live_rows = estimate.unmixing(d_live_ports, Eigen::indexing::all);
    d_live_offsets = estimate.offsets(d_live_ports);
    d_live_outputs.resize(d_live_ports.size());
}

template <class T>
bool stream_separator<T>::solve()
{
    if (!d_windows.has_window())
        return false;
    if (std::exchange(d_resetting, false)) {
        d_scene.emplace(d_channels, d_sources, d_condition);
        d_windows.forget_delays();
        pass_through();
    }
    if (d_windows.hold(true))
        d_scene->start_afresh();

    // An estimate from a scrap of a window is better than none, but not than the last.
    const Index fewest = fewest_samples_to_estimate(d_channels) * (d_scene->has_estimate() ? 4 : 1);
    if ((d_frozen && d_scene->has_estimate()) || d_windows.measured().length < fewest)
        return false;
    if (!follow_scene())
        return false;
    apply(estimate());
    return true;
}

template <class T>
bool stream_separator<T>::follow_scene()
{
    bool steady = d_scene->is_steady(d_windows.measured());
    if ((!steady || d_windows.is_settling()) && d_windows.realign())
        steady = false;
    return d_scene->follow(d_windows.evidence(), d_windows.measured(), steady);
}

template <class T>
Eigen::Index stream_separator<T>::read(T* const* ports, Index length)
{
    length = std::min(length, d_windows.unread());
    if (length == 0)
        return 0;
    for (size_t i = 0; i < d_live_ports.size(); ++i)
        d_live_outputs[i] = ports[d_live_ports[i]];
    for (int port = 0; port < estimate().unmixing.rows(); ++port)
        if (!std::binary_search(d_live_ports.begin(), d_live_ports.end(), port))
            std::fill_n(ports[port], length, T());
    kernels::combine<T>(d_live_rows.data(), kernels::rows_of(d_windows.output(length)), d_channels,
                        d_live_outputs.data(), d_live_outputs.size(), length,
                        d_live_offsets.data());
    d_windows.mark_read(length);
    return length;
}

template class stream_separator<float>;
template class stream_separator<std::complex<float>>;

} // namespace gr::sparsefusion
