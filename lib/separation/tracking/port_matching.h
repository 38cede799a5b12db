#pragma once

#include "separation/tracking/port_state.h"
#include "separation/tracking/source_track.h"

#include <optional>

// Which port a source belongs on. W is double or its complex.
namespace gr::sparsefusion {

template <class W>
struct component_match {
    Eigen::Index component;
    bool familiar; ///< false if the port merely was free
    /// Its mixing column over the remembered one, if it is recognized as the port's source.
    std::optional<W> gain;
};

/// The component that each port gets. The channel may be `moving`. With `fill`, ports that no
/// source takes get the strongest of the other components.
template <class W>
std::vector<std::optional<component_match<W>>>
match_components(const std::vector<port_state<W>>& ports, const components<W>& found, bool moving,
                 bool fill);

struct track_match {
    Eigen::Index port;
    bool familiar;
};

/// The port whose source a new track is most like, or else a free one, if there is any.
std::optional<track_match> match_track(const std::vector<port_state<std::complex<double>>>& ports,
                                       const held_tracks& held, const source_track& track);

} // namespace gr::sparsefusion
