#include "binding.h"
#include "feature_rows.h"

#include <gnuradio/sparsefusion/classifier.h>

#include <pybind11/stl.h>

namespace gr::sparsefusion {
namespace {

/// Verdicts as columns, with a row per event.
struct verdict_table {
    py::list labels;
    py::array_t<double> scores;
    py::array_t<int64_t> nearest;
    py::array_t<double> residuals;
    py::array_t<double> view_residuals;
    py::array_t<int64_t> support;
    py::array_t<int64_t> example;
    py::array_t<double> example_residuals;
    py::array_t<double> probabilities;
};

verdict_table tabulate(const classifier& fitted, const std::vector<verdict>& verdicts,
                       bool per_view, bool with_probabilities)
{
    const size_t count = verdicts.size(), classes = fitted.labels().size();
    const size_t views = per_view ? fitted.taught().view_sizes.size() : 0;
    const size_t sparsity =
        std::min(fitted.taught().settings.value_or(classifier_settings()).sparsity,
                 fitted.taught().examples.size());
    verdict_table table{ py::list(count),
                         py::array_t<double>(py::ssize_t(count)),
                         py::array_t<int64_t>(py::ssize_t(count)),
                         py::array_t<double>({ count, classes }),
                         py::array_t<double>({ count, classes, views }),
                         py::array_t<int64_t>({ count, sparsity }),
                         py::array_t<int64_t>(py::ssize_t(count)),
                         py::array_t<double>({ count, views }),
                         py::array_t<double>({ count, with_probabilities ? classes : 0 }) };
    std::fill_n(table.example_residuals.mutable_data(), count * views, NAN);
    std::fill_n(table.support.mutable_data(), count * sparsity, -1);
    for (size_t n = 0; n < count; ++n) {
        const auto copy = [n](const auto& values, auto& rows, size_t width) {
            std::copy(values.begin(), values.end(), rows.mutable_data() + n * width);
        };
        const verdict& result = verdicts[n];
        table.labels[n] = py::cast(result.label);
        table.scores.mutable_data()[n] = result.score;
        table.nearest.mutable_data()[n] = classes ? int64_t(result.nearest) : -1;
        copy(result.residuals, table.residuals, classes);
        copy(result.view_residuals, table.view_residuals, classes * views);
        copy(result.support, table.support, sparsity);
        table.example.mutable_data()[n] = result.example ? int64_t(*result.example) : -1;
        if (with_probabilities)
            copy(fitted.probabilities(result), table.probabilities, classes);
        if (per_view)
            copy(result.example_residuals, table.example_residuals, views);
    }
    return table;
}

verdict_table classify_rows(const classifier& fitted, const py::object& features, int threads,
                            bool per_view, bool probabilities)
{
    const feature_rows rows(fitted.taught(), features);
    const double* values = rows.row(0);
    return tabulate(
        fitted,
        [&] {
            const py::gil_scoped_release released;
            return fitted.classify(values, rows.count, checked_threads(threads), per_view,
                                   rows.size);
        }(),
        per_view, probabilities);
}

classifier fit_released(model taught)
{
    const py::gil_scoped_release released;
    return classifier(std::move(taught));
}

const binding classifier_binding([](py::module_& m) {
    using table = verdict_table;
    py::class_<table>(m, "Verdicts", "What a Classifier makes of events, with a row for each.")
        .def_readonly("labels", &table::labels, "The label, or None for a stranger.")
        .def_readonly("scores", &table::scores, "From 0 to 1. Strangers score under 0.5.")
        .def_readonly("nearest", &table::nearest, "The nearest class, as an index into labels.")
        .def_readonly("residuals", &table::residuals,
                      "(events, classes): the share that each class leaves unexplained.")
        .def_readonly("view_residuals", &table::view_residuals,
                      "(events, classes, views): the same per view; NaN for a missing one.")
        .def_readonly("example", &table::example, "The nearest class's likest example, or -1.")
        .def_readonly("example_residuals", &table::example_residuals,
                      "(events, views): what that example alone leaves unexplained in each view.")
        .def_readonly("probabilities", &table::probabilities, "(events, classes), if asked for.")
        .def_readonly("support", &table::support,
                      "(events, sparsity): the examples chosen, in order; -1 after an early stop.");

    py::class_<classifier>(m, "Classifier",
                           "Names events by multi-task SOMP over a copy of a Model's examples.")
        .def(py::init(&fit_released), py::arg("model"),
             "Chooses the settings from the examples, unless the model has them.")
        .def("classify", classify_rows, py::arg("features"), py::arg("threads") = 1,
             py::arg("per_view") = true, py::arg("probabilities") = false,
             "Classifies one event or rows of them. A view with a NaN is left out. The verdicts "
             "do not depend on threads; 0 takes every core. Without per_view, view_residuals is "
             "empty, which saves memory.")
        .def_property_readonly(
            "model", [](const classifier& fitted) { return fitted.taught(); },
            "A copy of the model, with the chosen settings.")
        .def_property_readonly(
            "settings", [](const classifier& fitted) { return fitted.taught().settings; },
            "A copy of the chosen settings; None without examples.")
        .def_property_readonly("labels", &classifier::labels, "The classes, in residuals' order.")
        .def(py::pickle([](const classifier& fitted) { return py::make_tuple(fitted.taught()); },
                        [](const py::tuple& state) { return classifier(state[0].cast<model>()); }));
});

} // namespace
} // namespace gr::sparsefusion
