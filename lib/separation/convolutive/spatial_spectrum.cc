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

// The source's column is S wᴴ / (w S wᴴ), so its power is the mean of the eigenvalues, each
// weighted by what its axis gives to the output. What a jammer's axis gives is only the filter's
// own error, so axes far above the output's geometric mean are left out.
spatial_spectrum::source_spectra spatial_spectrum::spectra_of(const multichannel_filter& filter,
                                                              double error) const
{
    matrix<double> given(bins(), filter.rows()), powers = given;
    for (Index bin = 0; bin < bins(); ++bin) {
        const column<wide_sample> gains =
            d_bins[bin].vectors.transpose().lazyProduct(response_of(filter, bin));
        powers.row(bin) = d_bins[bin].values;
        given.row(bin) = gains.cwiseAbs2().cwiseProduct(d_bins[bin].values);
    }
    const double typical = std::exp((given.array() * powers.array().log()).sum() / given.sum());
    const matrix<double> own = (powers.array() < widest_swing * typical).select(powers, 0);
    const column<double> output = given.rowwise().sum().array() + 1e-30;
    const column<double> heard = own.cwiseProduct(given).rowwise().sum() / filter.rows();
    return { output, heard.array() / (output.array() + error) };
}

} // namespace gr::sparsefusion::convolutive
