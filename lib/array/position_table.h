#pragma once

#include <gnuradio/sparsefusion/antenna_array.h>

#include <string_view>

namespace gr::sparsefusion::antennas {

/// Metres, from a number that may be followed by "m", "cm" or "mm".
std::optional<double> read_length(std::string_view text);

/// A row of x, y and perhaps z for each antenna, parted by commas, semicolons, tabs or spaces.
/// A heading may name those columns among others, and give their unit: "x (cm)". "#" starts a
/// comment. Throws std::invalid_argument, naming the line, for anything else.
std::vector<antenna_array::point> read_position_table(std::string_view text);

} // namespace gr::sparsefusion::antennas
