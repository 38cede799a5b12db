#pragma once

#include "detection/event.h"
#include "detection/profile.h"
#include "detection/tuner.h"

#include <limits>

namespace gr::sparsefusion::events {

struct detector_settings {
    double sample_rate = 0;
    double pause = 0.06;   ///< seconds of silence that end an event; repeats follow sooner
    double interval = 1.0; ///< seconds per event of a signal that goes on
    size_t most_samples = std::numeric_limits<size_t>::max(); ///< kept of each event's baseband

    /// Throws std::invalid_argument unless the settings are in range.
    void check() const;
};

/// Finds the transmissions in one stream, in time and frequency.
///
/// Each slice of about 4 ms gives a spectrum with bins of about 1 kHz. Its peaks are followed as
/// tracks, and a track that ends becomes an event unless another explains it. The events do not
/// depend on how the stream is cut into calls. Memory is allocated only when a track ends.
class detector
{
public:
    /// `position` is the number of the first sample to come.
    explicit detector(const detector_settings& settings, uint64_t position = 0);

    const detector_settings& settings() const { return d_settings; }

    /// The samples up to the next point at which events can be completed.
    size_t room() const { return d_past.room(); }

    /// Appends to `found` the events that these samples complete.
    void feed(const sample* input, size_t count, std::vector<event>& found);

    /// Appends the events under way. What is fed next is taken as unrelated to the past.
    void finish(std::vector<event>& found);

    /// Whether an event that another stream has just completed is a faint copy of what this one
    /// carried, as a separator lets through.
    bool leaked(const event& faint);

private:
    void advance(std::vector<event>& found);
    void close_tracks(bool all, std::vector<event>& found);
    bool join_kin(size_t index);
    void report(track& ended, bool goes_on, std::vector<event>& found);
    bool is_transmission(const track& ended, const profile& shape) const;
    bool was_reported(const track& ended, const profile& shape) const;
    bool is_background(const track& ended, const profile& shape) const;
    channel channel_for(const track& ended, const profile& shape) const;

    template <class Test>
    bool any_track(Test test) const;

    double bin_width() const { return d_settings.sample_rate / d_past.bins(); }

    detector_settings d_settings;
    int64_t d_pause;    ///< in slices
    int64_t d_interval; ///< in slices
    history d_past;
    peak_finder d_peaks;
    tuner d_tuner;
    std::vector<track> d_open;
    std::vector<track> d_closed; ///< those that may still explain an open one
    uint64_t d_origin;           ///< the number of the history's first sample
    int64_t d_live_since = 0;    ///< the slice after the last idle pause
    int64_t d_idle_run = 0;
    bool d_finished = false;
};

} // namespace gr::sparsefusion::events
