#include "detection/cutout.h"

#include <numeric>

namespace gr::sparsefusion::events {
namespace {

/// A signal that has covered 0 Hz from the start has hidden the receiver's offset from the history.
/// It is the mean, unless that could be the signal's own carrier.
sample hidden_offset(const history& past, const track& ended, const channel& tuned)
{
    if (ended.was_seen_to_start || std::abs(tuned.centre) < 1 ||
        std::abs(tuned.centre) > tuned.half_width + 4)
        return 0;
    const span slices = ended.when.within({ ended.when.begin, ended.when.begin + 8 });
    samples values(slices.length() * past.slice_length());
    past.read(past.samples_of(slices), values.data());
    const auto total = std::accumulate(values.begin(), values.end(), std::complex<double>(),
                                       [](auto sum, sample value) { return sum += value; });
    return sample(total / static_cast<double>(values.size()));
}

/// The track's samples: from the first to the last at which its envelope is up.
span find_samples(const history& past, tuner& tune, const track& ended, bool goes_on,
                  const channel& tuned, sample offset)
{
    const int64_t length = past.slice_length(), step = tune.decimation(tuned);
    const auto loud_part = [&](const span& slices) {
        const span when = past.samples_of(slices);
        const series envelope =
            smoothed(powers(tune.extract(past, when, tuned, when.length(), offset)), 16);
        const float top = *std::max_element(envelope.begin(), envelope.end());
        const auto is_up = [&](float power) { return 3 * power >= top; };
        const auto before =
            std::find_if(envelope.begin(), envelope.end(), is_up) - envelope.begin();
        const auto after =
            std::find_if(envelope.rbegin(), envelope.rend(), is_up) - envelope.rbegin();
        return span{ when.begin + before * step, when.end - after * step };
    };
    const span slices = ended.when;
    return span{ ended.continues ? slices.begin * length
                                 : loud_part({ slices.begin - 1, slices.begin + 2 }).begin,
                 goes_on ? slices.end * length : loud_part({ slices.end - 2, slices.end + 1 }).end }
        .within({ 0, past.received() });
}

} // namespace

cutout cut_out(const history& past, tuner& tune, const track& ended, bool goes_on,
               const channel& tuned, size_t most)
{
    const sample offset = hidden_offset(past, ended, tuned);
    const span when = find_samples(past, tune, ended, goes_on, tuned, offset);
    return { when, tune.extract(past, when, tuned, most, offset) };
}

bool is_copy_of(const samples& copy, double noise, const samples& original)
{
    // A leak's gain changes with each of the separator's estimates, so short runs are compared.
    constexpr size_t run = 256;
    double shared = 0, total = 0;
    for (size_t first = 0; first < original.size(); first += run) {
        std::complex<double> product;
        double original_energy = 0;
        for (size_t i = first; i < std::min(first + run, original.size()); ++i) {
            product += copy[i] * std::conj(original[i]);
            original_energy += std::norm(original[i]);
            total += std::norm(copy[i]) - noise;
        }
        shared += original_energy > 0 ? std::norm(product) / original_energy : 0;
    }
    return shared > 0.5 * total;
}

} // namespace gr::sparsefusion::events
