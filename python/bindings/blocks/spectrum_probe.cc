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
fft_size: a power of two from 32 to 32768.
row_seconds: the time that a row of input 0's waterfall covers; 0 for no waterfall.)";

/// Numbers, booleans, symbols and lists of them; anything else is None.
py::object plain_value(const pmt::pmt_t& value)
{
    if (pmt::is_real(value))
        return py::float_(pmt::to_double(value));
    if (pmt::is_integer(value))
        return py::int_(pmt::to_long(value));
    if (pmt::is_uint64(value))
        return py::int_(pmt::to_uint64(value));
    if (pmt::is_bool(value))
        return py::bool_(pmt::to_bool(value));
    if (pmt::is_symbol(value))
        return py::bytes(pmt::symbol_to_string(value)).attr("decode")("utf-8", "replace");
    if (!pmt::is_vector(value) && !pmt::is_tuple(value))
        return py::none();
    const pmt::pmt_t items = pmt::to_tuple(value);
    py::list list;
    for (size_t i = 0; i < pmt::length(items); ++i)
        list.append(plain_value(pmt::tuple_ref(items, i)));
    return std::move(list);
}

/// pmt.to_python would take fifty times as long, on the window's thread.
py::list take_messages(spectrum_probe& probe, const std::string& port, size_t most)
{
    const pmt::pmt_t name = pmt::intern(port);
    py::list messages;
    for (pmt::pmt_t message;
         messages.size() < most && (message = probe.delete_head_nowait(name));) {
        py::dict fields;
        pmt::pmt_t entries = message;
        if (pmt::is_pdu(message)) {
            fields["pdu"] = message;
            entries = pmt::car(message);
        }
        for (; pmt::is_pair(entries) && pmt::is_pair(pmt::car(entries));
             entries = pmt::cdr(entries))
            if (pmt::is_symbol(pmt::caar(entries)))
                fields[plain_value(pmt::caar(entries))] = plain_value(pmt::cdar(entries));
        messages.append(fields);
    }
    return messages;
}

py::array_t<float> take_row_array(spectrum_probe& probe)
{
    const std::vector<std::vector<float>> rows = probe.take_rows();
    py::array_t<float> array({ rows.size(), rows.empty() ? 0 : rows[0].size() });
    for (size_t row = 0; row < rows.size(); ++row)
        std::copy(rows[row].begin(), rows[row].end(), array.mutable_data(row));
    return array;
}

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
             py::arg("is_complex") = true, py::arg("fft_size") = 512, py::arg("row_seconds") = 0.0)
        .def("set_sample_rate", &spectrum_probe::set_sample_rate, py::arg("sample_rate"),
             "Goes on at this rate.")
        .def("read", &spectrum_probe::read, py::call_guard<py::gil_scoped_release>(),
             "A SpectrumReading per input: the mean since the last call.")
        .def("take_rows", &take_row_array,
             "The waterfall's rows since the last call, oldest first, in dB.")
        .def("seconds", &spectrum_probe::seconds, "The stream's time.")
        .def("take_messages", &take_messages, py::arg("port"), py::arg("most"),
             "The dictionaries that wait at a port with no handler. A PDU gives its metadata, and "
             "itself as `pdu`.");
});

} // namespace
} // namespace gr::sparsefusion
