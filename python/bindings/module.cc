#include "binding.h"

PYBIND11_MODULE(_native, module)
{
    py::module_::import("gnuradio.gr"); // registers the blocks' base classes
    module.attr("__version__") = SPARSEFUSION_VERSION;
    for (const auto define : gr::sparsefusion::binding::all())
        define(module);
}
