#include "binding.h"

#include <gnuradio/sparsefusion/spectrum_probe.h>

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

namespace gr::sparsefusion {
namespace {

constexpr const char* spectrum_probe_doc =
    R"(Measures the spectrum and level of each input, for a display to fetch at its own pace.

sample_rate: in Hz.
inputs: the number of streams, 0 to 64.
is_complex: whether they are complex or float.
fft_size: a power of two from 32 to 32768.)";

auto reading_array(std::vector<float> spectrum_reading::*member)
{
    return [member](const spectrum_reading& reading) {
        return py::array_t<float>((reading.*member).size(), (reading.*member).data());
    };
}

const binding spectrum_probe_binding([](py::module_& m) {
    py::class_<spectrum_reading>(m, "SpectrumReading",
                                 "Powers in dB, where 0 is that of a sample of magnitude 1.")
        .def_property_readonly("frequencies", reading_array(&spectrum_reading::frequencies),
                               "In Hz, rising; from 0 for a real stream.")
        .def_property_readonly("spectrum", reading_array(&spectrum_reading::spectrum),
                               "The power in each bin.")
        .def_property_readonly("peaks", reading_array(&spectrum_reading::peaks),
                               "The spectrum, falling back slowly so that bursts can be seen.")
        .def_readonly("level", &spectrum_reading::level, "The power of the whole stream.")
        .def_property_readonly(
            "is_idle",
            [](const spectrum_reading& reading) {
                return reading.level <= spectrum_reading::silence;
            },
            "Whether the stream held only zeros, as a separator's idle port does.");

    py::class_<spectrum_probe, gr::sync_block, gr::block, gr::basic_block, spectrum_probe::sptr>(
        m, "spectrum_probe", spectrum_probe_doc)
        .def(py::init(&spectrum_probe::make), py::arg("sample_rate"), py::arg("inputs") = 1,
             py::arg("is_complex") = true, py::arg("fft_size") = 512)
        .def("set_sample_rate", &spectrum_probe::set_sample_rate, py::arg("sample_rate"),
             "Goes on at this rate.")
        .def("read", &spectrum_probe::read, py::call_guard<py::gil_scoped_release>(),
             "A SpectrumReading per input: the mean since the last call.");
});

} // namespace
} // namespace gr::sparsefusion
