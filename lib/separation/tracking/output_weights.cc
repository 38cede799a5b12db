#include "separation/tracking/output_weights.h"

#include "linalg/decompositions.h"

#include <numeric>

namespace gr::sparsefusion {
namespace {

/// An axis 6 dB above the weakest is interference. Below that, removing it would gain little.
constexpr double interference_level = 4;

bool lists_port(const std::vector<int>& ports, int port)
{
    return std::find(ports.begin(), ports.end(), port) != ports.end();
}

} // namespace

template <class T>
output_weights<T> passing_weights(Eigen::Index channels, Eigen::Index outputs)
{
    output_weights<T> weights{ std::vector<int>(outputs), matrix<T>::Identity(outputs, channels),
                               column<T>::Zero(outputs) };
    std::iota(weights.live.begin(), weights.live.end(), 0);
    return weights;
}

template <class T>
output_weights<T> separating_weights(const separation_estimate<T>& estimate)
{
    const std::vector<int>& live = estimate.live_ports;
    const auto rows = Eigen::ArrayXi::Map(live.data(), live.size()); // a vector would be copied
    return { live, estimate.unmixing(rows, Eigen::indexing::all), estimate.offsets(rows) };
}

template <class T>
output_weights<T> cancelling_weights(const separation_estimate<T>& estimate,
                                     const std::vector<int>& ports)
{
    auto weights = passing_weights<T>(estimate.mixing.rows(), estimate.mixing.rows());
    for (const int port : estimate.source_ports)
        if (lists_port(ports, port)) {
            weights.rows -= estimate.mixing.col(port).lazyProduct(estimate.unmixing.row(port));
            weights.offsets -= estimate.mixing.col(port) * estimate.offsets[port];
        }
    return weights;
}

template <class T>
output_weights<T> inverting_weights(const separation_estimate<T>& estimate)
{
    using W = wide<T>;
    const principal_axes<W>& axes = estimate.axes;
    if (axes.rank == 0) { // there are no axes, but the sources are known
        std::vector<int> strong;
        for (const int port : estimate.source_ports)
            if (estimate.powers[port] >=
                interference_level * estimate.noise * estimate.unmixing.row(port).squaredNorm())
                strong.push_back(port);
        return cancelling_weights(estimate, strong);
    }
    column<double> removed = column<double>::Zero(axes.powers.size());
    const double noise = axes.powers[axes.rank - 1];
    for (Eigen::Index k = 0; k < axes.rank; ++k)
        if (axes.powers[k] > interference_level * noise && axes.stands_out(axes.whitening.row(k)))
            removed[k] = 1 - noise / axes.powers[k];
    auto weights = passing_weights<T>(removed.size(), removed.size());
    weights.rows -=
        product<W>(axes.colouring * removed.asDiagonal(), axes.whitening).template cast<T>();
    return weights;
}

template <class T>
separation_estimate<T> with_antennas(separation_estimate<T> estimate)
{
    std::vector<int> parted, free;
    for (int port = 0; port < estimate.unmixing.rows(); ++port) {
        const bool keeps =
            lists_port(estimate.source_ports, port) && !lists_port(estimate.unresolved_ports, port);
        (keeps ? parted : free).push_back(port);
    }
    const output_weights<T> rest = cancelling_weights(estimate, parted);
    for (const int port : free) { // each takes the antenna of its own number
        estimate.unmixing.row(port) = rest.rows.row(port);
        estimate.offsets[port] = rest.offsets[port];
        estimate.mixing.col(port) = column<T>::Unit(estimate.mixing.rows(), port);
    }
    estimate.live_ports.resize(estimate.unmixing.rows());
    std::iota(estimate.live_ports.begin(), estimate.live_ports.end(), 0);
    estimate.unresolved_ports = free;
    return estimate;
}

#define INSTANTIATE(T)                                                                             \
    template output_weights<T> passing_weights(Eigen::Index, Eigen::Index);                        \
    template output_weights<T> separating_weights(const separation_estimate<T>&);                  \
    template output_weights<T> cancelling_weights(const separation_estimate<T>&,                   \
                                                  const std::vector<int>&);                        \
    template output_weights<T> inverting_weights(const separation_estimate<T>&);                   \
    template separation_estimate<T> with_antennas(separation_estimate<T>);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
