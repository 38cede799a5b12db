#pragma once

#include "blocks/radio_state.h"

#include <gnuradio/tags.h>

#include <deque>
#include <map>

namespace gr::sparsefusion {

/// Carries the tags of a block that holds samples back, and watches them for breaks in the
/// stream. A tag that several inputs carry at one offset, as a radio's are, is passed on once.
///
/// Offsets here count the block's own samples, because the scheduler's offsets restart each run.
class tag_relay
{
public:
    explicit tag_relay(int inputs) : d_radios(inputs) {}

    /// Starts a call of work: takes note of the tags that lie on the unread input.
    void arrived(int input, const std::vector<gr::tag_t>& tags, uint64_t first_unread);

    /// Takes the tags on the next sample to go in. Returns whether the stream breaks there.
    bool breaks_at_next_sample();

    /// How many of `available` samples may go in before breaks_at_next_sample is due again.
    uint64_t clear_run(uint64_t available) const;
    void went_in(uint64_t samples) { d_in += samples; }

    /// Ends a call of work.
    void forget_unread() { d_unread.clear(); }

    /// Calls `place(tag, index)` for each tag on the next `samples` to come out.
    template <class Place>
    void came_out(uint64_t samples, const Place& place)
    {
        for (; !d_held.empty() && d_held.front().offset < d_out + samples; d_held.pop_front()) {
            d_radio_out.update(d_held.front());
            place(d_held.front(), d_held.front().offset - d_out);
        }
        d_out += samples;
    }

    uint64_t samples_out() const { return d_out; }

    /// What the radio was tuned to at the next sample to come out, if its tags have said.
    std::optional<double> frequency() const;

private:
    struct unread_tag {
        gr::tag_t tag;
        int input;
    };

    std::vector<radio_state> d_radios;
    radio_state d_radio_out;
    std::multimap<uint64_t, unread_tag> d_unread;
    std::deque<gr::tag_t> d_held;
    uint64_t d_in = 0, d_out = 0;
    uint64_t d_taken_before = 0; ///< tags under this offset have been taken already
};

} // namespace gr::sparsefusion
