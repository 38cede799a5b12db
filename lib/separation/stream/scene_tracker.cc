#include "separation/stream/scene_tracker.h"

namespace gr::sparsefusion {
namespace {

constexpr int most_averaged = 4;
constexpr int longest_rest = 63;
constexpr double drift = 0.2;

/// Solutions that differ by less than this share of a source's power (-23 dB) agree.
constexpr double agreement = 5e-3;

} // namespace

template <class T>
scene_tracker<T>::scene_tracker(Eigen::Index channels, Eigen::Index sources, method condition)
    : d_solver(condition, sources), d_ports(sources > 0 ? sources : channels, sources > 0),
      d_estimate(channels, d_ports.ports().size()), d_mean(column<wide<T>>::Zero(channels))
{
}

template <class T>
void scene_tracker<T>::follow_mean(const moments<T>& measured, const principal_axes<wide<T>>& axes)
{
    // One window's mean holds a little of every slow source, so it is averaged unless it jumps.
    const bool jumped = (axes.whitening * (measured.mean - d_mean)).squaredNorm() > 0.1;
    d_means_averaged = jumped ? 1 : std::min(d_means_averaged + 1, 16);
    d_mean += (measured.mean - d_mean) / double(d_means_averaged);
}

template <class T>
bool scene_tracker<T>::follow(const matrix_view<T>& window, const moments<T>& measured, bool steady)
{
    if (steady && d_rest_left-- > 0)
        return false;

    const auto [axes, found] = d_solver.solve(window, measured);
    if (!found.unmixing.allFinite() || !found.mixing.allFinite())
        return false;
    const bool drifting = d_persistence > drift;
    d_solutions_averaged =
        steady && !drifting ? std::min(d_solutions_averaged + 1, most_averaged) : 1;
    const auto change = d_ports.update(found, axes, measured.length, 1.0 / d_solutions_averaged);
    d_persistence += (change.persistence - d_persistence) / 3;
    const bool settled =
        d_solutions_averaged == most_averaged && change.size < agreement && d_persistence <= drift;
    if (settled)
        d_rest = std::min(2 * d_rest + 1, longest_rest);
    else
        d_rest = steady ? d_rest / 2 : 0;
    d_rest_left = d_rest;

    follow_mean(measured, axes);
    d_estimate.take(d_ports, d_mean);
    d_has_estimate = true;
    d_steadiness.remember(found, measured);
    if (found.unmixing.rows() > 0)
        d_incoherent_run = found.incoherent ? std::min(d_incoherent_run + 1, 3) : 0;
    return true;
}

template class scene_tracker<float>;
template class scene_tracker<std::complex<float>>;

} // namespace gr::sparsefusion
