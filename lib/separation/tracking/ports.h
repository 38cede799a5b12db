#pragma once

#include "separation/estimation/components.h"
#include "separation/tracking/source_memory.h"
#include "separation/tracking/source_track.h"

#include <cstdint>
#include <optional>

namespace gr::sparsefusion {

/// Gives each source a port, and keeps its port, phase and level from window to window and
/// across pauses. W is double or its complex.
template <class W>
class port_tracker
{
public:
    struct port {
        /// How the channels hear the source: about 1 in magnitude, so that the output has the
        /// level at which they hear it. Empty until the port is first used.
        column<W> mixing;
        /// output = weightsᵀ · channels, and weightsᵀ · mixing = 1.
        column<W> weights;
        double power = 0; ///< of the output, when last live
        bool live = false;
        component_traits kind;
        /// That of the source that last held the port.
        source_memory source;
        /// For so many more of its updates that source counts as moving, so that after a pause it
        /// is expected with another column.
        int moving_for = 0;
        /// While the channel moves: the number of the port's track, or 0, and the phase by which
        /// its output is turned.
        uint64_t track = 0;
        W turn = 1;
        /// The last update in which a source held the port. Noise that fills it does not count.
        uint64_t last_heard = 0;
        /// How far the last solution lay from the weights before it.
        column<W> last_step;
    };

    /// How a solution differs from the estimate so far.
    struct change {
        /// The most that a live port's output would change, as a share of its power.
        double size = 0;
        /// The cosine between this step and the last: near 1 if the channel drifts, and at or
        /// below 0 if the steps are chance.
        double persistence = 0;
        /// Whether the same sources hold the same ports as before.
        bool continuous = true;
        /// Two ports that have carried each other's sources for so many samples, and have now
        /// exchanged them.
        int first = 0, second = 0;
        Eigen::Index confused_for = 0;
    };

    /// With `fill`, ports that no source takes carry the strongest of the other components.
    port_tracker(Eigen::Index count, bool fill)
        : d_ports(count), d_confusions(count * count), d_fill(fill)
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
    struct match {
        Eigen::Index component;
        bool familiar; ///< false if the port merely was free
        /// Its mixing column over the remembered one, if it is recognized as the port's source.
        std::optional<W> gain;
    };

    /// The covariance that the channels would have with every remembered source on the air.
    matrix<W> with_known_sources(const principal_axes<W>& axes) const;

    /// A row per component and a column per port.
    struct comparisons {
        matrix<double> likeness; ///< from 0 to about 1
        matrix<W> gains;
        matrix<double> preference; ///< decides among the pairs that are alike enough
    };
    comparisons compare(const components<W>& found, bool moving) const;

    /// The port that has been silent longest, of those not yet `taken`.
    std::optional<Eigen::Index> free_port(const std::vector<std::optional<match>>& taken) const;

    std::vector<std::optional<match>> assign(const components<W>& found, bool moving) const;

    /// A CUSUM test (Page 1954) that two ports have each other's sources.
    struct confusion {
        double evidence = 0;
        Eigen::Index samples = 0; ///< since the evidence was last zero
    };
    using held_tracks = std::vector<const source_track*>; ///< by port, or null

    void admit(const source_track& track, held_tracks& held);
    void test_for_confusion(held_tracks& held, Eigen::Index length, change& result);

    std::vector<port> d_ports;
    std::vector<confusion> d_confusions; ///< for each two ports
    bool d_fill;
    uint64_t d_updates = 0;
};

} // namespace gr::sparsefusion
