#pragma once

#include "emitters/fragment.h"
#include "emitters/separated_signal.h"

#include <memory>

namespace gr::sparsefusion::events {

/// Whether two bands have half of their bins in common.
inline bool are_alike_bands(const span& a, const span& b)
{
    return 2 * a.within(b).length() >= a.joined(b).length();
}

/// The one with the most energy.
const fragment& loudest_of(const std::vector<fragment>& fragments);

/// Whether one column describes a track's channel. If not, the track is a region: see regions.h. It
/// is unknown for a track that is too short for the tests to have told.
enum class channel_kind { unknown, still, fading, echoing };

/// The fragments of one transmission, and what they sum to.
struct track {
    uint64_t id = 0;
    std::vector<fragment> fragments;

    span when;
    spectrum energies; ///< in each bin
    spectrum earlier;  ///< the same, of its last interval
    double energy = 0;
    occupancy place;
    span reach;       ///< the bins in which its fragments are expected
    double level = 0; ///< of its latest pulses
    response heard;   ///< the latest estimate

    /// Its spectrum in the last block, if it was on throughout; and the same for the block at hand.
    spectrum baseline, next_baseline;
    /// The steady tracks on top of which it began.
    std::vector<uint64_t> lies_on;

    enum { open, reported, withheld } fate = open; ///< what another explains is withheld
    bool continues = false;                        ///< an earlier interval has been reported
    std::optional<uint64_t> source;

    int64_t reviewed_at = 0; ///< the end of the last block that parted it in hindsight

    channel_kind channel = channel_kind::unknown;
    int64_t tested_length = 0; ///< its length when that was last tested
    /// Of a region, the sources of its last interval, with their numbers.
    std::vector<std::pair<std::shared_ptr<const separated_signal>, uint64_t>> handed_over;
    /// Of a source that was found in a region.
    std::shared_ptr<const separated_signal> separated;

    bool is_region() const { return channel >= channel_kind::fading; }
    bool is_pedestal() const { return fragments.front().is_pedestal; }
    const fragment& loudest() const { return loudest_of(fragments); }

    /// Whether a band lies mostly in its own, and is not much narrower, as a tone's of FSK is not.
    bool could_hold(const span& core, int bins) const;

    double energy_in(const span& samples) const;

    /// At most `length` of the `allowed` samples, from where it is loudest.
    span excerpt(const span& allowed, int64_t length) const;

    void add(fragment next, int bins);

    /// Takes another's fragments. Those that are much weaker do not lengthen it.
    void absorb(track& part, int bins);

    /// Gives what lies in some samples a better column. Only that `share` of its power was its own.
    void correct(const span& samples, const response& column, double share, int bins);

    /// Removes and returns what lies before a sample.
    track cut(int64_t end, int bins);

    /// Removes what lies in some samples.
    void remove(const span& unwanted, int bins);

    /// Frees what is not needed to know its place, once it has been reported.
    void forget_spectra();

    /// The mean power, leaving out pauses that are longer than `keying_gap` samples.
    double power(int64_t keying_gap) const;

private:
    void sum_again(int bins);
};

} // namespace gr::sparsefusion::events
