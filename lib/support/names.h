#pragma once

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gr::sparsefusion {

/// The enumerator whose place in `names` holds `name`. The error for any other lists them all.
template <class Enum, size_t Count>
Enum parse_name(std::string_view argument, std::string_view name,
                const std::array<std::string_view, Count>& names)
{
    const auto found = std::find(names.begin(), names.end(), name);
    if (found != names.end())
        return static_cast<Enum>(found - names.begin());
    std::string message = std::string(argument) + " is '" + std::string(name) + "', but must be";
    for (size_t i = 0; i < Count; ++i)
        message.append(i == 0 ? " '" : i + 1 < Count ? ", '" : " or '").append(names[i]) += "'";
    throw std::invalid_argument(message);
}

} // namespace gr::sparsefusion
