#pragma once

#include "separation/convolutive/delay_stack.h"

namespace gr::sparsefusion::convolutive {

/// What one output explains of the channels: their ridge regression on its delayed copies.
class source_image
{
public:
    /// `error` is the share of the output's power that may be other signals. At frequencies where
    /// the output is weaker than that, it explains nothing.
    source_image(delay_stack& stack, const column<sample>& output, Index reach, double error);

    /// From the output to each white row, a row each.
    const multichannel_filter& responses() const { return d_responses; }

    /// The power that it explains of the output of these stacked taps is the squared norm of
    /// their projection.
    column<sample> projection_of(const column<sample>& taps) const;
    /// The gradient of that power with respect to the taps' conjugates.
    column<sample> gradient_of(const column<sample>& projection, Index size) const;

    /// The share of a second spatial dimension that the image fills: 0 if it has no echoes.
    double dispersion() const { return d_dispersion; }
    /// The samples by which the strongest path follows the output, if each white row has this
    /// weight.
    Index delay(const column<double>& weights) const;
    /// Σ_τ |ρ(τ)|² of the output: the samples that make one independent observation.
    double correlation_time() const { return d_correlation_time; }
    /// The output's centre frequency, in cycles per sample.
    double frequency() const { return d_frequency; }

private:
    /// The covariance of s(t) with the whitened copies of the output.
    matrix<sample> d_loadings;
    multichannel_filter d_responses;
    matrix<double> d_power_by_delay;
    double d_dispersion, d_correlation_time, d_frequency;
};

/// ρ(0) … ρ(`lags`) of a signal with zeros around it, as sums.
column<wide_sample> autocorrelation_sums(const column<sample>& signal, Index lags);

/// Σ_τ |ρ(τ)|² over both signs of τ.
double correlation_time_of(const column<wide_sample>& autocorrelation);

} // namespace gr::sparsefusion::convolutive
