#pragma once

#include "separation/rows.h"

#include <vector>

namespace gr::sparsefusion {

/// Where a source starts or stops.
struct activity_edge {
    Eigen::Index sample; ///< in the window
    int port;
    bool starts;
};

/// Finds the edges of the sources' transmissions in a separator's outputs, window after window.
class activity_detector
{
public:
    using Index = Eigen::Index;

    explicit activity_detector(Index ports) : d_ports(ports) {}

    /// For a window's outputs, with zeros where they are idle. T is float or its complex.
    template <class T>
    std::vector<activity_edge> edges_of(const matrix_view<T>& outputs)
    {
        std::vector<activity_edge> edges;
        column<double> powers((outputs.cols() + block - 1) / block);
        for (int port = 0; port < outputs.rows(); ++port) {
            for (Index b = 0; b < powers.size(); ++b)
                powers[b] = std::real(covariance<T>(outputs.block(
                    port, b * block, 1, std::min(block, outputs.cols() - b * block)))(0, 0));
            const double threshold = on_air_share * powers.maxCoeff();
            state& now = d_ports[port];
            for (Index b = 0; b < powers.size(); ++b) {
                const bool loud = powers[b] > threshold;
                now.quiet = loud ? 0 : now.quiet + block;
                if (loud && !now.on)
                    edges.push_back({ b * block, port, now.on = true });
                else if (now.on && now.quiet >= longest_gap)
                    edges.push_back(
                        { std::max<Index>((b + 1) * block - now.quiet, 0), port, now.on = false });
            }
        }
        return edges;
    }

    /// With no samples to look at, the edges are where the list of `live` ports changes.
    std::vector<activity_edge> edges_of(const std::vector<int>& live)
    {
        std::vector<activity_edge> edges;
        for (int port = 0; port < int(d_ports.size()); ++port)
            if (bool& on = d_ports[port].on;
                on != std::binary_search(live.begin(), live.end(), port))
                edges.push_back({ 0, port, on = !on });
        return edges;
    }

private:
    /// In samples: the edges' resolution, and the gap that ends a transmission and not a symbol.
    static constexpr Index block = 64, longest_gap = 1024;

    /// A source is on the air within 12 dB of its loudest in the window.
    static constexpr double on_air_share = 1.0 / 16;

    struct state {
        bool on = false;
        Index quiet = 0; ///< samples since it was last loud
    };
    std::vector<state> d_ports;
};

} // namespace gr::sparsefusion
