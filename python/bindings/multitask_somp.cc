#include "binding.h"
#include "support/names.h"
#include "support/require.h"
#include "support/scalars.h"

#include <gnuradio/sparsefusion/multitask_somp.h>

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <variant>

namespace gr::sparsefusion {
namespace {

using any_somp =
    std::variant<multitask_somp<float>, multitask_somp<double>, multitask_somp<std::complex<float>>,
                 multitask_somp<std::complex<double>>>;

/// A struct of its own, which pybind11 does not convert as it would a variant.
struct python_somp {
    any_somp typed;
};

struct python_code {
    py::array support;
    py::array coefficients;
    py::array residual;
};

std::vector<py::array> numeric_arrays(const py::iterable& given, const char* name)
{
    std::vector<py::array> arrays;
    for (const auto item : given) {
        const auto array = py::array::ensure(item);
        require(holds_numbers(array), name, "[", arrays.size(), "] is not an array of numbers");
        arrays.push_back(array);
    }
    return arrays;
}

/// Converts `arrays` to T in place, and gives their rows. A vector is one row.
template <class T>
std::vector<matrix_view<T>> rows_as(std::vector<py::array>& arrays)
{
    std::vector<matrix_view<T>> rows;
    rows.reserve(arrays.size());
    for (auto& array : arrays) {
        array = py::array_t<T, py::array::c_style | py::array::forcecast>(array);
        rows.emplace_back(Eigen::Map<const matrix<T>>(static_cast<const T*>(array.data()),
                                                      array.ndim() == 2 ? array.shape(0) : 1,
                                                      array.shape(array.ndim() - 1)));
    }
    return rows;
}

template <class T>
python_somp make_somp_as(std::vector<py::array>& arrays, const somp_options& options)
{
    const auto dictionaries = rows_as<T>(arrays);
    const py::gil_scoped_release released;
    return { multitask_somp<T>(dictionaries, options) };
}

python_somp make_somp(const py::iterable& dictionaries, long sparsity, double tolerance,
                      const std::optional<std::vector<double>>& weights, double p,
                      const std::string& rule, size_t gram_bytes)
{
    require(sparsity >= 1, "sparsity is ", sparsity, "; it must be at least 1");
    constexpr std::array<std::string_view, 2> rules{ "matched", "cross" };
    require(!weights || !weights->empty(), "weights is empty; it must have one entry per view");
    const somp_options options{ size_t(sparsity),
                                tolerance,
                                weights.value_or(std::vector<double>()),
                                p,
                                parse_name<selection_rule>("rule", rule, rules),
                                gram_bytes };

    auto arrays = numeric_arrays(dictionaries, "dictionaries");
    bool complex = false, single = true;
    for (size_t q = 0; q < arrays.size(); ++q) {
        require(arrays[q].ndim() == 2, "dictionaries[", q, "] has ", arrays[q].ndim(),
                " dimensions; give a list with one (atoms, size) array per view");
        const char kind = arrays[q].dtype().kind();
        complex |= kind == 'c';
        single &= (kind == 'f' && arrays[q].itemsize() <= 4) ||
                  (kind == 'c' && arrays[q].itemsize() == 8);
    }
    if (complex)
        return single ? make_somp_as<std::complex<float>>(arrays, options)
                      : make_somp_as<std::complex<double>>(arrays, options);
    return single ? make_somp_as<float>(arrays, options) : make_somp_as<double>(arrays, options);
}

template <class T>
python_code encode_as(const multitask_somp<T>& somp, std::vector<py::array>& arrays, size_t threads)
{
    for (size_t q = 0; q < arrays.size(); ++q) {
        require(arrays[q].ndim() == 1 || arrays[q].ndim() == 2, "views[", q, "] has ",
                arrays[q].ndim(),
                " dimensions; give a list with one (events, size) array per view");
        require(is_complex<T> || arrays[q].dtype().kind() != 'c', "views[", q,
                "] is complex, but the dictionaries are real; make them complex too");
    }
    const auto views = rows_as<T>(arrays);
    const auto code = [&] {
        const py::gil_scoped_release released;
        return somp.encode(views, threads);
    }();
    const py::ssize_t events = code.support.rows(), sparsity = code.support.cols();
    return { py::array_t<std::int64_t>({ events, sparsity }, code.support.data()),
             py::array_t<T>({ events, sparsity, py::ssize_t(views.size()) },
                            code.coefficients.data()),
             py::array_t<double>(events, code.residual.data()) };
}

python_code encode_views(const python_somp& somp, const py::iterable& views, int threads)
{
    auto arrays = numeric_arrays(views, "views");
    return std::visit(
        [&](const auto& typed) { return encode_as(typed, arrays, checked_threads(threads)); },
        somp.typed);
}

const binding multitask_somp_binding([](py::module_& m) {
    py::class_<python_code>(m, "SparseCode", "The codes of a batch, with a row per event.")
        .def_readonly("support", &python_code::support,
                      "(events, sparsity): the atoms in the order chosen; -1 after an early stop.")
        .def_readonly("coefficients", &python_code::coefficients,
                      "(events, sparsity, views), for the atoms as given.")
        .def_readonly("residual", &python_code::residual,
                      "(events,): the Frobenius norm over all views.");

    const somp_options defaults;
    py::class_<python_somp>(m, "MultitaskSomp",
                            "Simultaneous orthogonal matching pursuit with a dictionary per view.")
        .def(py::init(&make_somp), py::arg("dictionaries"), py::arg("sparsity") = defaults.sparsity,
             py::arg("tolerance") = defaults.tolerance, py::arg("weights") = py::none(),
             py::arg("p") = defaults.p, py::arg("rule") = "matched",
             py::arg("gram_bytes") = defaults.gram_bytes,
             R"(dictionaries: an (atoms, size) array per view. Their type sets the precision.
sparsity: the most atoms per event.
tolerance: stop once the residual's unweighted norm is within this.
weights: one per view, for choosing atoms.
p: the norm that joins the views' scores, from 1 to infinity.
rule: 'matched' (each view meets its own residual) or 'cross' (it meets all of them).
gram_bytes: Gram matrices speed up 'matched', and are kept if they fit in this.)")
        .def("encode", encode_views, py::arg("views"), py::arg("threads") = 1,
             "Encodes an (events, size) array per view; vectors are one event. The codes do not "
             "depend on threads; 0 takes every core.");
});

} // namespace
} // namespace gr::sparsefusion
