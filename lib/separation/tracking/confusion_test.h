#pragma once

#include "separation/tracking/port_state.h"
#include "separation/tracking/source_track.h"

namespace gr::sparsefusion {

/// Two ports that have carried each other's sources for so many samples. All zero is none.
struct confused_ports {
    int first = 0, second = 0;
    Eigen::Index samples = 0;
};

/// For each two ports, a CUSUM test (Page 1954) that their tracks have traded sources.
class confusion_test
{
public:
    explicit confusion_test(Eigen::Index ports) : d_ports(ports), d_pairs(ports * ports) {}

    /// Takes a block of `length` samples. The caller exchanges the tracks of the pair it is given.
    confused_ports add(const std::vector<port_state<std::complex<double>>>& ports,
                       const held_tracks& held, Eigen::Index length);

    /// Whether there is enough evidence that the port should learn nothing from its track.
    bool is_in_doubt(int port) const;

private:
    struct pair_sum {
        double evidence = 0;
        Eigen::Index samples = 0; ///< since the evidence was last zero
    };
    int place_of(int a, int b) const { return std::max(a, b) * d_ports + std::min(a, b); }

    int d_ports;
    std::vector<pair_sum> d_pairs;
};

} // namespace gr::sparsefusion
