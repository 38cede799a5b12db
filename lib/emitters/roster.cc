#include "emitters/roster.h"

#include "detection/arrays.h"
#include "kernels/combine.h"
#include "support/row_pointers.h"

#include <volk/volk.h>

namespace gr::sparsefusion::events {
namespace {

/// sin² of the angle between two columns. An emitter's own stay within this, beyond what noise
/// explains.
constexpr double emitter_tolerance = 0.003;

/// What noise may add to that: so many times its mean, and at most so much in all.
struct allowance {
    double variances, most;
};

/// Scattering 20 dB down puts 0.016 between two emitters at one bearing, so less than that is
/// allowed. But few strangers have an emitter's very frequency and width too, so there a column may
/// be as far off as a collision leaves it.
constexpr allowance anywhere{ 1.5, 0.015 }, on_channel{ 8, 0.1 };

/// As a share of the bandwidth: by how much noise moves the two edges of a band, together.
constexpr double channel_slack = 0.3;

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

size_t roster::nearest_to(const transmission& heard, const response& column) const
{
    const auto could_have_sent = [&](const emitter& other, double apart) {
        const auto [narrower, wider] = std::minmax(other.bandwidth, heard.bandwidth);
        const double edges_moved = wider - narrower + 2 * std::abs(other.offset - heard.offset);
        const allowance& allowed = edges_moved < channel_slack * narrower ? on_channel : anywhere;
        const double variance = other.variance + heard.response_variance;
        return apart < std::min(emitter_tolerance + allowed.variances * variance, allowed.most) &&
               wider < bandwidth_tolerance * narrower &&
               other.last_end <= heard.first + allowed_overlap * heard.length;
    };
    const matrix<sample> products = times_columns(column.direction.adjoint());
    size_t home = d_emitters.size();
    double nearest = on_channel.most;
    for (size_t i = 0; i < d_emitters.size(); ++i)
        if (const double apart = 1 - std::norm(products.data()[i]);
            apart < nearest && could_have_sent(d_emitters[i], apart)) {
            nearest = apart;
            home = i;
        }
    return home;
}

size_t roster::place_of(uint64_t number) const
{
    const auto has_number = [&](const emitter& each) { return each.number == number; };
    return std::find_if(d_emitters.begin(), d_emitters.end(), has_number) - d_emitters.begin();
}

void roster::keep_busy(uint64_t number, uint64_t length)
{
    d_emitters.at(place_of(number)).last_end += length;
}

size_t roster::make_room()
{
    if (d_emitters.size() < static_cast<size_t>(capacity)) {
        d_emitters.emplace_back();
        return d_emitters.size() - 1;
    }
    const auto ends_sooner = [](const emitter& a, const emitter& b) {
        return a.last_end < b.last_end;
    };
    return std::min_element(d_emitters.begin(), d_emitters.end(), ends_sooner) - d_emitters.begin();
}

uint64_t roster::number_of(const transmission& heard, const response& column,
                           std::optional<uint64_t> known)
{
    size_t home = known ? place_of(*known) : nearest_to(heard, column);
    if (home == d_emitters.size()) {
        home = make_room();
        d_emitters[home] = { known ? *known : ++d_numbered };
    }
    emitter& entry = d_emitters[home];
    // It follows the emitter's motion, but keeps a good column rather than take a poor one.
    if (heard.response_variance < entry.variance + variance_given_up) {
        entry.variance = heard.response_variance;
        d_columns.col(static_cast<Eigen::Index>(home)) = column.direction.cast<sample>();
    }
    entry.offset = heard.offset;
    entry.bandwidth = heard.bandwidth;
    entry.last_end = heard.first + heard.length;
    return entry.number;
}

} // namespace gr::sparsefusion::events
