#pragma once

#include <gnuradio/sparsefusion/model.h>
#include <pmt/pmt.h>

#include <cmath>
#include <limits>

namespace gr::sparsefusion {

/// Widens samples into features. What is not finite becomes NaN, which marks a missing view.
template <class Real>
void copy_as_features(const Real* samples, size_t count, double* features)
{
    for (size_t i = 0; i < count; ++i)
        features[i] = std::abs(samples[i]) <= std::numeric_limits<Real>::max() ? samples[i] : NAN;
}

/// The features in a message for somp_classifier. Throws if they do not suit the model.
std::vector<double> read_view_message(const pmt::pmt_t& message, const model& taught);

} // namespace gr::sparsefusion
