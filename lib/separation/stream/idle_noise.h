#pragma once

#include "support/scalars.h"

#include <cstdint>
#include <random>
#include <vector>

namespace gr::sparsefusion {

/// Writes white Gaussian noise of standard deviation `level`, which depends only on the port and on
/// the `position` in the stream. T is float or its complex.
template <class T>
void write_idle_noise(T* out, size_t length, int port, uint64_t position, float level)
{
    // Primes, so that no two ports agree.
    static constexpr size_t period = 65521, port_spacing = 24989;
    static const std::vector<T> table = [] {
        std::mt19937 random(period);
        std::normal_distribution<float> normal(0, is_complex<T> ? M_SQRT1_2 : 1);
        std::vector<T> values(period);
        for (T& value : values)
            if constexpr (is_complex<T>)
                value = { normal(random), normal(random) };
            else
                value = normal(random);
        return values;
    }();
    for (size_t t = 0, at = (position + port * port_spacing) % period; t < length; ++t) {
        out[t] = level * table[at];
        at = at + 1 < period ? at + 1 : 0;
    }
}

} // namespace gr::sparsefusion
