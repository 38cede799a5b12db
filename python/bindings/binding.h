#pragma once

#include <pybind11/pybind11.h>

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

} // namespace gr::sparsefusion
