#pragma once

#include "separation/tracking/confusion_test.h"
#include "separation/tracking/port_state.h"

namespace gr::sparsefusion {

/// Gives each source a port, and keeps its port, phase and level from window to window and
/// across pauses. W is double or its complex.
template <class W>
class port_tracker
{
public:
    using port = port_state<W>;

    /// How a solution differs from the estimate so far.
    struct change {
        /// The most that a live port's output would change, as a share of its power.
        double size = 0;
        /// The cosine between this step and the last: near 1 if the channel drifts, and at or
        /// below 0 if the steps are chance.
        double persistence = 0;
        /// Whether the same sources hold the same ports as before.
        bool continuous = true;
        /// Two ports that have now exchanged their tracks, if any.
        confused_ports exchanged = {};
    };

    /// With `fill`, ports that no source takes carry the strongest of the other components.
    port_tracker(Eigen::Index count, bool fill) : d_ports(count), d_confusions(count), d_fill(fill)
    {
    }

    const std::vector<port>& ports() const { return d_ports; }

    /// Takes a window's solution from `length` samples. `share` is its weight against the
    /// estimate so far, with 1 replacing that. The channel may be `moving`.
    change update(const components<W>& found, Eigen::Index length, double share,
                  bool moving = false);

    /// Takes the tracks of a block of `length` samples, in place of a solution. For IQ only.
    change follow(const std::vector<source_track>& tracks, Eigen::Index length);

    /// Whether a source on the air has been seen to move.
    bool has_moving_source() const;

    /// Puts a source that is known from elsewhere on a port.
    void start(int number, const column<W>& weights, const column<W>& mixing);

private:
    void admit(const source_track& track);
    void exchange(int first, int second);

    std::vector<port> d_ports;
    held_tracks d_held; ///< valid within `follow`
    confusion_test d_confusions;
    bool d_fill;
    uint64_t d_updates = 0;
};

} // namespace gr::sparsefusion
