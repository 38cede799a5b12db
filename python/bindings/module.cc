#include "binding.h"

PYBIND11_MODULE(_native, module)
{
#ifdef SPARSEFUSION_BLOCKS
    py::module_::import("gnuradio.gr"); // registers the blocks' base classes
#endif
    module.attr("__version__") = SPARSEFUSION_VERSION;
    for (const auto define : gr::sparsefusion::binding::all())
        define(module);
}
