#pragma once

#include "separation/tracking/ports.h"

namespace gr::sparsefusion {

/// The sources on their ports: output = unmixing · channels + offsets. Idle ports have zeros.
template <class T>
struct separation_estimate {
    matrix<T> unmixing; ///< a row per port
    matrix<T> mixing;   ///< a column per port
    column<T> offsets;
    std::vector<int> live_ports;
    /// Of those, the ones that hold a source and no filling of noise; and of these, the ones that
    /// hold a mixture which nothing could part.
    std::vector<int> source_ports, unresolved_ports;
    /// Those of the channels that this was estimated from; empty if it was given or followed.
    principal_axes<wide<T>> axes;
    /// The power of the noise in a channel, or at most that; 0 if the estimate was given.
    double noise = 0;
    /// Of each port's output.
    column<double> powers;

    separation_estimate(Eigen::Index channels, Eigen::Index ports)
        : unmixing(matrix<T>::Zero(ports, channels)), mixing(matrix<T>::Zero(channels, ports)),
          offsets(column<T>::Zero(ports)), powers(column<double>::Zero(ports))
    {
    }

    /// Fills a fresh estimate. `mean` is removed from the ports whose sources do not own it.
    void take(const port_tracker<wide<T>>& tracker, const column<wide<T>>& mean)
    {
        for (int p = 0; p < int(tracker.ports().size()); ++p) {
            const auto& port = tracker.ports()[p];
            if (!port.live)
                continue;
            live_ports.push_back(p);
            if (port.kind.is_source)
                source_ports.push_back(p);
            if (!port.kind.resolved)
                unresolved_ports.push_back(p);
            unmixing.row(p) = port.weights.template cast<T>();
            mixing.col(p) = port.mixing.template cast<T>();
            powers[p] = port.power;
            if (!port.kind.owns_mean)
                offsets[p] = -port.weights.cwiseProduct(mean).sum();
        }
    }

    void exchange_ports(int first, int second)
    {
        unmixing.row(first).swap(unmixing.row(second));
        mixing.col(first).swap(mixing.col(second));
        std::swap(offsets[first], offsets[second]);
        std::swap(powers[first], powers[second]);
        for (std::vector<int>* ports : { &live_ports, &source_ports, &unresolved_ports }) {
            for (int& port : *ports)
                port = port == first ? second : (port == second ? first : port);
            std::sort(ports->begin(), ports->end());
        }
    }
};

/// The estimate for samples `begin` to `end` of a window. It fits best at their middle.
template <class T>
struct segment_estimate {
    Eigen::Index begin, end;
    separation_estimate<T> estimate;
    /// Whether the same sources hold the same ports as in the segment before.
    bool continues = false;
};

} // namespace gr::sparsefusion
