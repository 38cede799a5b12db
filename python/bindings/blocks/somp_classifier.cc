#include "binding.h"

#include <gnuradio/sparsefusion/somp_classifier.h>

#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

namespace gr::sparsefusion {
namespace {

const binding somp_classifier_binding([](py::module_& m) {
    py::class_<somp_classifier, gr::sync_block, gr::block, gr::basic_block, somp_classifier::sptr>(
        m, "somp_classifier",
        R"(Names events from the user's own views: a vector stream per view, or messages on 'views'.

Sends a dictionary per event on 'events', with id, label (nil for a stranger), score and examples.
'enrol' takes {label, id}, {label}, a PDU with a label, and {save: path}.)")
        .def(py::init([](const std::filesystem::path& model, const std::vector<size_t>& view_sizes,
                         std::optional<bool> is_complex, std::optional<bool> strangers) {
                 return somp_classifier::make(model, view_sizes, is_complex, strangers);
             }),
             py::arg("model") = "", py::arg("view_sizes") = std::vector<size_t>(),
             py::arg("is_complex") = py::none(), py::arg("strangers") = py::none(),
             "model is a file, or '' to start with no examples. The rest default to the file's.")
        .def(py::init(py::overload_cast<const classifier&>(&somp_classifier::make)),
             py::arg("model"))
        .def("taught", &somp_classifier::taught, py::call_guard<py::gil_scoped_release>(),
             "The Model, with all that has been enrolled.");
});

} // namespace
} // namespace gr::sparsefusion
