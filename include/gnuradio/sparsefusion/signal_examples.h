#pragma once

#include <gnuradio/sparsefusion/api.h>
#include <gnuradio/sparsefusion/model.h>

#include <complex>
#include <cstdint>
#include <limits>
#include <memory>

namespace gr::sparsefusion {

/// A model for signal_classifier, with no examples yet. It names signals at any sample rate;
/// `sample_rate` only records where its examples came from.
SPARSEFUSION_API model signal_model(double sample_rate);

/// Turns one recording of one transmitter into the features of a signal_model's examples.
///
/// A recording often holds more than its label says. The event with the most energy is taken for
/// the transmitter, with a few more at about its frequency and level. Memory does not grow with the
/// recording.
class SPARSEFUSION_API example_finder
{
public:
    /// Only events centred from `lowest` to `highest` Hz, about the recording's centre, count.
    /// Several `channels` are a coherent array's, and are separated first.
    explicit example_finder(double sample_rate,
                            double lowest = -std::numeric_limits<double>::infinity(),
                            double highest = std::numeric_limits<double>::infinity(),
                            int channels = 1);
    ~example_finder();

    /// Ranks events by how well they match these samples, rather than by their energy. An annotated
    /// transmitter may be the weaker of two that overlap. Call it before feeding.
    void expect(uint64_t first, uint64_t end);

    /// Takes the recording's next samples: of its one channel, or of each.
    void feed(const std::complex<float>* samples, size_t count);
    void feed(const std::complex<float>* const* channels, size_t count);

    /// Ends the recording. The strongest event's features come first; none if nothing was heard.
    /// Learn them all under one group.
    std::vector<std::vector<double>> finish();

private:
    struct state;
    std::unique_ptr<state> d_state;
};

} // namespace gr::sparsefusion
