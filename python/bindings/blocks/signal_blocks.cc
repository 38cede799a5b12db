#include "binding.h"

#include <gnuradio/sparsefusion/event_detector.h>
#include <gnuradio/sparsefusion/signal_classifier.h>

namespace gr::sparsefusion {
namespace {

constexpr const char* set_sample_rate_doc = "Ends the events under way, and goes on at this rate.";

constexpr const char* event_detector_doc =
    R"(Finds transmissions in an IQ stream, in time and frequency, with no threshold to set.

Each leaves on the message port `events` as a PDU, tuned to its centre and decimated.

sample_rate: in Hz.
pause: the seconds of silence that end an event; repeats that follow sooner are one.
interval: the seconds per event of a signal that goes on.)";

constexpr const char* signal_classifier_doc =
    R"(Finds transmissions in IQ streams and names each, on the message port `events`.

The port `enrol` teaches it while it runs: {label, id} names a recent event, {label} the latest,
and {save: path} saves the model.

model: a model file, a Classifier over a signal_model, or "" or None to start with no examples.
sample_rate: in Hz; it need not be the rate at which the model was learnt.
inputs: the number of streams, such as a separator's ports.
pause: the seconds of silence that end an event; repeats that follow sooner are one.
interval: the seconds per event of a signal that goes on.)";

const binding signal_blocks([](py::module_& m) {
    py::class_<event_detector, gr::block, gr::basic_block, event_detector::sptr>(
        m, "event_detector", event_detector_doc)
        .def(py::init(&event_detector::make), py::arg("sample_rate"), py::arg("pause") = 0.06,
             py::arg("interval") = 1.0)
        .def("set_sample_rate", &event_detector::set_sample_rate, py::arg("sample_rate"),
             set_sample_rate_doc);

    py::class_<signal_classifier, gr::block, gr::basic_block, signal_classifier::sptr>(
        m, "signal_classifier", signal_classifier_doc)
        .def(py::init([](const py::object& model, double sample_rate, int inputs, double pause,
                         double interval) {
                 if (py::isinstance<classifier>(model))
                     return signal_classifier::make(model.cast<const classifier&>(), sample_rate,
                                                    inputs, pause, interval);
                 const py::bytes path = model.is_none()
                                            ? py::bytes()
                                            : py::module_::import("os").attr("fsencode")(model);
                 return signal_classifier::make(std::string(path), sample_rate, inputs, pause,
                                                interval);
             }),
             py::arg("model"), py::arg("sample_rate"), py::arg("inputs") = 1,
             py::arg("pause") = 0.06, py::arg("interval") = 1.0)
        .def("set_sample_rate", &signal_classifier::set_sample_rate, py::arg("sample_rate"),
             set_sample_rate_doc)
        .def("taught", &signal_classifier::taught, py::call_guard<py::gil_scoped_release>(),
             "The Model with all that the block has been taught.");
});

} // namespace
} // namespace gr::sparsefusion
