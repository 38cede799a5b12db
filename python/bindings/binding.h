#pragma once

#include "support/require.h"

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <string_view>
#include <vector>

namespace py = pybind11;

namespace gr::sparsefusion {

/// One concept's share of the module. Each binding file defines one, at namespace scope.
struct binding {
    using definition = void (*)(py::module_&);

    explicit binding(definition define) noexcept { all().push_back(define); }

    static std::vector<definition>& all()
    {
        static std::vector<definition> definitions;
        return definitions;
    }
};

/// Whether what py::array::ensure gave is an array of booleans, integers, floats or complex
/// numbers.
inline bool holds_numbers(const py::array& array)
{
    return array && std::string_view("biufc").find(array.dtype().kind()) != std::string_view::npos;
}

inline size_t checked_threads(int threads)
{
    require(threads >= 0, "threads is ", threads, "; it must be at least 1, or 0 for every core");
    return threads;
}

} // namespace gr::sparsefusion
