#pragma once

#include "views/prepared.h"

namespace gr::sparsefusion::views {

/// Appends the ten views that are histograms, from "spectrum" to "carrier lines". Each is a vector
/// of length one, on an axis in hertz or seconds.
void append_shapes(const prepared& signal, std::vector<double>& features);

} // namespace gr::sparsefusion::views
