#pragma once

#include "detection/detector.h"

#include <cmath>
#include <random>

namespace gr::sparsefusion::testing {

using events::event;
using events::sample;
using events::samples;

constexpr double rate = 250e3;

inline samples noise(size_t count, float deviation, unsigned seed = 1)
{
    std::mt19937 random(seed);
    std::normal_distribution<float> normal(0, deviation / std::sqrt(2.0F));
    samples result(count);
    for (sample& value : result)
        value = { normal(random), normal(random) };
    return result;
}

/// Adds a carrier at `hertz` over the samples `when`. If there is a `period`, it is on for the
/// first third of each.
inline void add_carrier(samples& stream, events::span when, double hertz, int64_t period = 0,
                        float amplitude = 1)
{
    for (int64_t i = when.begin; i < when.end; ++i)
        if (period == 0 || (i - when.begin) % period < period / 3)
            stream[i] += sample(std::polar<double>(amplitude, 2 * M_PI * hertz / rate * i));
}

inline std::vector<event> detect(const samples& stream,
                                 const events::detector_settings& settings = { rate })
{
    events::detector detector(settings);
    std::vector<event> found;
    detector.feed(stream.data(), stream.size(), found);
    detector.finish(found);
    return found;
}

} // namespace gr::sparsefusion::testing
