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

    /// Replaces all but the noise and axes. `mean` is removed from the ports whose sources do not
    /// own it.
    void take(const port_tracker<wide<T>>& tracker, const column<wide<T>>& mean);

    void exchange_ports(int first, int second);
};

/// The estimate for samples `begin` to `end` of a window. It fits best at their middle.
template <class T>
struct segment_estimate {
    Eigen::Index begin, end;
    separation_estimate<T> estimate;
    /// Whether the same sources hold the same ports as in the segment before.
    bool continues = false;
};

/// One estimate for a window: each port's, from the segment nearest the middle that has it live.
template <class T>
separation_estimate<T> middle_estimate(const std::vector<segment_estimate<T>>& segments);

} // namespace gr::sparsefusion
