#pragma once

#include <gnuradio/tags.h>

#include <cstdint>
#include <optional>

// The UHD source tags every channel at the start, after a retune and after an overflow, each time
// with all of rx_time, rx_rate and rx_freq. Newer Soapy sources do the same, with rx_time only if
// the device has a clock. So a tag alone does not mean a change.
//
// Decimators pass these tags on unchanged, so rx_rate need not be the stream's own rate.
namespace gr::sparsefusion {

struct radio_time {
    uint64_t seconds;
    double fraction;
};

/// What a tag says, or nothing if it is another or is malformed.
std::optional<double> frequency_in(const gr::tag_t& tag);
std::optional<double> rate_in(const gr::tag_t& tag);
std::optional<radio_time> time_in(const gr::tag_t& tag);

/// What a radio's tags have said about one stream, for a block that is not told its sample rate.
class radio_state
{
public:
    /// Takes the stream's tags in order, and ignores foreign and malformed ones. Returns whether
    /// the stream breaks at this one: another frequency or rate, or a jump in time.
    bool update(const gr::tag_t& tag);

    std::optional<double> frequency() const { return d_frequency; }
    std::optional<double> rate() const { return d_rate; }

private:
    /// From one rx_time to the next.
    struct lap {
        double samples;
        double seconds;
    };

    bool update_time(uint64_t offset, const radio_time& now);
    bool is_gapless(const lap& latest) const;

    std::optional<double> d_frequency;
    std::optional<double> d_rate;
    std::optional<std::pair<uint64_t, radio_time>> d_time;
    std::optional<lap> d_last_lap, d_last_gapless_lap;
};

} // namespace gr::sparsefusion
