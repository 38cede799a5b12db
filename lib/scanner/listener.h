#pragma once

#include "emitters/finder.h"

#include <gnuradio/sparsefusion/band_scanner.h>

namespace gr::sparsefusion::views {
class namer;
}

namespace gr::sparsefusion::scanning {

/// An event that is yet to be named, with the samples that name it.
struct heard_event {
    scan_event event;
    events::baseband viewed;
};

clean_signal as_clean_signal(events::baseband signal);

/// A finder that knows its radio: it puts each transmission on the clock, the dial and the compass.
/// The setters are band_scanner's.
class listener
{
public:
    /// `most_viewed` values of each transmission are kept for the views.
    listener(const scan_settings& settings, size_t most_viewed);

    const scan_settings& settings() const { return d_settings; }

    const team& threads() const { return d_finder->settings().threads; }

    /// The samples up to the next point at which events can end.
    size_t room() const { return d_finder->room(); }

    /// The samples fed or skipped so far.
    uint64_t position() const { return d_position; }

    void feed(const std::complex<float>* const* channels, size_t count);
    void finish();
    /// Waits for the events that other threads are still completing.
    void catch_up();
    void skip(uint64_t count);

    void set_sample_rate(double sample_rate);
    void set_frequency(std::optional<double> frequency);
    void set_array(std::optional<antenna_array> array);
    void set_time(double seconds);

    /// Throws std::invalid_argument if the array can give no bearings at the frequency, as feed()
    /// would.
    void check_geometry();

    /// A change ends the events under way.
    void keep_signals(bool is_wanted);

    /// From now on, passes over what is under this power ratio to the noise. 0 restores all work.
    void shed_below(double snr);

    /// The events that have ended, for the caller to take away.
    std::vector<heard_event>& heard() { return d_heard; }

    const std::vector<std::string>& warnings() const { return d_warnings; }

private:
    /// A sample whose time is known.
    struct moment {
        uint64_t sample = 0;
        double seconds = 0;
    };

    double seconds_at(uint64_t sample, const moment& known) const;
    void renew_finder(const events::finder_settings& wanted);
    void collect();
    scan_event describe(events::transmission& found) const;

    scan_settings d_settings;
    std::unique_ptr<events::finder> d_finder;
    std::vector<events::transmission> d_found;
    std::vector<heard_event> d_heard;
    uint64_t d_position = 0;       ///< samples fed or skipped
    uint64_t d_origin = 0;         ///< of those, the ones that this finder was not fed
    uint64_t d_first_source = 0;   ///< the number of this finder's first emitter
    uint64_t d_unused_source = 0;  ///< above every number given so far
    moment d_start;                ///< counted from the stream's start
    std::optional<moment> d_clock; ///< by the radio's clock
    double d_shed_below = 0;
    bool d_is_under_way = false; ///< whether it was fed since it last finished
    bool d_is_geometry_checked = false;
    bool d_warned_of_geometry = false;
    bool d_warned_of_capacity = false;
    bool d_warned_of_lag = false;
    std::vector<std::string> d_warnings;
};

/// Moves the events from `heard` to `named`, with the namer's verdicts.
void name_events(views::namer& namer, const team& threads, std::vector<heard_event>& heard,
                 std::vector<scan_event>& named);

} // namespace gr::sparsefusion::scanning
