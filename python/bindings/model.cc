#include "binding.h"
#include "feature_rows.h"
#include "model/model_format.h"

#include <gnuradio/sparsefusion/signal_verdict.h>

#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <system_error>

namespace gr::sparsefusion {
namespace {

using texts = std::variant<std::string, std::vector<std::string>>;

std::vector<std::string> one_per_example(const texts& given, size_t count, const char* name)
{
    if (const auto* shared = std::get_if<std::string>(&given))
        return { count, *shared };
    const auto& each = std::get<std::vector<std::string>>(given);
    require(each.size() == count, name, " has ", each.size(), " entries for ", count, " examples");
    return each;
}

/// Learns all of the rows or none.
void learn_rows(model& taught, const py::object& features, const texts& labels, const texts& groups)
{
    const feature_rows rows(taught, features);
    const auto label = one_per_example(labels, rows.count, "labels");
    const auto group = one_per_example(groups, rows.count, "groups");
    const size_t before = taught.examples.size();
    auto settings = taught.settings;
    try {
        for (size_t n = 0; n < rows.count; ++n)
            taught.learn({ { rows.row(n), rows.row(n + 1) }, label[n], group[n] });
    } catch (...) {
        taught.examples.resize(before);
        taught.settings = std::move(settings);
        throw;
    }
}

void teach_rows(model& taught, const py::object& features, const std::string& label,
                const std::string& group)
{
    const feature_rows rows(taught, features);
    model changed = taught;
    for (size_t n = 0; n < rows.count; ++n)
        changed.teach({ { rows.row(n), rows.row(n + 1) }, label, group });
    taught = std::move(changed);
}

std::optional<std::pair<std::filesystem::path, std::string>>
save_model(const model& saved, const std::filesystem::path& file, bool keep_earlier)
{
    if (const auto kept = saved.save(file, keep_earlier))
        return std::pair(kept->path, kept->reason);
    return std::nullopt;
}

py::object feature_table(const model& taught)
{
    py::array_t<double> table({ taught.examples.size(), taught.feature_count() });
    double* next = table.mutable_data();
    for (const auto& example : taught.examples)
        next = std::copy(example.features.begin(), example.features.end(), next);
    return table.attr("view")(taught.is_complex ? "complex128" : "float64");
}

template <class Field>
auto column_of(Field example::*field)
{
    return [field](const model& taught) {
        std::vector<Field> all;
        all.reserve(taught.examples.size());
        for (const auto& example : taught.examples)
            all.push_back(example.*field);
        return all;
    };
}

void set_example_weights(model& taught, const std::vector<double>& weights)
{
    require(weights.size() == taught.examples.size(), "there are ", weights.size(), " weights for ",
            taught.examples.size(), " examples");
    for (size_t n = 0; n < weights.size(); ++n)
        taught.examples[n].weight = weights[n];
    taught.settings.reset();
}

void bind_model_parts(py::module_& m)
{
    using options = classifier_options;
    py::class_<options>(m, "ClassifierOptions",
                        "What the user fixes. None is chosen from the examples.")
        .def_readwrite("sparsity", &options::sparsity, "The most examples that explain one event.")
        .def_property(
            "kernel",
            [](const options& o) {
                return o.kernel ? py::cast(kernel_name(*o.kernel)) : py::none();
            },
            [](options& o, const std::optional<std::string>& name) {
                o.kernel = name ? std::optional(kernel_named(*name)) : std::nullopt;
            },
            "'linear', 'gaussian' or None.")
        .def_readwrite("standardize", &options::standardize, "Centre and scale each feature first.")
        .def_readwrite("weights", &options::weights, "One per view, or [] to have them chosen.")
        .def_readwrite("widths", &options::widths, "One per view, or [] to have them chosen.")
        .def_readwrite("ridge", &options::ridge)
        .def_readwrite("least_threshold", &options::least_threshold)
        .def_readwrite("most_threshold", &options::most_threshold)
        .def_readwrite("view_limits", &options::view_limits,
                       "Per view, the residual above which it alone makes a stranger; or [].")
        .def_readwrite("preferred_sparsity", &options::preferred_sparsity,
                       "Where the search starts.")
        .def_readwrite("preferred_weights", &options::preferred_weights, "Where the search starts.")
        .def_readwrite("strangers", &options::strangers,
                       "Call an event unlike every class unknown.");

    using settings = classifier_settings;
    py::class_<settings>(m, "ClassifierSettings", "The settings that a classifier works with.")
        .def_readwrite("sparsity", &settings::sparsity)
        .def_property(
            "kernel", [](const settings& s) { return kernel_name(s.kernel); },
            [](settings& s, const std::string& name) { s.kernel = kernel_named(name); })
        .def_readwrite("standardize", &settings::standardize)
        .def_readwrite("weights", &settings::weights)
        .def_readwrite("widths", &settings::widths, "Per view, the Gaussian's squared width.")
        .def_readwrite("ridge", &settings::ridge)
        .def_readwrite("sharpness", &settings::sharpness, "Log-odds per unit of residual.")
        .def_readwrite("size_bias", &settings::size_bias)
        .def_readwrite("threshold", &settings::threshold,
                       "The strangeness at which the score is 0.5.");

    py::class_<view_recipe>(m, "ViewRecipe", "What made a model's features.")
        .def_readwrite("name", &view_recipe::name, "Empty for the user's own views.")
        .def_readwrite("version", &view_recipe::version)
        .def_readwrite("settings", &view_recipe::settings);
}

void bind_model_makers(py::module_& m)
{
    m.def("series_model", &series_model, py::arg("sensors"), py::arg("length"),
          "A Model of raw series: an event has one per sensor, side by side, of any one length.");
    m.def(
        "open_model",
        [](const py::object& name) {
            return open_model(py::bytes(py::module_::import("os").attr("fsencode")(name)));
        },
        py::arg("name"),
        "'' has no examples yet, 'common' is the starter model, and any other name is a file.");
}

/// OSError picks its subclass, such as FileNotFoundError, from the error's number.
void raise_os_error(std::exception_ptr thrown)
{
    try {
        std::rethrow_exception(std::move(thrown));
    } catch (const std::system_error& error) {
        const auto text =
            py::reinterpret_steal<py::object>(PyUnicode_DecodeFSDefault(error.what()));
        PyErr_SetObject(PyExc_OSError, py::make_tuple(error.code().value(), text).ptr());
    }
}

const binding model_binding([](py::module_& m) {
    using std::filesystem::path;
    py::register_local_exception_translator(raise_os_error);
    bind_model_parts(m);
    py::class_<model>(m, "Model", "Labelled examples and settings: what a model file holds.")
        .def(py::init([](std::vector<size_t> view_sizes, bool is_complex) {
                 model empty;
                 empty.view_sizes = std::move(view_sizes);
                 empty.is_complex = is_complex;
                 empty.check();
                 return empty;
             }),
             py::arg("view_sizes"), py::arg("is_complex") = false)
        .def("learn", learn_rows, py::arg("features"), py::arg("labels"), py::arg("groups") = "",
             "Adds one example or rows of them, with their views side by side. A view with a NaN "
             "is missing. Labels and groups (the recordings) are one text for all, or one each.")
        .def("teach", teach_rows, py::arg("features"), py::arg("label"), py::arg("group") = "",
             "As learn, but an event that is there already only gets the new label.")
        .def("rename", &model::rename, py::arg("old"), py::arg("new"),
             "Renames a label, or merges it into one that the model has.")
        .def("remove_label", &model::remove_label, py::arg("label"))
        .def("remove_examples", &model::remove_examples, py::arg("numbers"),
             "Numbers count from 0.")
        .def("merge", &model::merge, py::arg("other"),
             "Adds the examples of a model with the same views.")
        .def("save", save_model, py::arg("path"), py::arg("keep_earlier") = false,
             "Replaces the file atomically. An earlier model that holds more, or any with "
             "keep_earlier, "
             "stays as NAME.1.model; that path and the reason are then returned.")
        .def_static(
            "check_destination", [](const path& file) { model::check_destination(file); },
            py::arg("path"), "Raises ValueError if save would, as the file is no model.")
        .def_static(
            "load", [](const path& file) { return model::load(file); }, py::arg("path"),
            "Raises ValueError for a file that is no model, is damaged or has a newer format.")
        .def("check", &model::check, "Raises ValueError unless the fields are valid and agree.")
        .def("__len__", [](const model& taught) { return taught.examples.size(); })
        .def_readonly("view_sizes", &model::view_sizes)
        .def_readonly("is_complex", &model::is_complex)
        .def_property_readonly("is_radio", &model::is_radio, "Whether it names radio signals.")
        .def_property_readonly("is_series", &model::is_series, "Whether its views are raw series.")
        .def_readwrite("sample_rate", &model::sample_rate, "Hz; 0 without a stream.")
        .def_readwrite("recipe", &model::recipe)
        .def_readwrite("notes", &model::notes, "Named lists of text. Assign a whole dict.")
        .def_readwrite("options", &model::options)
        .def_property(
            "settings", [](const model& taught) { return taught.settings; },
            [](model& taught, std::optional<classifier_settings> settings) {
                taught.settings = std::move(settings);
            },
            "A copy of the chosen settings, or None. Set None after changing the options.")
        .def_property_readonly("labels", &model::labels, "The classes, by first appearance.")
        .def_property_readonly("features", feature_table, "A copy of the examples, one per row.")
        .def_property_readonly("example_labels", column_of(&example::label))
        .def_property_readonly("example_groups", column_of(&example::group))
        .def_property("example_weights", column_of(&example::weight), set_example_weights,
                      "One per example, above 0. Assign a whole list.")
        .def(py::pickle(
            [](const model& saved) { return py::bytes(models::encode_model(saved)); },
            [](const py::bytes& bytes) { return models::decode_model(std::string(bytes)); }));
    bind_model_makers(m);
});

} // namespace
} // namespace gr::sparsefusion
