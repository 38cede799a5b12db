#pragma once

#include <algorithm>
#include <complex>
#include <vector>

// Small operations on sampled values, shared by detection and views.
namespace gr::sparsefusion::events {

using sample = std::complex<float>;
using samples = std::vector<sample>;
using series = std::vector<float>;

/// The value that would have this place, from 0, if they were sorted.
float ranked(const float* values, size_t count, size_t rank);

/// The value that a share of `values` lies under; 0 if there are none. Of a long series, an even
/// selection is looked at.
float quantile(const series& values, double share);

double sum(const series& values);
double dot(const series& a, const series& b);

/// The squared magnitudes.
series powers(const samples& values);

/// Pearson's correlation; 0 if either is constant.
double correlation(const series& a, const series& b);

/// The mean over `length` values about each one, or over those that exist. The length may be
/// fractional, so that a smoothing in seconds is the same at any sample rate.
series smoothed(const series& values, double length);

/// A periodic Hann window. Copies of it, half a length apart, sum to one.
series hann(size_t length);

} // namespace gr::sparsefusion::events
