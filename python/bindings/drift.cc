#include "binding.h"

#include <gnuradio/sparsefusion/drift.h>

#include <pybind11/eigen.h>
#include <pybind11/stl.h>

// The C++ side of biosignals.py.
namespace gr::sparsefusion {
namespace {

template <class T>
void define_split_drift(py::module_& batch)
{
    batch.def(
        "split_drift",
        [](const recording_view<T>& channels, const std::vector<Eigen::Index>& lengths,
           double cutoff, bool are_electrodes) {
            auto split = (py::gil_scoped_release(), split_drift<T>(channels, lengths, cutoff));
            return py::make_tuple(std::move(split.fast), split.drift_spoils_a_fit(are_electrodes));
        },
        py::arg("channels"), py::arg("lengths"), py::arg("cutoff"), py::arg("are_electrodes"),
        "Takes a row per channel. Returns the part above the cutoff, and whether a fit needs it.");
}

const binding drift_binding([](py::module_& module) {
    py::module_ batch = module.def_submodule("_batch");
    define_split_drift<double>(batch);
    define_split_drift<float>(batch);
});

} // namespace
} // namespace gr::sparsefusion
