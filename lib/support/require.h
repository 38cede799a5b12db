#pragma once

#include <sstream>
#include <stdexcept>

namespace gr::sparsefusion {

/// Throws std::invalid_argument (ValueError in Python) with `words` joined, unless `holds`.
/// The words name the argument, its value and what is allowed.
template <class... Words>
void require(bool holds, const Words&... words)
{
    if (holds)
        return;
    std::ostringstream message;
    (message << ... << words);
    throw std::invalid_argument(message.str());
}

} // namespace gr::sparsefusion
