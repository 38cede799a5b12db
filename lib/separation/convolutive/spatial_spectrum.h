#pragma once

#include "linalg/decompositions.h"
#include "separation/convolutive/delay_stack.h"

namespace gr::sparsefusion::convolutive {

/// The channels' covariance at each frequency, as eigenvalues and axes. It is the autoregressive
/// estimate S(f)⁻¹ = A(f)ᴴ A(f), from the innovation filters A: in windowed transforms a strong
/// source's echoes leak into further dimensions, and would be counted.
class spatial_spectrum
{
public:
    /// The model's order is twice `reach`, which is at most the stack's.
    spatial_spectrum(const delay_stack& stack, Index reach);

    Index bins() const { return d_bins.size(); }

    /// The noise power in one channel.
    double noise() const { return d_noise; }
    /// The most sources that share a band.
    Index rank() const;

    /// Power spectra, for a filter on the white rows whose output is one source at unit power.
    struct source_spectra {
        column<double> output;
        /// The source's, as a mean over the channels.
        column<double> heard;

        double power() const { return heard.sum() / output.sum(); }
        /// 1 − ρ² of Bhattacharyya's coefficient ρ between the two: 0 if they have one shape.
        double colouring() const
        {
            return 1 - std::pow(heard.cwiseProduct(output).cwiseSqrt().sum(), 2) /
                           (heard.sum() * output.sum());
        }
    };
    /// `error` is the share of the output that may be other signals.
    source_spectra spectra_of(const multichannel_filter& filter, double error) const;

    /// Whether a filter only cuts a narrow slice from a wider signal, such as OFDM's outermost
    /// carrier: the covariance is about the same just beside its band.
    bool is_slice(const multichannel_filter& filter) const;

private:
    /// What each axis (a column) of each bin gives to the power of a filter's output.
    matrix<double> given_to(const multichannel_filter& filter) const;
    /// Of a filter on the white rows, as one on their axes at the channels' own level.
    column<wide_sample> response_of(const multichannel_filter& filter, Index bin) const;

    std::vector<eigensystem<wide_sample>> d_bins; ///< weakest first
    column<double> d_scales;
    double d_noise;
};

} // namespace gr::sparsefusion::convolutive
