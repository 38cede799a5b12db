#pragma once

#include "emitters/listener.h"

#include <deque>

namespace gr::sparsefusion::events {

/// Joins fragments into tracks, and says when those are complete.
class tracker
{
public:
    /// A track that goes on is reported every `interval` samples.
    explicit tracker(int64_t interval) : d_interval(interval) {}

    /// A track is cut only once it is a quarter longer than an interval, so no scrap is left over.
    static int64_t longest_track(int64_t interval) { return interval + interval / 4; }

    std::vector<track>& open() { return d_open; }
    const std::vector<track>& open() const { return d_open; }

    /// Those that were closed lately, the latest last, each with the block's end at which it was.
    struct closed_track {
        track ended;
        int64_t closed_at;
    };
    const std::deque<closed_track>& closed() const { return d_closed; }

    /// The responses of the open tracks that reach into a band. One that is silent counts only if
    /// it is well known, since a rough column fits too many newcomers.
    known_emitters known_in(const block& now, const span& bins) const;

    /// Gives each to the track that it looks like, or starts one. Returns how many tracks were
    /// dropped for want of capacity.
    size_t associate(const block& now, std::vector<novelty> found);

    /// The same for fragments of the past, which leave the steady signals as they are.
    void join(const block& now, std::vector<novelty> found);

    /// Forgets the tracks that have lost all their fragments.
    void drop_empty();

    /// Whether its pause has passed.
    bool has_ended(const block& now, const track& open) const;

    /// Closes the tracks and intervals that are complete, or `all`, and returns those to report, in
    /// the order of their ends. They stay in closed() until the next call.
    std::vector<track*> close(const block& now, bool all);

    void clear();

private:
    void merge_relatives(const block& now, bool all);

    int64_t d_interval;
    std::vector<track> d_open;
    std::deque<closed_track> d_closed;
    uint64_t d_started = 0;
};

} // namespace gr::sparsefusion::events
