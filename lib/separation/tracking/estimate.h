#pragma once

#include "separation/tracking/ports.h"

namespace gr::sparsefusion {

/// What a separator applies: output = unmixing · channels + offsets. Idle ports have zeros.
template <class T>
struct separation_estimate {
    matrix<T> unmixing; ///< a row per port
    matrix<T> mixing;   ///< a column per port
    column<T> offsets;
    std::vector<int> live_ports;

    separation_estimate(Eigen::Index channels, Eigen::Index ports)
        : unmixing(matrix<T>::Zero(ports, channels)), mixing(matrix<T>::Zero(channels, ports)),
          offsets(column<T>::Zero(ports))
    {
    }

    /// `mean` is removed from the ports whose sources do not own it.
    void take(const port_tracker<wide<T>>& tracker, const column<wide<T>>& mean)
    {
        unmixing.setZero();
        mixing.setZero();
        offsets.setZero();
        live_ports.clear();
        for (int p = 0; p < int(tracker.ports().size()); ++p) {
            const auto& port = tracker.ports()[p];
            if (!port.live)
                continue;
            live_ports.push_back(p);
            unmixing.row(p) = port.weights.template cast<T>();
            mixing.col(p) = port.mixing.template cast<T>();
            if (!port.owns_mean)
                offsets[p] = -port.weights.cwiseProduct(mean).sum();
        }
    }
};

} // namespace gr::sparsefusion
