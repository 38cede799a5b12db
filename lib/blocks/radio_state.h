#pragma once

#include <gnuradio/tags.h>

#include <cstdint>
#include <optional>

namespace gr::sparsefusion {

/// What a radio's tags have said about one stream.
///
/// The UHD source tags every channel at the start, after a retune and after an overflow, each
/// time with all of rx_time (a tuple of whole and fractional seconds), rx_rate and rx_freq. Newer
/// Soapy sources do the same, with rx_time only if the device has a clock. So a tag alone does
/// not mean a change.
class radio_state
{
public:
    /// Takes the stream's tags in order, and ignores foreign and malformed ones. Returns whether
    /// the stream breaks at this one: another frequency or rate, or a jump in time.
    bool update(const gr::tag_t& tag);

    std::optional<double> frequency() const { return d_frequency; }
    std::optional<double> rate() const { return d_rate; }

    /// The radio's time at a sample, in seconds. `assumed_rate` serves if no tag gave the rate.
    std::optional<double> time_at(uint64_t offset, double assumed_rate) const;

private:
    struct timestamp {
        uint64_t offset;
        uint64_t seconds;
        double fraction;
    };

    bool update_time(const timestamp& now);

    std::optional<double> d_frequency;
    std::optional<double> d_rate;
    std::optional<timestamp> d_time;
};

} // namespace gr::sparsefusion
