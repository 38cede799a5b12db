#include "binding.h"
#include "recording_arrays.h"

#include <gnuradio/sparsefusion/separation.h>

#include "support/require.h"

#include <pybind11/eigen.h>
#include <pybind11/stl.h>

// The C++ side of estimators.SourceSeparation, which holds the state and documents the options.
namespace gr::sparsefusion {
namespace {

using index_list = std::vector<Eigen::Index>;

py::object separate_array(const py::array& samples, Eigen::Index sources, bool count,
                          const std::string& condition, const std::string& diagonalizer,
                          const index_list& lags, const index_list& shape, Eigen::Index blocks,
                          const std::optional<index_list>& groups, bool align, size_t threads)
{
    const separation_options options{ parse_method(condition),
                                      parse_solver(diagonalizer),
                                      sources,
                                      count,
                                      lags,
                                      shape,
                                      blocks,
                                      groups,
                                      align,
                                      threads };
    return with_recording(samples, [&](const auto& channels, auto zero) {
        auto found = (py::gil_scoped_release(), separate<decltype(zero)>(channels, options));
        return py::make_tuple(std::move(found.unmixing), std::move(found.mixing),
                              std::move(found.mean), std::move(found.noise), found.delays,
                              found.group_sizes, found.iterations, found.converged);
    });
}

/// Returns `call(separation, samples)` with a row per sample. `fitted` is the unmixing and mixing
/// matrices, the mean and the delays.
template <class Call>
py::object apply_fitted(const py::array& samples, const py::tuple& fitted, const Call& call)
{
    return with_recording(samples, [&](const auto& rows, auto zero) {
        separation<decltype(zero)> found;
        found.unmixing = fitted[0].cast<decltype(found.unmixing)>();
        found.mixing = fitted[1].cast<decltype(found.mixing)>();
        found.mean = fitted[2].cast<decltype(found.mean)>();
        found.delays = fitted[3].cast<std::vector<double>>();
        const Eigen::Index channels = found.unmixing.cols();
        require(found.mixing.rows() == channels && found.mixing.cols() == found.unmixing.rows() &&
                    found.mean.size() == channels && Eigen::Index(found.delays.size()) == channels,
                "components_, mixing_, mean_ and delays_ no longer agree in size");
        auto result = (py::gil_scoped_release(), call(found, rows));
        return py::object(py::cast(std::move(result)).attr("T"));
    });
}

const binding batch_separation_binding([](py::module_& module) {
    py::module_ batch = module.def_submodule("_batch", "What estimators.SourceSeparation calls.");
    batch.def("separate", &separate_array, py::arg("samples"), py::kw_only(), py::arg("sources"),
              py::arg("count"), py::arg("method"), py::arg("solver"), py::arg("lags"),
              py::arg("shape"), py::arg("blocks"), py::arg("groups"), py::arg("align"),
              py::arg("threads"));
    batch.def("sources_of", [](const py::array& samples, const py::tuple& fitted, size_t threads) {
        return apply_fitted(samples, fitted, [&](const auto& found, const auto& rows) {
            return found.sources_of(rows, threads);
        });
    });
    batch.def("channels_of", [](const py::array& samples, const py::tuple& fitted, size_t threads) {
        return apply_fitted(samples, fitted, [&](const auto& found, const auto& rows) {
            return found.channels_of(rows, threads);
        });
    });
    batch.def("without", [](const py::array& samples, const py::tuple& fitted,
                            const index_list& unwanted, size_t threads) {
        return apply_fitted(samples, fitted, [&](const auto& found, const auto& rows) {
            return found.without(rows, unwanted, threads);
        });
    });
});

} // namespace
} // namespace gr::sparsefusion
