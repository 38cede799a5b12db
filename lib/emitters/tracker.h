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

    /// Whether close() would report it, or an interval of it.
    bool is_due(const block& now, const track& open, bool all) const;

    /// The tracks, open or closed, that were on at some time during these samples, less one.
    std::vector<const track*> during(const block& now, const span& when,
                                     std::optional<uint64_t> left_out = {}) const;

    /// Closes the tracks and intervals that are complete, or `all`, and returns those to report, in
    /// the order of their ends. They stay valid until the next call.
    std::vector<track*> close(const block& now, bool all);

    /// Tells the rest of a track the number that one of its intervals was given. False if
    /// there is no rest.
    bool hand_over(const track& interval, uint64_t source);

    void clear();

private:
    struct closed_track {
        track ended;
        int64_t closed_at; ///< the end of that block
    };

    /// Returns whether a region grew, and so may reach further tracks.
    bool merge_relatives(const block& now, bool all);

    int64_t d_interval;
    std::vector<track> d_open;
    std::deque<closed_track> d_closed; ///< lately, the latest last
    uint64_t d_started = 0;
};

} // namespace gr::sparsefusion::events
