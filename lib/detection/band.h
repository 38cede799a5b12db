#pragma once

#include <algorithm>
#include <cstdint>

namespace gr::sparsefusion::events {

/// Adjacent bins of a spectrum, both ends included. The spectrum is a circle, so a signal at the
/// edge of the sampled band stays in one piece: bin numbers count modulo the spectrum's size.
struct band {
    int low = 0;
    int high = 0;

    int width() const { return high - low + 1; }
    double centre() const { return (low + high) / 2.0; }
    band widened(int bins) const { return { low - bins, high + bins }; }

    /// The same bins, numbered to lie as near to `other` as they can. `size` is a power of two.
    band beside(const band& other, int size) const
    {
        const int apart = (low + high - other.low - other.high) / 2;
        const int turns = ((apart + size / 2) & (size - 1)) - size / 2 - apart;
        return { low + turns, high + turns };
    }

    /// The bins between the two; negative if they overlap.
    int gap_to(const band& other, int size) const
    {
        const band near = other.beside(*this, size);
        return std::max(near.low - high, low - near.high) - 1;
    }

    /// The band from one to the other by the shorter way round. When they are far apart either
    /// way, it is the way that avoids the edge of the sampled band.
    band joined(const band& other, int size) const
    {
        const int zero = low - beside({}, size).low; // 0 Hz, as this band numbers its bins
        const band middle{ zero, zero };
        const band near = other.beside(3 * gap_to(other, size) > size ? middle : *this, size);
        const int lowest = std::min(low, near.low);
        return { lowest, std::min(std::max(high, near.high), lowest + size - 1) };
    }
};

/// A stretch of slices or samples: `begin` is its first, and `end` follows its last.
struct span {
    int64_t begin = 0;
    int64_t end = 0;

    int64_t length() const { return std::max<int64_t>(end - begin, 0); }
    bool contains(int64_t index) const { return begin <= index && index < end; }
    span widened(int64_t by) const { return { begin - by, end + by }; }
    span within(const span& other) const
    {
        return { std::max(begin, other.begin), std::min(end, other.end) };
    }
    span joined(const span& other) const
    {
        return { std::min(begin, other.begin), std::max(end, other.end) };
    }
};

} // namespace gr::sparsefusion::events
