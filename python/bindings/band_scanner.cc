#include "scan_arguments.h"

#include <pybind11/stl.h>

#include <mutex>

namespace gr::sparsefusion {
namespace {

/// An array's samples as frames, in a format that the scanner reads as it is.
struct stored_frames {
    py::array values;
    sample_format format = sample_format::cf32;
    int channels = 1;

    explicit stored_frames(const py::object& given) : values(py::array::ensure(given))
    {
        require(holds_numbers(values) && values.ndim() >= 1, "samples must be an array of numbers");
        const char kind = values.dtype().kind();
        if (kind == 'c')
            convert<std::complex<float>>(sample_format::cf32);
        else if (kind == 'i' && values.itemsize() == 2)
            convert<int16_t>(sample_format::cs16);
        else if (kind == 'i' && values.itemsize() == 1)
            convert<int8_t>(sample_format::cs8);
        else if (kind == 'u' && values.itemsize() == 1)
            convert<uint8_t>(sample_format::cu8);
        else
            require(false, "the samples are ", std::string(py::str(values.dtype())),
                    ", but must be complex, or pairs of I and Q in uint8, int8 or int16");
        const bool is_shaped = kind == 'c' ? values.ndim() <= 2
                                           : (values.ndim() == 2 && values.shape(1) % 2 == 0) ||
                                                 (values.ndim() == 3 && values.shape(2) == 2);
        require(is_shaped, "the samples' shape is ", std::string(py::str(values.attr("shape"))),
                ", but must be ", kind == 'c' ? "(samples, channels)" : "(samples, channels, 2)");
        const py::ssize_t columns =
            values.ndim() == 1 ? 1 : values.shape(1) / (kind != 'c' && values.ndim() == 2 ? 2 : 1);
        require(columns >= 1 && columns <= 64, "the samples have ", columns,
                " channels, but may have from 1 to 64; give a row per sample");
        channels = static_cast<int>(columns);
    }

    template <class T>
    void convert(sample_format named)
    {
        constexpr int aligned = py::detail::npy_api::NPY_ARRAY_ALIGNED_;
        values = py::array_t<T, py::array::c_style | py::array::forcecast | aligned>(values);
        format = named;
    }
};

/// A scanner that works without the GIL, for one Python thread at a time.
class shared_scanner
{
public:
    shared_scanner(double sample_rate, int channels, const py::object& model,
                   std::optional<double> frequency, const py::object& array,
                   std::optional<double> pause, double interval, bool signals, int threads)
        : d_channels(channels),
          d_scanner({ sample_rate, channels, frequency, array_from(array, channels), pause,
                      interval, signals, checked_threads(threads) },
                    model.is_none() ? std::nullopt : std::optional(classifier_from(model)))
    {
    }

    int channels() const { return d_channels; }

    template <class Work>
    auto released(const Work& work)
    {
        const py::gil_scoped_release without_gil;
        const std::lock_guard lock(d_mutex);
        return work(d_scanner);
    }

    /// In pieces, between which Ctrl-C is heard.
    std::vector<scan_event> feed(const stored_frames& frames)
    {
        require(frames.channels == d_channels, "the samples have ", frames.channels,
                " channels, but the scanner has ", d_channels);
        const size_t count = frames.values.shape(0), piece = (1 << 22) / d_channels;
        const auto* bytes = static_cast<const char*>(frames.values.data());
        std::vector<scan_event> events;
        for (size_t done = 0; done < count; done += piece) {
            if (done > 0 && PyErr_CheckSignals() != 0)
                throw py::error_already_set();
            released([&](band_scanner& scanner) {
                const char* next = bytes + done * d_channels * bytes_per_sample(frames.format);
                for (auto& event : scanner.feed(next, frames.format, std::min(piece, count - done)))
                    events.push_back(std::move(event));
            });
        }
        return events;
    }

    /// Calls a method of the scanner.
    template <auto Method, class... Arguments>
    auto call(Arguments... arguments)
    {
        return released([&](band_scanner& scanner) { return (scanner.*Method)(arguments...); });
    }

private:
    int d_channels;
    band_scanner d_scanner;
    std::mutex d_mutex;
};

std::vector<scan_event> scan_samples(const py::object& samples, double sample_rate,
                                     const py::object& model, std::optional<double> frequency,
                                     const py::object& array, std::optional<double> pause,
                                     double interval, bool signals, int threads)
{
    const stored_frames frames(samples);
    shared_scanner scanner(sample_rate, frames.channels, model, frequency, array, pause, interval,
                           signals, threads);
    std::vector<scan_event> events = scanner.feed(frames);
    for (scan_event& event : scanner.call<&band_scanner::finish>())
        events.push_back(std::move(event));
    for (const std::string& warning : scanner.call<&band_scanner::warnings>())
        if (PyErr_WarnEx(PyExc_RuntimeWarning, warning.c_str(), 1) != 0)
            throw py::error_already_set();
    std::stable_sort(events.begin(), events.end(),
                     [](const scan_event& a, const scan_event& b) { return a.sample < b.sample; });
    return events;
}

std::string with_settings_doc(const std::string& summary)
{
    return summary + R"(

Samples have a row each and a column per coherent channel. They are complex, or pairs of I and Q in
uint8, int8 or int16, as radios store them.

model: a Classifier, a Model, a model's file, "common", or "" for no examples yet. With None,
    events are not named.
frequency: of the stream's centre, in Hz.
array: an AntennaArray, "circle:RADIUS", "line:SPACING" or a file. It gives bearings.
pause: the seconds of silence that end an event; by default it follows from the bandwidth.
interval: the seconds per event of a signal that goes on.
signals: whether events carry their clean samples.
threads: 0 is one per core. The events do not depend on it.)";
}

const binding band_scanner_binding([](py::module_& m) {
    using self = shared_scanner;
    using maybe = std::optional<double>;
    py::class_<self>(
        m, "BandScanner",
        with_settings_doc(
            "Finds, separates, places and names the transmissions in a stream that comes "
            "in pieces.")
            .c_str())
        .def(py::init<double, int, py::object, maybe, py::object, maybe, double, bool, int>(),
             py::arg("sample_rate"), py::arg("channels") = 1, py::arg("model") = py::none(),
             py::kw_only(), py::arg("frequency") = py::none(), py::arg("array") = py::none(),
             py::arg("pause") = py::none(), py::arg("interval") = 1.0, py::arg("signals") = false,
             py::arg("threads") = 1)
        .def(
            "feed",
            [](self& scanner, const py::object& samples) {
                return scanner.feed(stored_frames(samples));
            },
            py::arg("samples"), "Takes the next samples, and returns the events that have ended.")
        .def("finish", &self::call<&band_scanner::finish>,
             "Ends the events under way, at the stream's end or at a gap, and returns them.")
        .def("set_sample_rate", &self::call<&band_scanner::set_sample_rate, double>,
             py::arg("sample_rate"), "A change ends the events under way.")
        .def("set_frequency", &self::call<&band_scanner::set_frequency, maybe>,
             py::arg("frequency"), "A change ends the events under way.")
        .def(
            "set_array",
            [](self& scanner, const py::object& array) {
                scanner.call<&band_scanner::set_array>(array_from(array, scanner.channels()));
            },
            py::arg("array"), "A change ends the events under way.")
        .def("set_time", &self::call<&band_scanner::set_time, double>, py::arg("seconds"),
             "The next sample's time in Unix seconds. A jump ends the events under way.")
        .def("skip", &self::call<&band_scanner::skip, uint64_t>, py::arg("count"),
             "Counts so many samples without looking at them.")
        .def(
            "teach",
            [](self& scanner, const std::string& label, std::optional<uint64_t> id,
               std::optional<uint64_t> kind) {
                require(!id || !kind, "give an id or a kind, but not both");
                kind ? scanner.call<&band_scanner::teach_kind>(label, *kind)
                     : scanner.call<&band_scanner::teach>(label, id);
            },
            py::arg("label"), py::kw_only(), py::arg("id") = py::none(),
            py::arg("kind") = py::none(),
            "Learns a recent event, by default the latest, or a kind of strangers.")
        .def("taught", &self::call<&band_scanner::taught>, "The Model with all that it has learnt.")
        .def_property_readonly("warnings", &self::call<&band_scanner::warnings>,
                               "What the user should be told, each thing once. It only grows.");

    m.def("scan", &scan_samples, py::arg("samples"), py::arg("sample_rate"),
          py::arg("model") = py::none(), py::kw_only(), py::arg("frequency") = py::none(),
          py::arg("array") = py::none(), py::arg("pause") = py::none(), py::arg("interval") = 1.0,
          py::arg("signals") = true, py::arg("threads") = 1,
          with_settings_doc("Every transmission in these samples, separated, placed and named, in "
                            "the order of their "
                            "starts.")
              .c_str());
});

} // namespace
} // namespace gr::sparsefusion
