#include "binding.h"

#include <gnuradio/sparsefusion/canceller.h>
#include <gnuradio/sparsefusion/covariance.h>
#include <gnuradio/sparsefusion/joint_diagonalizer.h>
#include <gnuradio/sparsefusion/separator.h>

#include <pybind11/complex.h>
#include <pybind11/stl.h>

namespace gr::sparsefusion {
namespace {

template <class Block>
using block_class = py::class_<Block, gr::block, gr::basic_block, std::shared_ptr<Block>>;

constexpr const char* separator_doc =
    R"(Separates the sources that several coherent channels hear at once.

Publishes each estimate on `mixing`; takes `freeze`, `unfreeze`, `reset` and `start` on `command`.

channels: the number of inputs, 1 to 256.
sources: the number of outputs. With 0 the block counts the sources, and has one output per channel.
method: "auto", "amuse", "sobi", "fobi", "jade", "nonstationary" or "sparse".
window: samples per estimate, at least 256. It is also the latency, unless causal.
align: whether to find and remove delays between the channels.
taps: the length of the filters that undo echoes. 0 chooses, and 1 is one matrix.
causal: whether to apply each estimate to the window after it, with no look-ahead.
idle: what idle outputs carry: "zeros" or "noise".
burst_tags: whether to tag `burst`, true and false, where a source starts and stops.
array: "circle:RADIUS", "line:SPACING" or a geometry file, for bearings on `mixing`.
frequency: in Hz, for those bearings. With 0 it comes from `rx_freq` tags.)";

constexpr const char* canceller_doc =
    R"(Gives the channels back without their strongest sources. All else stays, noise included.

sources: how many of the strongest to remove. 0 removes all that is 6 dB above the noise.
ports: if given, removes instead the sources that a separator with the same arguments puts there.

The other arguments, the messages and the methods are the separator's.)";

/// `values` as a matrix of weights. None is empty, and a vector is one row.
template <class W>
matrix<W> weights_in(const char* name, const py::object& values, int dimensions)
{
    if (values.is_none())
        return {};
    const auto given = py::array::ensure(values);
    require(holds_numbers(given) && given.ndim() == dimensions, name,
            " must be an array of numbers with ", dimensions, " dimensions");
    require(Eigen::NumTraits<W>::IsComplex || given.dtype().kind() != 'c', name,
            " is complex, but the block is real");
    const py::array_t<W, py::array::c_style | py::array::forcecast> array(given);
    return matrix<W>::Map(array.data(), dimensions == 2 ? array.shape(0) : 1,
                          array.shape(dimensions - 1));
}

template <class T, class Block>
void bind_controls(block_class<Block>& block)
{
    using W = precise<T>;
    block
        .def("set_frozen", &Block::set_frozen, py::arg("frozen"),
             "While frozen, the block goes on applying its last estimate, with no look-ahead.")
        .def("frozen", &Block::frozen, "Whether the estimate is frozen.")
        .def("reset", &Block::reset, "Forgets sources, ports and delays, from the next window on.")
        .def(
            "start_from",
            [](Block& self, const py::object& unmixing, const py::object& mixing,
               const py::object& mean, const py::object& delays) {
                const matrix<W> centre = weights_in<W>("mean", mean, 1);
                const matrix<double> lags = weights_in<double>("delays", delays, 1);
                self.start_from(weights_in<W>("unmixing", unmixing, 2),
                                weights_in<W>("mixing", mixing, 2),
                                column<W>::Map(centre.data(), centre.size()),
                                { lags.data(), lags.data() + lags.size() });
            },
            py::arg("unmixing"), py::arg("mixing") = py::none(), py::arg("mean") = py::none(),
            py::arg("delays") = py::none(),
            "Goes on from this estimate: port i carries row i of unmixing @ (channels - mean).");
}

template <class T>
void bind_separator(py::module_& module, const char* name)
{
    block_class<separator<T>> block(module, name, separator_doc);
    block.def(py::init(&separator<T>::make), py::arg("channels"), py::arg("sources") = 0,
              py::arg("method") = "auto", py::arg("window") = 16384, py::arg("align") = true,
              py::arg("taps") = 0, py::arg("causal") = false, py::arg("idle") = "zeros",
              py::arg("burst_tags") = false, py::arg("array") = "", py::arg("frequency") = 0.0);
    bind_controls<T>(block);
}

template <class T>
void bind_canceller(py::module_& module, const char* name)
{
    block_class<canceller<T>> block(module, name, canceller_doc);
    block.def(py::init(&canceller<T>::make), py::arg("channels"), py::arg("sources") = 0,
              py::arg("method") = "auto", py::arg("window") = 16384, py::arg("align") = true,
              py::arg("taps") = 0, py::arg("causal") = false,
              py::arg("ports") = std::vector<int>());
    bind_controls<T>(block);
}

template <class Block>
void bind_covariance(py::module_& module, const char* name)
{
    block_class<Block>(module, name,
                       "Publishes on `matrices` each window's covariance, and the matrices that "
                       "`method` would diagonalize.")
        .def(py::init(&Block::make), py::arg("channels"), py::arg("method") = "auto",
             py::arg("window") = 16384);
}

const binding separators([](py::module_& module) {
    bind_covariance<covariance_cc>(module, "covariance_cc");
    bind_covariance<covariance_ff>(module, "covariance_ff");
    block_class<joint_diagonalizer>(
        module, "joint_diagonalizer",
        "Turns a covariance block's messages into unmixing matrices for Multiply by Matrix.")
        .def(py::init(&joint_diagonalizer::make), py::arg("sources") = 0,
             py::arg("solver") = "auto");

    bind_separator<gr_complex>(module, "separator_cc");
    bind_separator<float>(module, "separator_ff");
    bind_canceller<gr_complex>(module, "canceller_cc");
    bind_canceller<float>(module, "canceller_ff");
});

} // namespace
} // namespace gr::sparsefusion
