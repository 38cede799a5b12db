#pragma once

#include "separation/convolutive/radio_fit.h"

#include <cstdint>

namespace gr::sparsefusion::convolutive {

/// Keeps each source on its port from fit to fit, and averages its filters while the scene is
/// steady. A fit goes on from the one before, so delay and phase hold still.
class filter_tracker
{
public:
    struct port {
        /// Empty until the port is first used.
        std::optional<radio_source> source;
        bool live = false;
        uint64_t last_heard = 0;
        int fits_averaged = 0;
    };

    filter_tracker(Index ports, const radio_fit_options& options)
        : d_ports(ports), d_options(options)
    {
    }

    const std::vector<port>& ports() const { return d_ports; }
    /// The last fit, without its sources.
    const radio_fit& scene() const { return d_scene; }

    /// Keeps a port for whichever source these weights on the channels lead to.
    void reserve(Index port, const multichannel_filter& weights);

    /// Fits one more window. `steady` says that its covariance is that of the last.
    /// Returns false, and changes nothing, if the window is too degenerate to fit.
    bool update(const matrix_view<sample>& window, bool steady);

private:
    /// The tracks of the live ports, and then of the idle ones if wanted, with their ports.
    std::pair<std::vector<source_track>, std::vector<size_t>> tracks(bool with_idle) const;
    size_t free_port() const;

    std::vector<port> d_ports;
    radio_fit_options d_options;
    radio_fit d_scene;
    uint64_t d_updates = 0;
};

} // namespace gr::sparsefusion::convolutive
