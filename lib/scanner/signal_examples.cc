#include <gnuradio/sparsefusion/signal_examples.h>

#include "detection/span.h"
#include "emitters/finder.h"
#include "support/require.h"
#include "views/views.h"

namespace gr::sparsefusion {
namespace {

/// Of one recording: the events that are kept while it is read, and those that become examples.
constexpr size_t most_candidates = 32;
constexpr size_t most_examples = 8;

/// A power ratio (6 dB), within which a sender's events stay during one recording.
constexpr double sender_tolerance = 4;

/// In Hz: how far apart a narrow sender's events may lie.
constexpr double sender_drift = 3e3;

/// A ratio of durations. What is much shorter than the best is a piece of a transmission.
constexpr uint64_t length_tolerance = 3;

bool seems_the_same_sender(const events::transmission& other, const events::transmission& best)
{
    return other.source == best.source &&
           std::abs(other.offset - best.offset) < std::max(best.bandwidth / 2, sender_drift) &&
           sender_tolerance * other.power > best.power &&
           other.power < sender_tolerance * best.power &&
           length_tolerance * other.length > best.length;
}

events::finder_settings example_settings(double sample_rate, int channels)
{
    events::finder_settings settings;
    settings.sample_rate = sample_rate;
    settings.channels = channels;
    settings.most_viewed = views::most_samples;
    return settings;
}

} // namespace

model signal_model(double sample_rate)
{
    example_settings(sample_rate, 1).check();
    return views::empty_model(sample_rate);
}

struct example_finder::state {
    events::finder finder;
    double lowest;
    double highest;
    std::optional<events::span> expected;
    std::vector<events::transmission> candidates;

    /// Its energy; or, in tenths, the share of its time and the expected that they have in common.
    std::pair<double, double> rank(const events::transmission& heard) const
    {
        const auto first = static_cast<int64_t>(heard.first);
        const events::span when{ first, first + static_cast<int64_t>(heard.length) };
        const double match = expected ? std::round(10.0 * when.within(*expected).length() /
                                                   when.joined(*expected).length())
                                      : 0;
        return { match, heard.power * heard.length };
    }

    template <class Test>
    void drop(Test test)
    {
        candidates.erase(std::remove_if(candidates.begin(), candidates.end(), test),
                         candidates.end());
    }

    /// What is always there behind a stronger burst is the recording's interference.
    void keep_the_best()
    {
        drop([&](const auto& heard) { return heard.offset < lowest || heard.offset > highest; });
        double burst_power = 0;
        for (const events::transmission& heard : candidates)
            if (!heard.viewed.is_continuous && !expected)
                burst_power = std::max(burst_power, heard.power);
        drop([&](const auto& heard) {
            return heard.viewed.is_continuous && sender_tolerance * heard.power < burst_power;
        });
        std::stable_sort(candidates.begin(), candidates.end(),
                         [&](const auto& a, const auto& b) { return rank(a) > rank(b); });
        candidates.resize(std::min(candidates.size(), most_candidates));
    }
};

example_finder::example_finder(double sample_rate, double lowest, double highest, int channels)
    : d_state(new state{
          events::finder(example_settings(sample_rate, channels)), lowest, highest, {}, {} })
{
    require(lowest < highest, "the band is ", lowest, " to ", highest,
            " Hz, but its low edge must be under its high edge");
}

example_finder::~example_finder() = default;

void example_finder::expect(uint64_t first, uint64_t end)
{
    require(first < end, "the samples are ", first, " to ", end,
            ", but the first must come before the end");
    d_state->expected = { static_cast<int64_t>(first), static_cast<int64_t>(end) };
}

void example_finder::feed(const std::complex<float>* samples, size_t count)
{
    const int channels = d_state->finder.settings().channels;
    require(channels == 1, "one channel was given, but the recording has ", channels);
    feed(&samples, count);
}

void example_finder::feed(const std::complex<float>* const* channels, size_t count)
{
    std::vector rest(channels, channels + d_state->finder.settings().channels);
    while (count > 0) {
        const size_t taken = std::min(count, d_state->finder.room());
        d_state->finder.feed(rest.data(), taken, d_state->candidates);
        d_state->keep_the_best();
        for (auto& channel : rest)
            channel += taken;
        count -= taken;
    }
}

std::vector<std::vector<double>> example_finder::finish()
{
    std::vector<events::transmission>& candidates = d_state->candidates;
    d_state->finder.finish(candidates);
    d_state->keep_the_best();

    std::vector<std::vector<double>> features;
    for (const events::transmission& heard : candidates)
        if (features.empty() ||
            (features.size() < most_examples && seems_the_same_sender(heard, candidates.front())))
            features.push_back(views::describe(heard.viewed));
    candidates.clear();
    return features;
}

} // namespace gr::sparsefusion
