#pragma once

#include "detection/baseband.h"
#include "detection/periodogram.h"

#include <gnuradio/sparsefusion/model.h>

namespace gr::sparsefusion::events {

/// Describes transmissions by views that are blind to gain, phase, tuning and sample rate, and as
/// far as can be to noise and to the message. Each view is a vector of length one.
///
/// Saved models hold these numbers. Whatever changes them needs a new version of the recipe, and
/// the old one kept for the models that name it.
class viewer
{
public:
    /// The views look at this many samples from the start of a baseband.
    static constexpr size_t most_samples = 1 << 15;

    viewer();

    /// The views side by side.
    std::vector<double> describe(const baseband& signal);

private:
    series spectrum(const samples& values);

    periodogram d_periodogram;
};

/// A model with no examples yet, for these views.
model empty_model(double sample_rate);

/// Throws std::invalid_argument unless the model was made with these views.
void require_signal_views(const model& taught);

} // namespace gr::sparsefusion::events

namespace gr::sparsefusion::views {

using events::empty_model;
using events::require_signal_views;
constexpr size_t most_samples = events::viewer::most_samples;

/// The views side by side. Any thread may call it.
SPARSEFUSION_API std::vector<double> describe(const events::baseband& signal);

} // namespace gr::sparsefusion::views
