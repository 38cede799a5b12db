#include "binding.h"

#include <gnuradio/sparsefusion/joint_diagonalization.h>

#include "support/require.h"

#include <pybind11/eigen.h>
#include <pybind11/stl.h>

namespace gr::sparsefusion {
namespace {

template <class T>
using dense_array = py::array_t<T, py::array::c_style | py::array::forcecast>;

/// One Python class serves real and complex results.
struct any_diagonalization {
    py::object diagonalizer;
    double criterion;
    int iterations;
    bool converged;
    std::string_view method;
    std::vector<Eigen::Index> block_sizes;
};

py::array numeric_array(const py::object& values, const char* name, int dimensions)
{
    py::array array = py::array::ensure(values);
    require(holds_numbers(array), name, " must be an array of numbers");
    require(array.ndim() == dimensions, name, " has ", array.ndim(), " dimensions, but must have ",
            dimensions);
    return array;
}

bool holds_complex(const py::array& array) { return array.dtype().kind() == 'c'; }

template <class T>
matrix<T> to_matrix(const py::array& array)
{
    return matrix<T>::Map(dense_array<T>(array).data(), array.shape(0), array.shape(1));
}

template <class T>
std::vector<matrix<T>> to_matrices(const T* entries, const py::ssize_t* shape)
{
    std::vector<matrix<T>> matrices;
    matrices.reserve(shape[0]);
    for (py::ssize_t k = 0; k < shape[0]; ++k)
        matrices.emplace_back(
            matrix<T>::Map(entries + k * shape[1] * shape[2], shape[1], shape[2]));
    return matrices;
}

/// Converts the arguments to double or complex, and returns `solve(entries, shape, options)`.
template <class Solve>
any_diagonalization solve_arrays(const py::object& matrices, const std::string& method,
                                 const std::optional<std::vector<double>>& weights,
                                 const py::object& start, double tolerance, int max_iterations,
                                 const Solve& solve)
{
    const py::array set = numeric_array(matrices, "matrices", 3);
    const auto from =
        start.is_none() ? std::nullopt : std::optional(numeric_array(start, "start", 2));
    const auto solve_as = [&](auto zero) {
        using T = decltype(zero);
        const diagonalization_options<T> options{ parse_solver(method),
                                                  weights.value_or(std::vector<double>()),
                                                  from ? to_matrix<T>(*from) : matrix<T>(),
                                                  tolerance, max_iterations };
        const dense_array<T> dense(set);
        block_diagonalization<T> result =
            (py::gil_scoped_release(), solve(dense.data(), dense.shape(), options));
        return any_diagonalization{ py::cast(std::move(result.diagonalizer)),
                                    result.criterion,
                                    result.iterations,
                                    result.converged,
                                    name_of(result.method),
                                    result.block_sizes };
    };
    const bool complex = holds_complex(set) || (from && holds_complex(*from));
    return complex ? solve_as(std::complex<double>()) : solve_as(0.0);
}

any_diagonalization diagonalize_array(const py::object& matrices, const std::string& method,
                                      const std::optional<std::vector<double>>& weights,
                                      const py::object& start, double tolerance, int max_iterations)
{
    return solve_arrays(matrices, method, weights, start, tolerance, max_iterations,
                        [](const auto* entries, const py::ssize_t* shape, const auto& options) {
                            using T = typename decltype(options.start)::Scalar;
                            return block_diagonalization<T>{
                                joint_diagonalize(entries, shape[0], shape[1], shape[2], options),
                                std::vector<Eigen::Index>(shape[1], 1)
                            };
                        });
}

any_diagonalization block_diagonalize_array(
    const py::object& matrices, const std::optional<std::vector<Eigen::Index>>& block_sizes,
    const std::string& method, const std::optional<std::vector<double>>& weights,
    const py::object& start, double tolerance, int max_iterations)
{
    return solve_arrays(matrices, method, weights, start, tolerance, max_iterations,
                        [&](const auto* entries, const py::ssize_t* shape, const auto& options) {
                            return joint_block_diagonalize(
                                to_matrices(entries, shape),
                                block_sizes.value_or(std::vector<Eigen::Index>()), options);
                        });
}

double amari_of_arrays(const py::object& unmixing, const py::object& mixing)
{
    using T = std::complex<double>;
    return amari_index(to_matrix<T>(numeric_array(unmixing, "unmixing", 2)),
                       to_matrix<T>(numeric_array(mixing, "mixing", 2)));
}

const binding diagonalization_binding([](py::module_& module) {
    using result = any_diagonalization;
    py::class_<result>(module, "Diagonalization", "What joint_diagonalize found.")
        .def_readonly("diagonalizer", &result::diagonalizer, "B, with rows of unit length.")
        .def_readonly("criterion", &result::criterion,
                      "The weighted sum of squares off the diagonals of every B C Bᴴ.")
        .def_readonly("iterations", &result::iterations, "Zero for a closed form.")
        .def_readonly("converged", &result::converged)
        .def_readonly("method", &result::method, "The solver that ran.")
        .def_readonly("block_sizes", &result::block_sizes,
                      "The sizes of the blocks on the diagonal, in the order of B's rows.")
        .def("__repr__", [](const result& self) {
            return py::str("Diagonalization(method={!r}, criterion={:.3g}, iterations={}, "
                           "converged={})")
                .format(self.method, self.criterion, self.iterations, self.converged);
        });

    const diagonalization_options<double> defaults;
    module.def("joint_diagonalize", &diagonalize_array, py::arg("matrices"),
               py::arg("method") = "auto", py::kw_only(), py::arg("weights") = py::none(),
               py::arg("start") = py::none(), py::arg("tolerance") = defaults.tolerance,
               py::arg("max_iterations") = defaults.max_iterations,
               R"(Finds one B that makes every B C Bᴴ nearly diagonal.

matrices: shape (K, M, M), real or complex.
method: "jacobi" or "gradient" for a unitary B; "pham" (positive definite matrices only), "acdc"
    or "ffdiag" for any B; "auto" chooses.
weights: one per matrix, none negative.
start: an earlier diagonalizer to go on from.
tolerance: converged once a step, taken or foreseen, mixes no two rows by more than this.)");

    module.def("joint_block_diagonalize", &block_diagonalize_array, py::arg("matrices"),
               py::arg("block_sizes") = py::none(), py::kw_only(), py::arg("method") = "auto",
               py::arg("weights") = py::none(), py::arg("start") = py::none(),
               py::arg("tolerance") = defaults.tolerance,
               py::arg("max_iterations") = defaults.max_iterations,
               R"(Finds one B that makes every B C Bᴴ nearly block diagonal.

block_sizes: the blocks, in the order wanted. None finds them, largest first.
method: the solver that gives the start. With "jacobi" or "gradient", B stays unitary.
The other arguments are those of joint_diagonalize.)");

    module.def(
        "amari_index", &amari_of_arrays, py::arg("unmixing"), py::arg("mixing"),
        "How far unmixing @ mixing is from a scaled permutation: 0 is perfect, 1 the worst.");
});

} // namespace
} // namespace gr::sparsefusion
