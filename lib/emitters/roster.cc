#include "emitters/roster.h"

#include "kernels/combine.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion::events {
namespace {

/// sin² of the angle between two columns. An emitter's own stay within the first, beyond what noise
/// explains. Scattering 20 dB down puts 0.016 between two emitters at one bearing, so no more than
/// the second is ever allowed.
constexpr double emitter_tolerance = 0.003, widest_tolerance = 0.1;

/// Noise's part is allowed at this many times its mean.
constexpr double variance_allowance = 3;

/// One emitter's transmissions are within this ratio in bandwidth.
constexpr double bandwidth_tolerance = 3;

} // namespace

uint64_t roster::number_of(const transmission& heard, std::optional<uint64_t> known)
{
    const auto channels = static_cast<Eigen::Index>(heard.response.size());
    const column<sample> direction =
        Eigen::Map<const spatial_vector>(heard.response.data(), channels).cast<sample>();
    const column<sample> conjugates = direction.conjugate();
    d_columns.resize(channels, capacity);
    samples products(d_emitters.size());
    sample* output = products.data();
    kernels::combine<sample>(conjugates.data(), kernels::rows_of(d_columns), channels, &output, 1,
                             products.size());

    size_t home = d_emitters.size();
    double nearest = widest_tolerance;
    for (size_t i = 0; i < d_emitters.size(); ++i) {
        const emitter& other = d_emitters[i];
        const double apart = known ? other.number != *known : 1 - std::norm(products[i]);
        if (apart < nearest &&
            (known || (apart < emitter_tolerance + variance_allowance *
                                                       (other.variance + heard.response_variance) &&
                       std::max(other.bandwidth, heard.bandwidth) <
                           bandwidth_tolerance * std::min(other.bandwidth, heard.bandwidth) &&
                       other.last_end <= heard.first + heard.length / 10))) {
            nearest = apart;
            home = i;
        }
    }

    const uint64_t number = known                      ? *known
                            : home < d_emitters.size() ? d_emitters[home].number
                                                       : ++d_numbered;
    if (home == capacity)
        home = std::min_element(
                   d_emitters.begin(), d_emitters.end(),
                   [](const emitter& a, const emitter& b) { return a.last_end < b.last_end; }) -
               d_emitters.begin();
    d_emitters.resize(std::max(d_emitters.size(), home + 1), { UINT64_MAX, 0, 0, 0 });
    emitter& entry = d_emitters[home];
    // It follows the emitter's motion, but keeps a good column rather than take a poor one.
    if (entry.number != number ||
        heard.response_variance < entry.variance + emitter_tolerance / 10) {
        entry.variance = heard.response_variance;
        d_columns.col(static_cast<Eigen::Index>(home)) = direction;
    }
    entry = { number, entry.variance, heard.bandwidth, heard.first + heard.length };
    return number;
}

} // namespace gr::sparsefusion::events
