#pragma once

#include "detection/arrays.h"

#include <gnuradio/sparsefusion/matrix.h>

namespace gr::sparsefusion::events {

/// The most power, per channel, that can be a receiver's noise in these rows: steady, Gaussian and
/// independent between channels. Infinite unless a test shows that it is less than all of it.
///
/// - A kurtosis κ under 2 takes a signal with at least √(2 − κ) of the power (the M2M4 estimator;
///   Pauluzzi and Beaulieu 2000).
/// - Noise is no stronger than the quiet moments are.
/// - It is no stronger than what the channels' covariance leaves independent.
double gaussian_power(const matrix<sample>& rows, double oversampling);

} // namespace gr::sparsefusion::events
