#include "binding.h"
#include "recording_arrays.h"

#include <gnuradio/sparsefusion/convolutive.h>

#include <pybind11/eigen.h>
#include <pybind11/stl.h>

// The C++ side of sparsefusion.filters, which holds the state and documents the options.
namespace gr::sparsefusion {
namespace {

py::object fit_filters(const py::array& samples, Eigen::Index taps, Eigen::Index sources,
                       double sample_rate)
{
    return with_recording(samples, [&](const auto& channels, auto zero) -> py::object {
        const auto found =
            (py::gil_scoped_release(),
             separate_convolutive<decltype(zero)>(channels, { taps, sources, sample_rate }));
        if (!found)
            return py::none();
        return py::make_tuple(found->unmixing, found->mixing, found->mean, found->carriers,
                              found->unmixing_matrix, found->mixing_matrix);
    });
}

bool has_shape(const filter_bank& bank, Eigen::Index outputs, Eigen::Index inputs)
{
    return outputs > 0 && Eigen::Index(bank.size()) == outputs &&
           std::all_of(bank.begin(), bank.end(), [&](const multichannel_filter& filter) {
               return filter.rows() == inputs && filter.cols() == bank[0].cols();
           });
}

/// Returns `call(separation, samples)` with a row per sample. `fitted` begins as fit_filters' does.
template <class Call>
py::object apply_filters(const py::array& samples, const py::tuple& fitted, const Call& call)
{
    return with_recording(samples, [&](const auto& rows, auto zero) {
        convolutive_separation<decltype(zero)> found;
        found.unmixing = fitted[0].cast<filter_bank>();
        found.mixing = fitted[1].cast<filter_bank>();
        found.mean = fitted[2].cast<decltype(found.mean)>();
        found.carriers = fitted[3].cast<decltype(found.carriers)>();
        require(has_shape(found.unmixing, found.carriers.size(), found.mean.size()) &&
                    has_shape(found.mixing, found.mean.size(), found.carriers.size()),
                "the filters, mean and carriers no longer agree in size");
        auto result = (py::gil_scoped_release(), call(found, rows));
        return py::object(py::cast(std::move(result)).attr("T"));
    });
}

const binding convolutive_binding([](py::module_& module) {
    py::module_ filters = module.def_submodule("_filters", "What sparsefusion.filters calls.");
    filters.def("fit", &fit_filters, py::arg("samples"), py::arg("taps"), py::arg("sources"),
                py::arg("sample_rate"));
    filters.def("sources_of", [](const py::array& samples, const py::tuple& fitted) {
        return apply_filters(samples, fitted, [](const auto& found, const auto& rows) {
            return found.sources_of(rows);
        });
    });
    filters.def("channels_of", [](const py::array& samples, const py::tuple& fitted) {
        return apply_filters(samples, fitted, [](const auto& found, const auto& rows) {
            return found.channels_of(rows);
        });
    });
    filters.def("without", [](const py::array& samples, const py::tuple& fitted,
                              const std::vector<Eigen::Index>& unwanted) {
        return apply_filters(samples, fitted, [&](const auto& found, const auto& rows) {
            return found.without(rows, unwanted);
        });
    });
});

} // namespace
} // namespace gr::sparsefusion
