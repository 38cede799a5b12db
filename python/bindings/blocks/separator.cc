#include "binding.h"

#include <gnuradio/sparsefusion/covariance.h>
#include <gnuradio/sparsefusion/joint_diagonalizer.h>
#include <gnuradio/sparsefusion/separator.h>

namespace gr::sparsefusion {
namespace {

template <class Block>
using block_class = py::class_<Block, gr::block, gr::basic_block, std::shared_ptr<Block>>;

constexpr const char* separator_doc =
    R"(Separates the sources that several coherent channels hear at once.

Publishes each estimate on `mixing`; takes `freeze`, `unfreeze` and `reset` on `command`.

channels: the number of inputs, 1 to 256.
sources: the number of outputs. With 0 the block counts the sources, has one output per
    channel, and writes zeros to the idle ones.
method: "auto", "amuse", "sobi", "fobi", "jade", "nonstationary" or "sparse".
window: samples per estimate, at least 256. It is also the latency.
align: whether to find and remove delays of up to 64 samples between the channels.)";

template <class Block>
void bind_separator(py::module_& module, const char* name)
{
    block_class<Block>(module, name, separator_doc)
        .def(py::init(&Block::make), py::arg("channels"), py::arg("sources") = 0,
             py::arg("method") = "auto", py::arg("window") = 16384, py::arg("align") = true)
        .def("set_frozen", &Block::set_frozen, py::arg("frozen"),
             "While frozen, the block goes on applying its last estimate.")
        .def("frozen", &Block::frozen, "Whether the estimate is frozen.")
        .def("reset", &Block::reset, "Forgets sources, ports and delays, from the next window on.");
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

    bind_separator<separator_cc>(module, "separator_cc");
    bind_separator<separator_ff>(module, "separator_ff");
});

} // namespace
} // namespace gr::sparsefusion
