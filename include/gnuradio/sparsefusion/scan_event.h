#pragma once

#include <gnuradio/sparsefusion/antenna_array.h>
#include <gnuradio/sparsefusion/signal_verdict.h>

#include <cstdint>
#include <variant>

namespace gr::sparsefusion {

/// A transmission's own samples: separated, tuned to its centre, filtered and decimated.
struct clean_signal {
    std::vector<std::complex<float>> values; ///< the first is at the event's start
    double rate = 0;                         ///< of `values`, in Hz
    double passband = 0;                     ///< the width in Hz that the filter kept
    double noise = 0;                        ///< the power of the noise in `values`
};

/// A packet with its repeats, or one interval of a signal that goes on.
struct scan_event {
    uint64_t source = 0;  ///< the emitter's lasting number; 0 with one channel
    uint64_t sample = 0;  ///< its first sample in the stream
    uint64_t length = 0;  ///< in samples of the stream
    double start = 0;     ///< seconds from the stream's first sample
    double duration = 0;  ///< seconds
    double offset = 0;    ///< its centre, in Hz from the stream's
    double bandwidth = 0; ///< Hz; holds about nine tenths of its power
    double level = 0;     ///< dB, while it is on; a magnitude of 1 is 0 dB
    double snr = 0;       ///< dB, after separation, within `bandwidth`
    /// At least as many signals met here as there are channels, so some may be left in it.
    bool is_crowded = false;
    bool is_continuous = false; ///< it is a piece of something longer

    std::optional<double> frequency;  ///< on the air, if the radio's is known
    std::optional<double> time;       ///< of its start by the radio's clock, in Unix seconds
    std::optional<bearing> direction; ///< if the geometry is known

    /// How the channels hear it: its column of the mixing matrix, at unit length.
    std::vector<std::complex<double>> response;
    double response_variance = 0; ///< the expected squared length of that column's error

    signal_verdict verdict; ///< its id, and its name if there is a model
    clean_signal signal;    ///< empty unless asked for
};

/// Nothing, a flag, a count, a measure, a text or a list of texts.
using field_value =
    std::variant<std::monostate, bool, uint64_t, double, std::string, std::vector<std::string>>;

/// What messages, logs and the command say of an event: a value for each of event_field_names().
using event_fields = std::vector<field_value>;

SPARSEFUSION_API const std::vector<std::string>& event_field_names();
SPARSEFUSION_API event_fields fields_of(const scan_event& event);

/// One JSON object, or one row of CSV, with no line end. Measures are rounded, and the time is UTC
/// in ISO 8601. In CSV, text that a spreadsheet would take for a formula starts with an apostrophe.
SPARSEFUSION_API std::string json_line(const event_fields& fields);
SPARSEFUSION_API std::string csv_line(const event_fields& fields);

} // namespace gr::sparsefusion
