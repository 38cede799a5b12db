#include "binding.h"
#include "feature_rows.h"

#include <gnuradio/sparsefusion/live_classifier.h>

#include <pybind11/stl.h>

namespace gr::sparsefusion {
namespace {

/// One of model's edits, as a change that owns its arguments.
template <class... Arguments>
auto as_change(void (model::*edit)(const Arguments&...))
{
    return [edit](live_classifier& live, const Arguments&... arguments) {
        live.edit([edit, arguments...](model& taught) { (taught.*edit)(arguments...); });
    };
}

void teach_live(live_classifier& live, const py::object& features, const std::string& label,
                const std::string& group)
{
    const classifier current = live.current();
    const feature_rows rows(current.taught(), features);
    std::vector<example> added;
    added.reserve(rows.count);
    for (size_t n = 0; n < rows.count; ++n)
        added.push_back({ { rows.row(n), rows.row(n + 1) }, label, group });
    live.edit([added = std::move(added)](model& taught) {
        for (const example& each : added)
            taught.teach(each);
    });
}

const binding live_classifier_binding([](py::module_& m) {
    py::class_<live_classifier>(m, "LiveClassifier",
                                "A copy of a Model that takes its edits, and can undo each.")
        .def(py::init<model>(), py::arg("model"))
        .def("teach", teach_live, py::arg("features"), py::arg("label"), py::arg("group") = "")
        .def("rename", as_change(&model::rename), py::arg("old"), py::arg("new"))
        .def("remove_label", as_change(&model::remove_label), py::arg("label"))
        .def("remove_examples", as_change(&model::remove_examples), py::arg("numbers"))
        .def("merge", as_change(&model::merge), py::arg("other"))
        .def("undo", &live_classifier::undo, "Takes back the latest edit that still stands.")
        .def("settled", &live_classifier::settled, py::call_guard<py::gil_scoped_release>(),
             "The Classifier that knows of every edit so far.");
});

} // namespace
} // namespace gr::sparsefusion
