#pragma once

#include "separation/estimation/signature.h"

#include <Eigen/Core>

namespace gr::sparsefusion {

/// What is known of a source whatever its column: the shape of its spectrum, its envelope and its
/// level. Each is scaled so that a squared difference of 1 is a large one.
struct source_features {
    using vector = Eigen::Array<double, 2 * signature::lags.size() + 2, 1, Eigen::DontAlign>;

    source_features(const signature& signal, double power);

    vector values;
    double length; ///< of the stretch, in samples
};

/// Features that are no more unlike than this (source_memory::unlikeness) may be one source's.
constexpr double like_features = 0.4;

/// What a port's source has been like. Where the channel moves, columns cross and are lost in
/// pauses, while these features last.
class source_memory
{
public:
    bool empty() const { return d_samples == 0; }
    /// Whether it has been heard so briefly that it may yet prove to be a source from before.
    bool is_young() const;
    void add(const source_features& latest);

    /// The squared distance from the mean: up to 2 for the spectrum alone.
    double unlikeness(const source_features& other) const;

    /// The log-likelihood ratio that `heard` is this source and not the `rival`, for independent
    /// Gaussian features with the variances that both have shown (Fisher's discriminant).
    double evidence(const source_features& heard, const source_memory& rival) const;

private:
    source_features::vector d_mean = source_features::vector::Zero(), d_variance = d_mean;
    double d_samples = 0;
};

} // namespace gr::sparsefusion
