#pragma once

#include <gnuradio/sparsefusion/classifier.h>
#include <gnuradio/sparsefusion/sample_format.h>
#include <gnuradio/sparsefusion/scan_event.h>

namespace gr::sparsefusion {

struct scan_settings {
    double sample_rate = 0;
    int channels = 1;                   ///< coherent ones, up to 64
    std::optional<double> frequency;    ///< of the stream's centre, in Hz
    std::optional<antenna_array> array; ///< gives bearings, and needs the frequency
    /// Seconds of silence that end an event. By default it follows from the bandwidth.
    std::optional<double> pause;
    double interval = 1.0;     ///< seconds per event of a signal that goes on
    bool keep_signals = false; ///< whether events carry their samples
    size_t threads = 1;        ///< 0 is one per core. The events do not depend on it
};

/// Finds every transmission in a band, separates those that meet, and gives each an emitter's
/// number, a bearing and a name. The events do not depend on how the stream is cut into calls.
///
/// One thread at a time may use it. Bad arguments throw std::invalid_argument.
class SPARSEFUSION_API band_scanner
{
public:
    /// With no model, events are not named.
    explicit band_scanner(const scan_settings& settings, std::optional<classifier> model = {});
    ~band_scanner();

    /// Takes `count` samples from each channel's own buffer. Returns the events that have ended
    /// since the last were returned. With threads, the very latest may be left for the next call,
    /// which waits for them if it has no samples.
    std::vector<scan_event> feed(const std::complex<float>* const* channels, size_t count);

    /// The same from one buffer, which holds a sample of each channel in turn, as files do.
    std::vector<scan_event> feed(const void* frames, sample_format format, size_t count);

    /// Ends the events under way, at the stream's end or at a gap. It may be fed again.
    std::vector<scan_event> finish();

    // These hold from the next sample on. A real change ends the events under way.
    void set_sample_rate(double sample_rate);
    void set_frequency(std::optional<double> frequency);
    void set_array(std::optional<antenna_array> array);
    /// The next sample's time in Unix seconds. One that the clock did not foresee marks a gap.
    void set_time(double seconds);

    /// Counts so many samples without looking at them.
    void skip(uint64_t count);

    /// Learns a recent event, by default the latest, or a kind of strangers. These need a model,
    /// which may be empty.
    void teach(const std::string& label, std::optional<uint64_t> id = {});
    void teach_kind(const std::string& label, uint64_t kind);
    model taught() const;

    /// What the user should be told, each thing once. The list only grows.
    const std::vector<std::string>& warnings() const;

private:
    struct state;
    std::unique_ptr<state> d_state;
};

} // namespace gr::sparsefusion
