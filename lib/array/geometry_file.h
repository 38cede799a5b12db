#pragma once

#include "array/manifold.h"

#include <string_view>

namespace gr::sparsefusion::antennas {

/// JSON: `positions`, and after a calibration its `frequency` and `gains`.
std::string encode_geometry(const manifold& array);

/// Reads that, SigMF metadata, or a table of positions. Throws std::invalid_argument otherwise.
manifold decode_geometry(std::string_view text);

} // namespace gr::sparsefusion::antennas
