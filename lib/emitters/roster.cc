#include "emitters/roster.h"

#include "detection/arrays.h"
#include "kernels/combine.h"
#include "support/row_pointers.h"

#include <volk/volk.h>

namespace gr::sparsefusion::events {
namespace {

/// sin² of the angle between two columns. An emitter's own stay within the first, beyond what noise
/// explains. Scattering 20 dB down puts 0.016 between two emitters at one bearing, so no more than
/// the second is ever allowed.
constexpr double emitter_tolerance = 0.003, widest_tolerance = 0.015;

/// Noise's part is allowed at this many times its mean.
constexpr double variance_allowance = 1.5;

/// One emitter's transmissions are within this ratio in bandwidth.
constexpr double bandwidth_tolerance = 3;

/// As a share of a transmission: by how much its edges' errors may make it overlap the last one.
constexpr double allowed_overlap = 0.1;

/// A newer column replaces one whose variance is less by up to this, which is too little to matter.
constexpr double variance_given_up = emitter_tolerance / 10;

/// Only columns with less variance than this are worth recalling.
constexpr double recalled_variance = 2e-3;

} // namespace

matrix<sample> roster::times_columns(const spatial_matrix& rows) const
{
    const matrix<sample> weights = rows.cast<sample>();
    matrix<sample> products(rows.rows(), d_emitters.size());
    kernels::combine<sample>(weights.data(), kernels::rows_of(d_columns), d_columns.rows(),
                             kernels::rows_of(products), products.rows(), products.cols());
    return products;
}

std::optional<response> roster::recall(const response& rough) const
{
    if (d_emitters.empty())
        return std::nullopt;
    // In whitened coordinates, the χ² of a column b is what projecting a on it leaves.
    const Eigen::Index channels = d_columns.rows();
    const spatial_matrix whitening = rough.whitening();
    const spatial_vector white = whitening.lazyProduct(rough.direction);
    spatial_matrix rows(channels + 1, channels);
    rows << whitening, white.adjoint().lazyProduct(whitening);
    const matrix<sample> products = times_columns(rows);
    row_array lengths = row_array::Zero(products.cols()), power(products.cols());
    for (Eigen::Index row = 0; row <= channels; ++row) {
        volk_32fc_magnitude_squared_32f(power.data(), products.row(row).data(), power.size());
        if (row < channels)
            lengths += power;
    }
    power /= lengths;

    Eigen::Index best = -1;
    float most = -1;
    for (Eigen::Index i = 0; i < power.size(); ++i)
        if (power[i] > most && d_emitters[i].variance < recalled_variance)
            std::tie(best, most) = std::pair(i, power[i]);
    if (best < 0)
        return std::nullopt;
    const response known{ d_columns.col(best).cast<std::complex<double>>(),
                          spatial_matrix::Identity(channels, channels) *
                              (d_emitters[best].variance / channels) };
    return known.is_like(rough) ? std::optional(known) : std::nullopt;
}

void roster::rescale(const column<double>& factors)
{
    for (size_t i = 0; i < d_emitters.size(); ++i) {
        auto known = d_columns.col(static_cast<Eigen::Index>(i));
        known = known.cwiseProduct(factors.cast<float>()).normalized();
    }
}

uint64_t roster::number_of(const transmission& heard, const response& column,
                           std::optional<uint64_t> known)
{
    const matrix<sample> products = times_columns(column.direction.adjoint());
    size_t home = d_emitters.size();
    double nearest = widest_tolerance;
    for (size_t i = 0; i < d_emitters.size(); ++i) {
        const emitter& other = d_emitters[i];
        const double apart = known ? other.number != *known
                                   : 1 - std::norm(products(0, static_cast<Eigen::Index>(i)));
        if (apart < nearest &&
            (known || (apart < emitter_tolerance + variance_allowance *
                                                       (other.variance + heard.response_variance) &&
                       std::max(other.bandwidth, heard.bandwidth) <
                           bandwidth_tolerance * std::min(other.bandwidth, heard.bandwidth) &&
                       other.last_end <= heard.first + allowed_overlap * heard.length))) {
            nearest = apart;
            home = i;
        }
    }

    const uint64_t number = known                      ? *known
                            : home < d_emitters.size() ? d_emitters[home].number
                                                       : ++d_numbered;
    if (home == static_cast<size_t>(capacity))
        home = std::min_element(
                   d_emitters.begin(), d_emitters.end(),
                   [](const emitter& a, const emitter& b) { return a.last_end < b.last_end; }) -
               d_emitters.begin();
    d_emitters.resize(std::max(d_emitters.size(), home + 1), { UINT64_MAX, 0, 0, 0 });
    emitter& entry = d_emitters[home];
    // It follows the emitter's motion, but keeps a good column rather than take a poor one.
    if (entry.number != number || heard.response_variance < entry.variance + variance_given_up) {
        entry.variance = heard.response_variance;
        d_columns.col(static_cast<Eigen::Index>(home)) = column.direction.cast<sample>();
    }
    entry = { number, entry.variance, heard.bandwidth, heard.first + heard.length };
    return number;
}

} // namespace gr::sparsefusion::events
