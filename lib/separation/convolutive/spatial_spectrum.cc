#include "separation/convolutive/spatial_spectrum.h"

namespace gr::sparsefusion::convolutive {
namespace {

/// An axis holds a source from this many times the noise (9 dB), which allows for receivers of
/// unequal noise and for the estimate's own scatter.
constexpr double source_over_noise = 8;
/// The share of the bins that makes a band: several times the estimate's resolution.
constexpr double narrowest_band = 0.06;
/// Fading lifts a source's own axis less than this (13 dB) above its typical level.
constexpr double widest_swing = 20;
/// An output is narrow if the narrowest band holds this share of it. A narrow sender stands so many
/// times (6 dB) above that band's ends.
constexpr double narrow_share = 0.9, least_prominence = 4;

template <class Value>
Value quantile_of(std::vector<Value> values, double share)
{
    const auto place = values.begin() + Index(share * values.size());
    std::nth_element(values.begin(), place, values.end());
    return *place;
}

} // namespace

spatial_spectrum::spatial_spectrum(const delay_stack& stack, Index reach)
    : d_bins(std::max<Index>(4 * reach, 64)),
      d_scales(stack.white().powers().cwiseSqrt().cwiseInverse())
{
    const filter_bank innovations = stack.innovation_filters(reach);
    matrix<wide_sample> response(stack.channels(), stack.channels());
    std::vector<double> weakest;
    for (Index bin = 0; bin < bins(); ++bin) {
        for (Index i = 0; i < response.rows(); ++i)
            response.row(i) = response_of(innovations[i], bin).transpose();
        auto& [powers, axes] = d_bins[bin] =
            hermitian_eigen(product<wide_sample>(response.adjoint(), response));
        powers = powers.cwiseMax(1e-14 * powers[0]).cwiseInverse().eval();
        weakest.push_back(powers[0]);
    }
    d_noise = quantile_of(weakest, 0.5);
}

column<wide_sample> spatial_spectrum::response_of(const multichannel_filter& filter,
                                                  Index bin) const
{
    return response_at(filter, double(bin) / bins()).cwiseProduct(d_scales);
}

Index spatial_spectrum::rank() const
{
    std::vector<Index> ranks;
    ranks.reserve(d_bins.size());
    for (const auto& bin : d_bins)
        ranks.push_back((bin.values.array() > source_over_noise * d_noise).count());
    return quantile_of(ranks, 1 - narrowest_band);
}

matrix<double> spatial_spectrum::given_to(const multichannel_filter& filter) const
{
    matrix<double> given(bins(), filter.rows());
    for (Index bin = 0; bin < bins(); ++bin) {
        const column<wide_sample> gains =
            d_bins[bin].vectors.transpose().lazyProduct(response_of(filter, bin));
        given.row(bin) = gains.cwiseAbs2().cwiseProduct(d_bins[bin].values);
    }
    return given;
}

bool spatial_spectrum::is_slice(const multichannel_filter& filter) const
{
    const matrix<double> given = given_to(filter);
    Index peak = 0, axis = 0;
    given.maxCoeff(&peak, &axis);
    const Index half = std::lround(narrowest_band / 2 * bins());
    const auto bin_at = [&](Index offset) { return (peak + offset + bins()) % bins(); };
    double inside = 0;
    for (Index offset = -half; offset <= half; ++offset)
        inside += given.row(bin_at(offset)).sum();
    // A sender of its own adds a dimension, which raises the determinant, or has another axis.
    const auto goes_on_in = [&](Index bin) {
        const auto &here = d_bins[peak], &beside = d_bins[bin];
        const double alike = std::norm(beside.vectors.col(axis).dot(here.vectors.col(axis)));
        const column<double> ratios = here.values.cwiseQuotient(beside.values);
        return ratios[axis] < least_prominence * alike && ratios.prod() < least_prominence;
    };
    return inside > narrow_share * given.sum() &&
           (goes_on_in(bin_at(-half)) || goes_on_in(bin_at(half)));
}

// The source's column is S wᴴ / (w S wᴴ), so its power is the mean of the eigenvalues, each
// weighted by what its axis gives to the output. What a jammer's axis gives is only the filter's
// own error, so axes far above the output's geometric mean are left out.
spatial_spectrum::source_spectra spatial_spectrum::spectra_of(const multichannel_filter& filter,
                                                              double error) const
{
    const matrix<double> given = given_to(filter);
    matrix<double> powers(bins(), filter.rows());
    for (Index bin = 0; bin < bins(); ++bin)
        powers.row(bin) = d_bins[bin].values;
    const double typical = std::exp((given.array() * powers.array().log()).sum() / given.sum());
    const matrix<double> own = (powers.array() < widest_swing * typical).select(powers, 0);
    const column<double> output = given.rowwise().sum().array() + 1e-30;
    const column<double> heard = own.cwiseProduct(given).rowwise().sum() / filter.rows();
    return { output, heard.array() / (output.array() + error) };
}

} // namespace gr::sparsefusion::convolutive
