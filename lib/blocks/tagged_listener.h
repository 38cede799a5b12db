#pragma once

#include "scanner/listener.h"

#include <gnuradio/logger.h>
#include <gnuradio/tags.h>

namespace gr::sparsefusion {

/// A listener that follows a radio's tags, and logs what it cannot do.
///
/// Beside rx_freq, rx_rate and rx_time it reads those of the KrakenSDR's source in gr-krakensdr_v2:
/// `noise_source`, and `phase_state`, which is the step that the receiver's calibration has
/// reached.
class tagged_listener
{
public:
    /// A frequency in the settings is used in place of the tags'.
    tagged_listener(const scan_settings& settings, size_t most_viewed, gr::logger_ptr logger);

    /// Whether apply() has any use for it.
    static bool is_radios(const gr::tag_t& tag);

    /// Takes a tag that lies on the next sample.
    void apply(const gr::tag_t& tag);

    /// 0 goes back to the tags' frequency.
    void set_frequency(double frequency);

    void feed(const std::complex<float>* const* channels, size_t count);

    scanning::listener& listener() { return d_listener; }

private:
    void follow_rate(double tagged);
    void follow_frequency();
    void renew_geometry();

    scanning::listener d_listener;
    gr::logger_ptr d_logger;
    std::optional<antenna_array> d_array;
    std::optional<double> d_given_frequency, d_tagged_frequency, d_tagged_rate;
    double d_decimation = 1; ///< the radio's rate over this stream's
    long d_phase_state;
    bool d_hears_noise_source = false;
    bool d_is_geometry_stale = true;
    bool d_warned_of_geometry = false;
    size_t d_warnings_logged = 0;
};

} // namespace gr::sparsefusion
