#pragma once

#include "binding.h"

#include <gnuradio/sparsefusion/band_scanner.h>

namespace gr::sparsefusion {

/// A file's name from a str, bytes or a path; "" from None.
inline std::string name_from(const py::object& path)
{
    return path.is_none() ? "" : py::bytes(py::module_::import("os").attr("fsencode")(path));
}

/// From a Classifier, a Model, or what open_model takes. None has no examples yet.
inline classifier classifier_from(const py::object& given)
{
    if (py::isinstance<classifier>(given))
        return given.cast<classifier>();
    return classifier(py::isinstance<model>(given) ? given.cast<model>()
                                                   : open_model(name_from(given)));
}

/// From an AntennaArray, or what antenna_array::parse takes. None and "" are no array.
inline std::optional<antenna_array> array_from(const py::object& given, int channels)
{
    if (py::isinstance<antenna_array>(given))
        return given.cast<antenna_array>();
    const std::string description = name_from(given);
    if (description.empty())
        return std::nullopt;
    return antenna_array::parse(description, channels);
}

} // namespace gr::sparsefusion
