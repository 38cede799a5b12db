#include "blocks/view_message.h"

#include "support/require.h"

namespace gr::sparsefusion {
namespace {

void read_numbers(const pmt::pmt_t& data, size_t size, bool is_complex, double* features)
{
    const bool single = is_complex ? pmt::is_c32vector(data) : pmt::is_f32vector(data);
    require(single || (is_complex ? pmt::is_c64vector(data) : pmt::is_f64vector(data)),
            "expected a vector of ", is_complex ? "complex" : "real", " floating-point numbers");
    require(pmt::length(data) == size, "a vector has ", pmt::length(data),
            " numbers, but the model takes ", size);
    size_t bytes = 0;
    const void* numbers = pmt::uniform_vector_elements(data, bytes);
    if (single)
        copy_as_features(static_cast<const float*>(numbers), bytes / sizeof(float), features);
    else
        copy_as_features(static_cast<const double*>(numbers), bytes / sizeof(double), features);
}

} // namespace

std::vector<double> read_view_message(const pmt::pmt_t& message, const model& taught)
{
    const pmt::pmt_t data = pmt::is_pair(message) ? pmt::cdr(message) : message;
    const size_t parts = taught.is_complex ? 2 : 1;
    std::vector<double> features(taught.feature_count(), NAN);
    if (!pmt::is_tuple(data) && !pmt::is_vector(data)) {
        read_numbers(data, features.size() / parts, taught.is_complex, features.data());
        return features;
    }

    const pmt::pmt_t views = pmt::to_tuple(data);
    require(pmt::length(views) == taught.view_sizes.size(), "the event has ", pmt::length(views),
            " views, but the model has ", taught.view_sizes.size());
    for (size_t q = 0, first = 0; q < taught.view_sizes.size(); ++q) {
        if (const pmt::pmt_t view = pmt::tuple_ref(views, q); !pmt::is_null(view))
            read_numbers(view, taught.view_sizes[q], taught.is_complex, &features[first]);
        first += parts * taught.view_sizes[q];
    }
    return features;
}

} // namespace gr::sparsefusion
