#include "scan_arguments.h"

#include <gnuradio/sparsefusion/event_detector.h>
#include <gnuradio/sparsefusion/event_log.h>
#include <gnuradio/sparsefusion/event_player.h>
#include <gnuradio/sparsefusion/scanner.h>
#include <gnuradio/sparsefusion/signal_classifier.h>

namespace gr::sparsefusion {
namespace {

constexpr const char* listening_doc = R"(
sample_rate: in Hz.
frequency: of the stream's centre, in Hz; 0 takes it from rx_freq tags.
pause: the seconds of silence that end an event; 0 goes by its bandwidth.
interval: the seconds per event of a signal that goes on.)";

constexpr const char* naming_doc = R"(
model: a model file, "common", a Model or a Classifier; "" or None starts with no examples.)";

constexpr const char* scanner_doc =
    R"(Finds every transmission in a band, separates those that meet, and places and names each.

Verdicts leave on the message port `events`, and with their clean samples on `signals`. The port
`enrol` teaches it while it runs.

channels: the number of coherent inputs.
array: an AntennaArray, "circle:RADIUS", "line:SPACING" or a file. It gives bearings.
live: whether to leave out the weakest signals rather than hold up the stream.
threads: 0 is one per core. The events do not depend on it.)";

constexpr const char* event_detector_doc =
    R"(Finds transmissions in an IQ stream, in time and frequency, with no threshold to set.

Each leaves on the message port `events` as a PDU, tuned to its centre and decimated.
)";

constexpr const char* signal_classifier_doc =
    R"(Finds transmissions in IQ streams and names each, on the message port `events`.

The port `enrol` teaches it while it runs.

inputs: the number of streams, such as a separator's ports.)";

constexpr const char* event_player_doc =
    R"(Plays a scanner's `signals` one after another as one stream, for a decoder.

sample_rate: of the output, in Hz.
label: plays only events of this name; "unknown" is strangers, and "" is all.
source: plays only this emitter; -1 is all.)";

template <class Block>
using block_class = py::class_<Block, gr::block, gr::basic_block, std::shared_ptr<Block>>;

template <class Block>
block_class<Block> listening_block(py::module_& m, const char* name, const std::string& doc)
{
    constexpr const char* change = "A change ends the events under way.";
    return block_class<Block>(m, name, (doc + listening_doc).c_str())
        .def("set_sample_rate", &Block::set_sample_rate, py::arg("sample_rate"), change)
        .def("set_frequency", &Block::set_frequency, py::arg("frequency"), change);
}

template <class Block>
block_class<Block> naming_block(py::module_& m, const char* name, const std::string& doc)
{
    return listening_block<Block>(m, name, doc + naming_doc)
        .def("taught", &Block::taught, py::call_guard<py::gil_scoped_release>(),
             "The Model with all that the block has been taught.");
}

const binding signal_blocks([](py::module_& m) {
    naming_block<scanner>(m, "scanner", scanner_doc)
        .def(py::init([](double sample_rate, int channels, const py::object& model,
                         const py::object& array, double frequency, double pause, double interval,
                         bool live, int threads) {
                 return scanner::make(sample_rate, channels, classifier_from(model),
                                      array_from(array, channels), frequency, pause, interval, live,
                                      checked_threads(threads));
             }),
             py::arg("sample_rate"), py::arg("channels") = 1, py::arg("model") = "",
             py::arg("array") = "", py::arg("frequency") = 0.0, py::arg("pause") = 0.0,
             py::arg("interval") = 1.0, py::arg("live") = false, py::arg("threads") = 0);

    listening_block<event_detector>(m, "event_detector", event_detector_doc)
        .def(py::init(&event_detector::make), py::arg("sample_rate"), py::arg("pause") = 0.0,
             py::arg("interval") = 1.0, py::arg("frequency") = 0.0);

    naming_block<signal_classifier>(m, "signal_classifier", signal_classifier_doc)
        .def(py::init([](const py::object& model, double sample_rate, int inputs, double pause,
                         double interval, double frequency) {
                 return signal_classifier::make(classifier_from(model), sample_rate, inputs, pause,
                                                interval, frequency);
             }),
             py::arg("model"), py::arg("sample_rate"), py::arg("inputs") = 1,
             py::arg("pause") = 0.0, py::arg("interval") = 1.0, py::arg("frequency") = 0.0);

    block_class<event_player>(m, "event_player", event_player_doc)
        .def(py::init(&event_player::make), py::arg("sample_rate") = 250e3, py::arg("label") = "",
             py::arg("source") = -1)
        .def("set_label", &event_player::set_label, py::arg("label"))
        .def("set_source", &event_player::set_source, py::arg("source"));

    block_class<event_log>(m, "event_log",
                           "Writes a line for each verdict on `events`: CSV if the path ends in "
                           ".csv, or else JSON. An earlier log is added to.")
        .def(py::init([](const py::object& path) { return event_log::make(name_from(path)); }),
             py::arg("path"));
});

} // namespace
} // namespace gr::sparsefusion
