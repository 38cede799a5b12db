#include "binding.h"

#include <gnuradio/sparsefusion/replayer.h>

#include <pybind11/complex.h>
#include <pybind11/stl.h>

namespace gr::sparsefusion {
namespace {

using iq_array = py::array_t<std::complex<float>, py::array::c_style | py::array::forcecast>;

/// A view of a member, which keeps the event alive.
template <class T>
py::array_t<T> member_view(const std::vector<T>& values, const py::handle& event)
{
    return py::array_t<T>(values.size(), values.data(), event);
}

/// Every member that a pickle holds, but the direction and the samples.
auto pickled_members(scan_event& e)
{
    signal_verdict& v = e.verdict;
    return std::tie(e.source, e.sample, e.length, e.start, e.duration, e.offset, e.bandwidth,
                    e.level, e.snr, e.is_crowded, e.is_continuous, e.frequency, e.time, e.response,
                    e.response_variance, e.signal.rate, e.signal.passband, e.signal.noise, v.id,
                    v.label, v.score, v.nearest, v.example, v.disagreeing, v.symbol_rate, v.kind);
}

py::tuple pickle_event(scan_event& event)
{
    py::list members;
    std::apply([&](const auto&... member) { (members.append(member), ...); },
               pickled_members(event));
    const auto& way = event.direction;
    return py::make_tuple(members,
                          way ? py::make_tuple(way->azimuth, way->azimuth_error, way->elevation)
                              : py::tuple(),
                          iq_array(event.signal.values.size(), event.signal.values.data()));
}

scan_event unpickle_event(const py::tuple& state)
{
    scan_event event;
    const py::list members = state[0];
    size_t next = 0;
    std::apply(
        [&](auto&... member) {
            ((member = members[next++].template cast<std::decay_t<decltype(member)>>()), ...);
        },
        pickled_members(event));
    if (const py::tuple way = state[1]; !way.empty())
        event.direction = bearing{ way[0].cast<double>(), way[1].cast<double>(),
                                   way[2].cast<std::optional<double>>() };
    const auto values = state[2].cast<iq_array>();
    event.signal.values.assign(values.data(), values.data() + values.size());
    return event;
}

py::dict fields_as_dict(const scan_event& event)
{
    py::dict named(py::arg("id") = event.verdict.id, py::arg("sample") = event.sample,
                   py::arg("continuous") = event.is_continuous);
    const event_fields fields = fields_of(event);
    for (size_t i = 0; i < fields.size(); ++i)
        named[event_field_names()[i].c_str()] = fields[i];
    return named;
}

template <auto Part, auto Member>
auto part_of(const scan_event& event)
{
    return event.*Part.*Member;
}

template <auto Member>
constexpr auto verdict_part = part_of<&scan_event::verdict, Member>;

template <auto Member>
std::optional<double> direction_part(const scan_event& event)
{
    return event.direction ? std::optional<double>(*event.direction.*Member) : std::nullopt;
}

void define_event(py::module_& m)
{
    using event = scan_event;
    using named = signal_verdict;
    py::class_<event>(m, "ScanEvent",
                      "A packet with its repeats, or one interval of a signal that goes on.")
        .def_property_readonly("id", verdict_part<&named::id>, "Counts a scanner's events from 0.")
        .def_readonly("source", &event::source, "The emitter's lasting number; 0 with one channel.")
        .def_readonly("sample", &event::sample, "Its first sample in the stream.")
        .def_readonly("length", &event::length, "In samples of the stream.")
        .def_readonly("start", &event::start, "Seconds from the stream's first sample.")
        .def_readonly("duration", &event::duration, "Seconds.")
        .def_readonly("offset", &event::offset, "Its centre, in Hz from the stream's.")
        .def_readonly("bandwidth", &event::bandwidth, "Hz; about nine tenths of its power.")
        .def_readonly("level", &event::level, "dB while it is on; a magnitude of 1 is 0 dB.")
        .def_readonly("snr", &event::snr, "dB, after separation, within its bandwidth.")
        .def_readonly("crowded", &event::is_crowded, "As many signals met as there are channels.")
        .def_readonly("continuous", &event::is_continuous, "It is a piece of something longer.")
        .def_readonly("frequency", &event::frequency, "On the air, if the radio's is known.")
        .def_readonly("time", &event::time, "Of its start, in Unix seconds, if the clock is known.")
        .def_property_readonly("azimuth", direction_part<&bearing::azimuth>,
                               "Degrees clockwise from the boresight; None with no geometry.")
        .def_property_readonly("azimuth_error", direction_part<&bearing::azimuth_error>,
                               "One standard deviation, in degrees.")
        .def_property_readonly("elevation", direction_part<&bearing::elevation>,
                               "Degrees; None for a line.")
        .def_property_readonly("label", verdict_part<&named::label>, "None for a stranger.")
        .def_property_readonly("score", verdict_part<&named::score>, "Strangers score under 0.5.")
        .def_property_readonly("nearest", verdict_part<&named::nearest>,
                               "The label of the nearest example, also for a stranger.")
        .def_property_readonly("example", verdict_part<&named::example>,
                               "That example's number in the model.")
        .def_property_readonly("disagreeing", verdict_part<&named::disagreeing>,
                               "The views in which it is unlike that example, worst first.")
        .def_property_readonly("symbol_rate", verdict_part<&named::symbol_rate>, "Baud, or None.")
        .def_property_readonly("kind", verdict_part<&named::kind>,
                               "A number that like strangers share.")
        .def_property_readonly(
            "response",
            [](const py::object& self) { return member_view(self.cast<event&>().response, self); },
            "Its column of the mixing matrix, at unit length.")
        .def_readonly("response_variance", &event::response_variance,
                      "The expected squared length of that column's error.")
        .def_property_readonly(
            "signal",
            [](const py::object& self) {
                const auto& values = self.cast<event&>().signal.values;
                return values.empty() ? std::nullopt : std::optional(member_view(values, self));
            },
            "Its clean samples, from its start and tuned to its centre; None unless asked for.")
        .def_property_readonly("signal_rate", part_of<&event::signal, &clean_signal::rate>,
                               "The sample rate of signal.")
        .def_property_readonly("passband", part_of<&event::signal, &clean_signal::passband>,
                               "The width in Hz that the filter kept.")
        .def("fields", &fields_as_dict, "id, sample, continuous and FIELDS, by name.")
        .def(
            "json", [](const event& self) { return json_line(fields_of(self)); },
            "FIELDS as one JSON object, rounded, with the time in ISO 8601.")
        .def("__repr__",
             [](const event& self) { return "ScanEvent " + json_line(fields_of(self)); })
        .def(py::pickle(&pickle_event, &unpickle_event))
        .attr("FIELDS") = py::tuple(py::cast(event_field_names()));
}

struct formatted_replayer {
    replayer player;
    sample_format format;

    formatted_replayer(double sample_rate, const std::string& name)
        : player(sample_rate), format(sample_format_named(name))
    {
    }

    py::array encoded(const std::vector<std::complex<float>>& samples) const
    {
        const py::dtype type = format == sample_format::cf32 ? py::dtype::of<std::complex<float>>()
                               : format == sample_format::cs16 ? py::dtype::of<int16_t>()
                               : format == sample_format::cs8  ? py::dtype::of<int8_t>()
                                                               : py::dtype::of<uint8_t>();
        const py::ssize_t size = samples.size() * bytes_per_sample(format) / type.itemsize();
        py::array stored(type, std::vector{ size });
        encode_samples(samples.data(), samples.size(), format, stored.mutable_data());
        return stored;
    }
};

const binding scan_event_binding([](py::module_& m) {
    define_event(m);

    using player = formatted_replayer;
    py::class_<player>(m, "Replayer",
                       "Makes one stream for a decoder out of events: each centred, levelled and "
                       "resampled, with quiet gaps between. format is cf32, cs16, cs8 or cu8.")
        .def(py::init<double, std::string>(), py::arg("sample_rate") = 250e3,
             py::arg("format") = "cf32")
        .def(
            "play",
            [](player& self, const scan_event& event) {
                return self.encoded(self.player.play(event));
            },
            py::arg("event"), "The stream's next samples: complex, or integers with I before Q.")
        .def(
            "finish", [](player& self) { return self.encoded(self.player.finish()); },
            "The stream's last samples.")
        .def_property_readonly(
            "narrowed", [](const player& self) { return self.player.narrowed(); },
            "How many events were wider than the sample rate.");
});

} // namespace
} // namespace gr::sparsefusion
