#include "separation/tracking/scene_tracker.h"

namespace gr::sparsefusion {
namespace {

/// While the scene is steady: the solutions that are averaged, which gains 8 dB, and the windows
/// between two of them, which makes solving a small part of the work.
constexpr int most_averaged = 4, longest_rest = 63;

/// Steps that point the same way by more than this cosine are a drift, which averaging would lag.
constexpr double drift = 0.2;

/// The mean is averaged over so many windows, unless it jumps by this share of the power.
constexpr int most_means_averaged = 16;
constexpr double mean_jump = 0.1;

/// Solutions that differ by less than this share of a source's power (-23 dB) agree.
constexpr double agreement = 5e-3;

} // namespace

template <class T>
scene_tracker<T>::scene_tracker(Eigen::Index channels, Eigen::Index sources, method condition)
    : d_estimator({ condition }), d_known{ 0, sources },
      d_ports(sources > 0 ? sources : channels, sources > 0),
      d_estimate(channels, d_ports.ports().size()), d_mean(column<wide<T>>::Zero(channels))
{
}

template <class T>
void scene_tracker<T>::follow_mean(const moments<T>& measured, const principal_axes<wide<T>>& axes)
{
    // One window's mean holds a little of every slow source, so it is averaged unless it jumps.
    const bool jumped = (axes.whitening * (measured.mean - d_mean)).squaredNorm() > mean_jump;
    d_means_averaged = jumped ? 1 : std::min(d_means_averaged + 1, most_means_averaged);
    d_mean += (measured.mean - d_mean) / double(d_means_averaged);
}

template <class T>
bool scene_tracker<T>::follow(const matrix_view<T>& window, const moments<T>& measured, bool steady)
{
    if (steady && d_rest_left-- > 0)
        return false;

    const auto found = d_estimator(window, measured, d_known);
    const bool drifting = d_persistence > drift;
    d_solutions_averaged =
        steady && !drifting ? std::min(d_solutions_averaged + 1, most_averaged) : 1;
    const auto change = d_ports.update(found, measured.length, 1.0 / d_solutions_averaged);
    d_persistence += (change.persistence - d_persistence) / 3;
    const bool settled =
        d_solutions_averaged == most_averaged && change.size < agreement && d_persistence <= drift;
    if (settled)
        d_rest = std::min(2 * d_rest + 1, longest_rest);
    else
        d_rest = steady ? d_rest / 2 : 0;
    d_rest_left = d_rest;

    follow_mean(measured, found.axes);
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
