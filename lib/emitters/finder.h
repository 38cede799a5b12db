#pragma once

#include "emitters/transmission.h"
#include "support/team.h"

#include <memory>
#include <optional>

namespace gr::sparsefusion::events {

struct finder_settings {
    double sample_rate = 0;
    int channels = 1; ///< coherent ones
    /// Seconds of silence that end a transmission. By default it follows from the bandwidth.
    std::optional<double> pause;
    double interval = 1.0;     ///< seconds per transmission of a signal that goes on
    bool keep_signals = false; ///< whether to fill transmission::signal
    size_t most_viewed = 0;    ///< the values kept in transmission::viewed
    team threads;              ///< the results do not depend on how many

    /// Throws std::invalid_argument unless the settings are in range.
    void check() const;
};

/// Finds every transmission in a band, separates those that meet, and numbers their emitters.
/// The results do not depend on how the stream is cut into calls.
class finder
{
public:
    /// `position` is the number of the first sample to come.
    explicit finder(const finder_settings& settings, uint64_t position = 0);
    ~finder();

    const finder_settings& settings() const;

    /// The samples up to the next point at which transmissions can be completed.
    size_t room() const;

    /// Takes `count` samples of each channel, and appends the transmissions that they complete.
    /// With threads, those of the last block may be left for a later call.
    void feed(const sample* const* channels, size_t count, std::vector<transmission>& found);

    /// Waits for the other threads, and appends what they have completed.
    void catch_up(std::vector<transmission>& found);

    /// Appends those under way. What is fed next is unrelated to the past, though emitters keep
    /// their numbers.
    void finish(std::vector<transmission>& found);

    /// From now on, passes over what is under this power ratio to the noise. 0 restores all work.
    void shed_below(double snr);

    /// How many signals were passed over so far, for shed_below or for want of capacity.
    uint64_t passed_over() const;

    /// By how many samples the channels were found to be out of step. They are put back in step.
    double largest_lag() const;

private:
    struct state;
    std::unique_ptr<state> d_state;
};

} // namespace gr::sparsefusion::events
