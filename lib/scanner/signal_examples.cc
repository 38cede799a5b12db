#include <gnuradio/sparsefusion/signal_examples.h>

#include "detection/detector.h"
#include "support/require.h"
#include "views/views.h"

namespace gr::sparsefusion {
namespace {

/// Of one recording: the events that are kept while it is read, and those that become examples.
constexpr size_t most_candidates = 32;
constexpr size_t most_examples = 8;

double energy(const events::event& heard)
{
    // Background ranks last, whatever its length.
    return heard.is_background ? 0 : heard.power * heard.length;
}

bool seems_the_same_sender(const events::event& other, const events::event& strongest)
{
    return std::abs(other.offset - strongest.offset) < std::max(strongest.bandwidth / 2, 3e3) &&
           !other.is_background && 4 * other.power > strongest.power &&
           other.power < 4 * strongest.power && 3 * other.length > strongest.length;
}

events::detector_settings example_settings(double sample_rate)
{
    events::detector_settings settings{ sample_rate };
    settings.most_samples = events::viewer::most_samples;
    return settings;
}

} // namespace

model signal_model(double sample_rate)
{
    example_settings(sample_rate).check();
    return events::empty_model(sample_rate);
}

struct example_finder::state {
    events::detector detector;
    double lowest;
    double highest;
    std::vector<events::event> candidates;

    void keep_the_strongest()
    {
        const auto is_outside = [&](const events::event& heard) {
            return heard.offset < lowest || heard.offset > highest;
        };
        candidates.erase(std::remove_if(candidates.begin(), candidates.end(), is_outside),
                         candidates.end());
        std::stable_sort(candidates.begin(), candidates.end(),
                         [](const auto& a, const auto& b) { return energy(a) > energy(b); });
        candidates.resize(std::min(candidates.size(), most_candidates));
    }
};

example_finder::example_finder(double sample_rate, double lowest, double highest)
    : d_state(new state{ events::detector(example_settings(sample_rate)), lowest, highest, {} })
{
    require(lowest < highest, "the band is ", lowest, " to ", highest,
            " Hz, but its low edge must be under its high edge");
}

example_finder::~example_finder() = default;

void example_finder::feed(const std::complex<float>* samples, size_t count)
{
    constexpr size_t piece = 1 << 20;
    for (size_t done = 0; done < count; done += piece) {
        d_state->detector.feed(samples + done, std::min(piece, count - done), d_state->candidates);
        d_state->keep_the_strongest();
    }
}

std::vector<std::vector<double>> example_finder::finish()
{
    std::vector<events::event>& candidates = d_state->candidates;
    d_state->detector.finish(candidates);
    d_state->keep_the_strongest();

    events::viewer views;
    std::vector<std::vector<double>> features;
    for (const events::event& heard : candidates)
        if (features.empty() ||
            (features.size() < most_examples && seems_the_same_sender(heard, candidates.front())))
            features.push_back(views.describe(heard.signal));
    candidates.clear();
    return features;
}

} // namespace gr::sparsefusion
