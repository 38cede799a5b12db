#include "classifier/series_features.h"

#include "classifier/embedding.h"
#include "kernels/combine.h"
#include "kernels/shares_above.h"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

namespace gr::sparsefusion::classification {
namespace {

// A saved model's features are worked out again from these, so they belong to the recipe's version.
constexpr size_t taps = 9, tap_patterns = 84; // the ways to raise three of nine
constexpr size_t most_dilations = 8, most_mixed = 9;
constexpr double wanted_features = 6000; // more no longer name better

/// Draws that are alike on every platform, which the standard's distributions are not.
struct draws {
    std::mt19937 engine{ 1 };

    size_t below(size_t count) { return engine() % count; }
    double uniform() { return (engine() + 0.5) / 0x1p32; }
    double normal() // Box and Muller
    {
        const double radius = std::sqrt(-2 * std::log(uniform()));
        return radius * std::cos(2 * M_PI * uniform());
    }
};

/// Up to the last number that any sensor has.
size_t unpadded_length(const double* event, size_t sensors, size_t padded)
{
    size_t length = 0;
    for (size_t q = 0; q < sensors; ++q)
        for (size_t t = padded; t > length; --t)
            if (!std::isnan(event[q * padded + t - 1]))
                length = t;
    return length;
}

/// Spread evenly in their logarithm, up to that of a filter as long as the series.
std::vector<size_t> dilations_for(size_t length)
{
    const double widest = std::max<size_t>((std::max<size_t>(length, 1) - 1) / (taps - 1), 1);
    std::vector<size_t> dilations;
    for (size_t n = 0; n < most_dilations; ++n)
        dilations.push_back(std::pow(widest, n / (most_dilations - 1.0)) + 1e-9);
    dilations.erase(std::unique(dilations.begin(), dilations.end()), dilations.end());
    return dilations;
}

} // namespace

series_features::series_features(const model& taught) : d_sensors(taught.view_sizes.size())
{
    std::vector<size_t> lengths;
    for (const example& known : taught.examples)
        lengths.push_back(unpadded_length(known.features.data(), d_sensors, taught.view_sizes[0]));
    std::sort(lengths.begin(), lengths.end());
    fit_scales(taught);
    draw_filters(lengths[lengths.size() / 2]);
    draw_levels(taught);
}

/// Sensors are mixed, so each is first brought to a mean of 0 and a variance of 1.
void series_features::fit_scales(const model& taught)
{
    const size_t padded = taught.view_sizes[0];
    std::vector<double> counts(d_sensors), squares(d_sensors);
    d_centres.resize(d_sensors);
    d_may_be_flat.resize(d_sensors);
    for (const example& known : taught.examples) {
        const size_t length = unpadded_length(known.features.data(), d_sensors, padded);
        for (size_t q = 0; q < d_sensors && length > 0; ++q) {
            const auto values = Eigen::ArrayXd::Map(&known.features[q * padded], length);
            const double mean = values.mean(), step = mean - d_centres[q];
            if (std::isnan(mean))
                continue;
            const double share = length / (counts[q] += length); // Chan's update
            squares[q] += (values - mean).square().sum() + step * step * length * (1 - share);
            d_centres[q] += share * step;
            d_may_be_flat[q] = d_may_be_flat[q] || (values == values[0]).all();
        }
    }
    for (size_t q = 0; q < d_sensors; ++q) {
        const double deviation = std::sqrt(squares[q] / std::max(counts[q], 1.0));
        d_scales.push_back(deviation > constant_feature * std::abs(d_centres[q]) ? 1 / deviation
                                                                                 : 1);
    }
}

void series_features::draw_filters(size_t typical_length)
{
    draws random;
    std::vector<size_t> sensors(d_sensors);
    std::iota(sensors.begin(), sensors.end(), 0);
    const auto drawn = [&](std::array<size_t, 3> raised, bool is_padded) {
        filter made{ raised, is_padded, {}, {} };
        const size_t mixed = std::pow(std::min(d_sensors, most_mixed) + 1, random.uniform());
        for (size_t n = 0; n < mixed; ++n) {
            std::swap(sensors[n], sensors[n + random.below(d_sensors - n)]);
            const float weight = random.normal();
            made.sensors.push_back(sensors[n]);
            made.weights.insert(made.weights.end(),
                                { 3 * weight, 3 * weight, 3 * weight, -weight });
        }
        return made;
    };
    const auto dilations = dilations_for(typical_length);
    const size_t levels_each = std::lround(wanted_features / (2 * tap_patterns * dilations.size()));
    d_margin = taps / 2 * dilations.back();
    for (const bool of_differences : { false, true })
        for (const size_t dilation : dilations) {
            d_banks.push_back({ of_differences, dilation, levels_each, {} });
            auto& filters = d_banks.back().filters;
            for (size_t a = 0; a < taps; ++a)
                for (size_t b = a + 1; b < taps; ++b)
                    for (size_t c = b + 1; c < taps; ++c)
                        filters.push_back(
                            drawn({ a, b, c }, (filters.size() + d_banks.size()) % 2 == 1));
        }

    d_firsts.assign(d_sensors + 1, 0);
    for (const bank& filters : d_banks)
        for (const filter& one : filters.filters)
            d_firsts[one.sensors[0] + 1] += levels_each;
    std::partial_sum(d_firsts.begin(), d_firsts.end(), d_firsts.begin());
    auto next = d_firsts;
    for (bank& filters : d_banks)
        for (filter& one : filters.filters)
            one.first_level =
                std::exchange(next[one.sensors[0]], next[one.sensors[0]] + levels_each);
    d_levels.resize(d_firsts.back());
}

void series_features::draw_levels(const model& taught)
{
    constexpr size_t most_sources = 64;
    constexpr float above_rounding = 1e-4; // so that a flat stretch is on one side of its level
    draws random;
    scratch work;
    std::vector<size_t> sources(size());
    for (size_t& source : sources)
        source = random.below(std::min(most_sources, taught.examples.size()));
    for (size_t source = 0; source < std::min(most_sources, taught.examples.size()); ++source) {
        const size_t n =
            taught.examples.size() > most_sources ? random.below(taught.examples.size()) : source;
        load(taught.examples[n].features.data(), taught.feature_count(), work);
        for (const bank& filters : d_banks) {
            sum_taps(filters, work);
            for (const filter& one : filters.filters)
                for (size_t k = one.first_level; k < one.first_level + filters.levels_each; ++k)
                    if (const size_t length = sources[k] == source ? run(filters, one, work) : 0)
                        d_levels[k] = work.output[random.below(length)] + above_rounding;
        }
    }
}

std::vector<size_t> series_features::banks() const
{
    std::vector<size_t> numbers(size());
    for (size_t b = 0; b < d_banks.size(); ++b)
        for (const filter& one : d_banks[b].filters)
            std::fill_n(&numbers[one.first_level], d_banks[b].levels_each, b);
    return numbers;
}

float* series_features::row(scratch& work, size_t sensor, row_kind which) const
{
    return &work.rows[(row_kinds * sensor + which) * (work.length + 2 * d_margin + 1) + d_margin];
}

void series_features::load(const double* event, size_t numbers, scratch& work) const
{
    const size_t padded = numbers / d_sensors, length = unpadded_length(event, d_sensors, padded);
    work.length = length;
    work.rows.assign(row_kinds * d_sensors * (length + 2 * d_margin + 1), 0);
    work.output.resize(length + kernels::shares_slack);
    work.is_live.assign(d_sensors, false);
    for (size_t q = 0; q < d_sensors && length > 0; ++q) {
        const auto values = Eigen::ArrayXd::Map(event + q * padded, length);
        if (std::isnan(values.sum()) || (!d_may_be_flat[q] && (values == values[0]).all()))
            continue;
        work.is_live[q] = true;
        auto scaled = Eigen::ArrayXf::Map(row(work, q, plain), length);
        scaled = ((values - d_centres[q]) * d_scales[q])
                     .max(-furthest_point)
                     .min(furthest_point)
                     .cast<float>();
        Eigen::ArrayXf::Map(row(work, q, differences), length - 1) =
            scaled.tail(length - 1) - scaled.head(length - 1);
    }
}

void series_features::sum_taps(const bank& filters, scratch& work) const
{
    constexpr std::array<float, taps> ones{ 1, 1, 1, 1, 1, 1, 1, 1, 1 };
    std::array<const float*, taps> inputs{};
    for (size_t q = 0; q < d_sensors; ++q) {
        const size_t width = filters.dilation;
        const float* input = row(work, q, filters.of_differences ? differences : plain) - width / 2;
        float *sums = row(work, q, one_tap), *total = row(work, q, all_taps);
        double sum = std::accumulate(input, input + width - 1, 0.0);
        for (size_t t = 0; t < work.length; ++t) {
            sum += input[t + width - 1];
            sums[t] = sum;
            sum -= input[t];
        }
        for (size_t tap = 0; tap < taps; ++tap)
            inputs[tap] = sums - taps / 2 * width + tap * width;
        kernels::combine(ones.data(), inputs.data(), taps, &total, 1, work.length);
    }
}

/// Leaves the filter's output in the scratch, and returns its length: 0 if a sensor is dead.
size_t series_features::run(const bank& filters, const filter& one, scratch& work) const
{
    const size_t reach = taps / 2 * filters.dilation;
    const size_t length = work.length - std::min<size_t>(filters.of_differences, work.length);
    const size_t skipped = one.is_padded || length <= 2 * reach ? 0 : reach;
    work.inputs.clear();
    for (const size_t q : one.sensors) {
        if (!work.is_live[q])
            return 0;
        const float* first_tap = row(work, q, one_tap) + skipped - reach;
        for (const size_t tap : one.raised)
            work.inputs.push_back(first_tap + tap * filters.dilation);
        work.inputs.push_back(row(work, q, all_taps) + skipped);
    }
    float* output = work.output.data();
    kernels::combine(one.weights.data(), work.inputs.data(), work.inputs.size(), &output, 1,
                     length - 2 * skipped);
    return length - 2 * skipped;
}

void series_features::measure(const double* event, size_t numbers, scratch& work,
                              float* features) const
{
    load(event, numbers, work);
    for (const bank& filters : d_banks) {
        sum_taps(filters, work);
        for (const filter& one : filters.filters)
            if (const size_t length = run(filters, one, work))
                kernels::shares_above(work.output.data(), length, &d_levels[one.first_level],
                                      filters.levels_each, features + one.first_level);
            else
                std::fill_n(features + one.first_level, filters.levels_each, NAN);
    }
}

} // namespace gr::sparsefusion::classification
