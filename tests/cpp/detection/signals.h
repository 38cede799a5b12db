#pragma once

#include "detection/spectrogram.h"

#include <cmath>
#include <random>

namespace gr::sparsefusion::testing {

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
                        sample amplitude = 1)
{
    for (int64_t i = when.begin; i < when.end; ++i)
        if (period == 0 || (i - when.begin) % period < period / 3)
            stream[i] += amplitude * sample(std::polar(1.0, 2 * M_PI * hertz / rate * i));
}

/// All of a stream, in frames of 256.
inline events::spectrogram spectrogram_of(const samples& stream)
{
    const auto hops = static_cast<int64_t>(stream.size() / 128 + 3);
    events::spectrogram past(1, 256, hops, hops);
    const sample* channel = stream.data();
    past.append(&channel, stream.size());
    past.transform(true);
    past.publish();
    return past;
}

} // namespace gr::sparsefusion::testing
