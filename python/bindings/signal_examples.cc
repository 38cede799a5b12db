#include "binding.h"

#include "support/require.h"

#include <gnuradio/sparsefusion/signal_examples.h>

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

namespace gr::sparsefusion {
namespace {

void feed_chunk(example_finder& finder, const py::handle& chunk)
{
    const py::array_t<std::complex<float>, py::array::c_style | py::array::forcecast> samples(
        py::reinterpret_borrow<py::object>(chunk));
    require(samples.ndim() == 1, "the samples have ", samples.ndim(),
            " dimensions, but must have 1");
    const py::gil_scoped_release released;
    finder.feed(samples.data(), samples.size());
}

py::array_t<double> find_examples(const py::iterable& samples, double sample_rate,
                                  const std::optional<std::pair<double, double>>& band)
{
    const auto [lowest, highest] = band.value_or(std::pair(-HUGE_VAL, HUGE_VAL));
    example_finder finder(sample_rate, lowest, highest);
    if (py::isinstance<py::array>(samples))
        feed_chunk(finder, samples);
    else
        for (const py::handle chunk : samples)
            feed_chunk(finder, chunk);

    const auto features = [&] {
        const py::gil_scoped_release released;
        return finder.finish();
    }();
    py::array_t<double> rows({ features.size(), signal_model(sample_rate).feature_count() });
    for (size_t row = 0; row < features.size(); ++row)
        std::copy(features[row].begin(), features[row].end(), rows.mutable_data(row));
    return rows;
}

const binding signal_examples([](py::module_& m) {
    m.def("signal_model", &signal_model, py::arg("sample_rate"),
          "A Model for signal_classifier, with no examples yet. It names signals at any rate.");

    m.def("signal_examples", &find_examples, py::arg("samples"), py::arg("sample_rate"),
          py::arg("band") = py::none(),
          R"(The examples that one recording of one transmitter gives a signal_model, a row each.

The strongest event comes first; there are no rows if nothing was heard. Learn them under one group.

samples: a one-dimensional complex array, or an iterable of them.
band: (low, high) in Hz about the centre; only events centred there count.)");
});

} // namespace
} // namespace gr::sparsefusion
