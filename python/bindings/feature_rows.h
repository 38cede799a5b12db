#pragma once

#include "support/require.h"

#include <gnuradio/sparsefusion/model.h>

#include <pybind11/numpy.h>

namespace gr::sparsefusion {

/// One event or rows of events from Python, laid out as a model's features.
struct __attribute__((visibility("hidden"))) feature_rows {
    feature_rows(const model& taught, const pybind11::object& given) : size(taught.feature_count())
    {
        const auto numpy = pybind11::module_::import("numpy");
        require(taught.is_complex || !numpy.attr("iscomplexobj")(given).cast<bool>(),
                "features are complex, but the model's views are real");
        values =
            numpy.attr("ascontiguousarray")(given, taught.is_complex ? "complex128" : "float64");
        require(values.ndim() <= 2, "features has ", values.ndim(),
                " dimensions; it must be one event or rows of events");
        const size_t columns = values.shape(values.ndim() - 1);
        if (taught.is_series() && columns > 0 && columns % taught.view_sizes.size() == 0)
            size = columns;
        const size_t expected = taught.is_complex ? size / 2 : size;
        require(columns == expected, "an event has ", columns,
                " features, but the model's views have ", expected);
        count = values.size() / columns;
    }

    const double* row(size_t n) const
    {
        return static_cast<const double*>(values.data()) + n * size;
    }

    pybind11::array values;
    size_t size;
    size_t count;
};

} // namespace gr::sparsefusion
