#include "detection/series.h"

#include "detection/arrays.h"
#include "kernels/sum.h"

#include <volk/volk.h>

#include <cmath>
#include <numeric>
#include <tuple>

namespace gr::sparsefusion::events {

float ranked(const float* values, size_t count, size_t rank)
{
    // Hoare's selection. Each value is written to both sides and counted on one, so that no branch
    // depends on it: on noise, std::nth_element spends most of its time on wrong guesses.
    series sides(2 * count);
    float *const below = sides.data(), *const above = below + count;
    while (true) {
        const float pivot = values[count / 2];
        size_t lower = 0, higher = 0;
        for (size_t i = 0; i < count; ++i) {
            const float value = below[lower] = above[higher] = values[i];
            lower += value < pivot;
            higher += value > pivot;
        }
        if (rank >= lower && rank < count - higher)
            return pivot;
        std::tie(values, count, rank) = rank < lower
                                            ? std::tuple(below, lower, rank)
                                            : std::tuple(above, higher, rank + higher - count);
    }
}

float quantile(const series& values, double share)
{
    if (values.empty())
        return 0;
    const size_t stride = (values.size() / 1024) | 1;
    series chosen;
    chosen.reserve(values.size() / stride + 1);
    for (size_t i = 0; i < values.size(); i += stride)
        chosen.push_back(values[i]);
    return ranked(chosen.data(), chosen.size(), std::lround(share * (chosen.size() - 1)));
}

double sum(const series& values) { return kernels::sum(values.data(), values.size()); }

double dot(const series& a, const series& b)
{
    float total = 0;
    volk_32f_x2_dot_prod_32f(&total, a.data(), b.data(), std::min(a.size(), b.size()));
    return total;
}

series powers(const samples& values)
{
    series result(values.size());
    volk_32fc_magnitude_squared_32f(result.data(), values.data(), values.size());
    return result;
}

double correlation(const series& a, const series& b)
{
    const double mean_a = sum(a) / a.size(), mean_b = sum(b) / b.size();
    double ab = 0, aa = 0, bb = 0;
    for (size_t i = 0; i < a.size(); ++i) {
        ab += (a[i] - mean_a) * (b[i] - mean_b);
        aa += (a[i] - mean_a) * (a[i] - mean_a);
        bb += (b[i] - mean_b) * (b[i] - mean_b);
    }
    return aa > 0 && bb > 0 ? ab / std::sqrt(aa * bb) : 0;
}

series smoothed(const series& values, double length)
{
    if (length <= 1)
        return values;
    // `reach` values on either side count in full, and the next one in part.
    const auto count = static_cast<ptrdiff_t>(values.size());
    const auto reach = static_cast<ptrdiff_t>((length - 1) / 2);
    const double part = (length - 1) / 2 - reach;
    const ptrdiff_t edge = std::min(reach + 1, count);

    constexpr ptrdiff_t short_reach = 4; // under it, whole sums are quicker than a running one
    series result(count);
    double total = std::accumulate(values.begin(), values.begin() + edge, 0.0);
    const auto near_an_end = [&](ptrdiff_t i) {
        const bool has_before = i > reach, has_after = i + reach + 1 < count;
        const double before = has_before ? values[i - reach - 1] : 0;
        const double after = has_after ? values[i + reach + 1] : 0;
        const ptrdiff_t whole = std::min(i + reach + 1, count) - std::max<ptrdiff_t>(i - reach, 0);
        result[i] = (total + part * (before + after)) / (whole + part * (has_before + has_after));
        total += after - (i >= reach ? values[i - reach] : 0);
    };
    ptrdiff_t i = 0;
    for (; i < edge; ++i)
        near_an_end(i);
    if (const ptrdiff_t inner = count - 2 * edge; reach < short_reach && inner > 0) {
        const auto from = [&](ptrdiff_t first) { return as_array(values).segment(first, inner); };
        auto sums = as_array(result).segment(edge, inner);
        sums = static_cast<float>(part) * (from(0) + from(2 * edge));
        for (ptrdiff_t first = 1; first < 2 * edge; ++first)
            sums += from(first);
        sums *= static_cast<float>(1 / length);
        i += inner;
        total = std::accumulate(values.begin() + i - reach, values.end(), 0.0);
    }
    for (const double scale = 1 / length; i + edge < count; ++i) {
        result[i] = (total + part * (values[i - edge] + values[i + edge])) * scale;
        total += static_cast<double>(values[i + edge]) - values[i - reach];
    }
    for (; i < count; ++i)
        near_an_end(i);
    return result;
}

series hann(size_t length)
{
    series window(length);
    for (size_t i = 0; i < length; ++i)
        window[i] = 0.5 - 0.5 * std::cos(2 * M_PI * i / length);
    return window;
}

} // namespace gr::sparsefusion::events
