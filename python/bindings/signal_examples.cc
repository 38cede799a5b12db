#include "binding.h"

#include "support/require.h"

#include <gnuradio/sparsefusion/signal_examples.h>

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

namespace gr::sparsefusion {
namespace {

/// With a column per channel, each of which lies in one piece.
using chunk_array = py::array_t<std::complex<float>, py::array::f_style | py::array::forcecast>;

py::array_t<double> find_examples(const py::iterable& samples, double sample_rate,
                                  const std::optional<std::pair<double, double>>& band,
                                  const std::optional<std::pair<uint64_t, uint64_t>>& during)
{
    const std::pair<double, double> edges = band.value_or(std::pair(-HUGE_VAL, HUGE_VAL));
    auto finder = std::make_unique<example_finder>(sample_rate, edges.first, edges.second);
    std::vector<const std::complex<float>*> columns;
    const auto feed = [&](const py::handle& chunk) {
        const chunk_array values(py::reinterpret_borrow<py::object>(chunk));
        require(values.ndim() == 1 || values.ndim() == 2, "the samples have ", values.ndim(),
                " dimensions, but must have 1, or 2 with a column per channel");
        const size_t channels = values.ndim() == 2 ? values.shape(1) : 1;
        if (columns.empty()) {
            finder =
                std::make_unique<example_finder>(sample_rate, edges.first, edges.second, channels);
            if (during)
                finder->expect(during->first, during->second);
            columns.resize(channels);
        }
        require(channels == columns.size(), "a chunk has ", channels,
                " channels, but the first had ", columns.size());
        for (size_t channel = 0; channel < channels; ++channel)
            columns[channel] = values.data() + channel * values.shape(0);
        const py::gil_scoped_release released;
        finder->feed(columns.data(), values.shape(0));
    };
    if (py::isinstance<py::array>(samples))
        feed(samples);
    else
        for (const py::handle chunk : samples)
            feed(chunk);

    const auto features = [&] {
        const py::gil_scoped_release released;
        return finder->finish();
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
          py::arg("band") = py::none(), py::arg("during") = py::none(),
          R"(The examples that one recording of one transmitter gives a signal_model, a row each.

The strongest event comes first; there are no rows if nothing was heard. Learn them under one group.

samples: a complex array, with a column per antenna if there are several, or an iterable of them.
band: (low, high) in Hz about the centre; only events centred there count.
during: (first, end) in samples; the event that best matches them is taken, not the strongest.)");
});

} // namespace
} // namespace gr::sparsefusion
