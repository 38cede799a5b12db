#include "binding.h"

#include <gnuradio/sparsefusion/antenna_array.h>

#include <pybind11/complex.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

namespace gr::sparsefusion {
namespace {

template <class T>
using dense_array = py::array_t<T, py::array::c_style | py::array::forcecast>;

antenna_array array_at(const dense_array<double>& rows)
{
    require(rows.ndim() == 2 && (rows.shape(1) == 2 || rows.shape(1) == 3),
            "positions must have a row of x, y and perhaps z for each antenna");
    std::vector<antenna_array::point> positions(rows.shape(0));
    for (size_t m = 0; m < positions.size(); ++m)
        std::copy_n(rows.data(m), rows.shape(1), positions[m].begin());
    return antenna_array(std::move(positions));
}

antenna_array::response_vector column_in(const dense_array<std::complex<double>>& values)
{
    require(values.ndim() == 1, "the response has ", values.ndim(), " dimensions, but must have 1");
    return { values.data(), values.data() + values.size() };
}

void define_directions(py::module_& m)
{
    py::class_<bearing>(m, "Bearing", "Where a signal comes from, in degrees.")
        .def_readonly("azimuth", &bearing::azimuth, "Clockwise from the boresight, from 0 to 360.")
        .def_readonly("azimuth_error", &bearing::azimuth_error, "One standard deviation.")
        .def_readonly("elevation", &bearing::elevation, "Above the horizon; None for a line.")
        .def("__repr__", [](const bearing& found) {
            return py::str("Bearing(azimuth={}, azimuth_error={}, elevation={})")
                .format(found.azimuth, found.azimuth_error, found.elevation);
        });

    py::class_<sighting>(m, "Sighting", "How an array heard a transmitter of known direction.")
        .def(py::init([](double azimuth, double frequency,
                         const dense_array<std::complex<double>>& response, double elevation) {
                 return sighting{ azimuth, frequency, column_in(response), elevation };
             }),
             py::arg("azimuth"), py::arg("frequency"), py::arg("response"),
             py::arg("elevation") = 0.0)
        .def_readonly("azimuth", &sighting::azimuth)
        .def_readonly("frequency", &sighting::frequency)
        .def_readonly("response", &sighting::response)
        .def_readonly("elevation", &sighting::elevation);
}

const binding antenna_array_binding([](py::module_& m) {
    using path = std::filesystem::path;
    using array = antenna_array;
    define_directions(m);
    py::class_<array>(m, "AntennaArray",
                      "The positions of a receiver's antennas, and their calibration. In metres: x "
                      "is the boresight, y is to its left and z is up.")
        .def(py::init(&array_at), py::arg("positions"))
        .def_static("circle", &array::circle, py::arg("antennas"), py::arg("radius"),
                    "The first antenna is on the boresight, and the others follow clockwise.")
        .def_static("line", &array::line, py::arg("antennas"), py::arg("spacing"),
                    "Across the boresight, from left to right.")
        .def_static(
            "parse", [](const path& text, int antennas) { return array::parse(text, antennas); },
            py::arg("description"), py::arg("antennas"),
            "From 'circle:RADIUS' or 'line:SPACING', or else a file to load.")
        .def_static(
            "load", [](const path& file) { return array::load(file); }, py::arg("path"),
            "Reads a saved array, SigMF metadata, or a table of x, y and perhaps z.")
        .def(
            "save", [](const array& saved, const path& file) { saved.save(file); }, py::arg("path"),
            "Writes JSON, and replaces the file atomically.")
        .def_property_readonly(
            "positions",
            [](const array& self) {
                return py::array_t<double>({ self.positions().size(), size_t(3) },
                                           self.positions()[0].data());
            },
            "(antennas, 3) metres.")
        .def("__len__", [](const array& self) { return self.positions().size(); })
        .def(
            "response",
            [](const array& self, double frequency, double azimuth, double elevation) {
                const auto steering = self.response(frequency, azimuth, elevation);
                return py::array_t<std::complex<double>>(steering.size(), steering.data());
            },
            py::arg("frequency"), py::arg("azimuth"), py::arg("elevation") = 0.0,
            "The steering vector: how the channels hear a plane wave.")
        .def(
            "bearing",
            [](const array& self, const dense_array<std::complex<double>>& column, double frequency,
               double variance) { return self.locate(column_in(column), frequency, variance); },
            py::arg("column"), py::arg("frequency"), py::arg("variance") = 0.0,
            "The direction that best explains a mixing column. variance is the expected squared "
            "error of the column at unit length, if that is known.")
        .def("ambiguity", &array::ambiguity, py::arg("frequency"),
             "Why bearings at this frequency may be wrong, or None.")
        .def("calibrated", &array::calibrated, py::arg("sightings"),
             "The same positions, corrected by these sightings at about one frequency.")
        .def_property_readonly("calibration", &array::calibration,
                               "What the calibration corrects, in words.")
        .def("__repr__", [](const array& self) { return "AntennaArray " + self.to_text(); })
        .def(py::pickle([](const array& self) { return self.to_text(); },
                        [](const std::string& text) { return array::from_text(text); }));
});

} // namespace
} // namespace gr::sparsefusion
