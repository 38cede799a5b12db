#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace gr::sparsefusion::events {

/// A stretch of samples, frames or bins: `begin` is its first, and `end` follows its last.
struct span {
    int64_t begin = 0;
    int64_t end = 0;

    int64_t length() const { return std::max<int64_t>(end - begin, 0); }
    double middle() const { return (begin + end - 1) / 2.0; }
    bool holds(const span& other) const { return begin <= other.begin && other.end <= end; }
    span widened(int64_t by) const { return { begin - by, end + by }; }
    span shifted(int64_t by) const { return { begin + by, end + by }; }
    span within(const span& other) const
    {
        return { std::max(begin, other.begin), std::min(end, other.end) };
    }
    span joined(const span& other) const
    {
        return { std::min(begin, other.begin), std::max(end, other.end) };
    }

    /// What lies between the two; negative if they overlap.
    int64_t gap_to(const span& other) const
    {
        return std::max(other.begin - end, begin - other.end);
    }

    /// A spectrum is a circle of `bins`, so that a signal at the sampled band's edge stays in one
    /// piece. These are the same bins, numbered to lie as near to `other` as they can.
    span beside(const span& other, int64_t bins) const
    {
        const int64_t apart = (other.begin + other.end - begin - end) / 2 + bins / 2;
        return shifted(apart & -bins);
    }
};

/// The least power of two that is at least `value`.
inline int64_t power_of_two_from(double value)
{
    int64_t result = 1;
    while (static_cast<double>(result) < value)
        result *= 2;
    return result;
}

/// Calls `visit(done, index, count)` for each unbroken part of `places` in a ring whose size is a
/// power of two. `done` counts the places before that part.
template <class Visit>
void for_each_part(const span& places, int64_t ring_size, const Visit& visit)
{
    for (int64_t done = 0; done < places.length();) {
        const int64_t index = (places.begin + done) & (ring_size - 1);
        const int64_t count = std::min(places.length() - done, ring_size - index);
        visit(done, index, count);
        done += count;
    }
}

/// Calls `visit(in_a, in_b, count)` for each stretch of bins that two bands on a circle of `size`
/// have in common, with its place in either.
template <class Visit>
void for_each_overlap(const span& a, const span& b, int64_t size, const Visit& visit)
{
    for (const int64_t turns : { -1, 0, 1 }) {
        const span here = b.beside(a, size).shifted(turns * size), common = here.within(a);
        if (common.length() > 0)
            visit(common.begin - a.begin, common.begin - here.begin, common.length());
    }
}

} // namespace gr::sparsefusion::events
