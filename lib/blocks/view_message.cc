#include "blocks/view_message.h"

#include "support/require.h"

#include <numeric>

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
    const bool is_whole = !pmt::is_tuple(data) && !pmt::is_vector(data);
    const pmt::pmt_t views = is_whole ? pmt::PMT_NIL : pmt::to_tuple(data);
    std::vector<size_t> sizes = taught.view_sizes;
    if (!is_whole)
        require(pmt::length(views) == sizes.size(), "the event has ", pmt::length(views),
                " views, but the model has ", sizes.size());
    if (taught.is_series()) { // its length is its own
        size_t length =
            is_whole && pmt::is_uniform_vector(data) ? pmt::length(data) / sizes.size() : 1;
        for (size_t q = 0; q < sizes.size() && !is_whole; ++q)
            if (const pmt::pmt_t view = pmt::tuple_ref(views, q); pmt::is_uniform_vector(view))
                length = std::max(length, pmt::length(view));
        sizes.assign(sizes.size(), std::max<size_t>(length, 1));
    }

    std::vector<double> features(parts * std::accumulate(sizes.begin(), sizes.end(), size_t(0)),
                                 NAN);
    if (is_whole)
        read_numbers(data, features.size() / parts, taught.is_complex, features.data());
    for (size_t q = 0, first = 0; q < sizes.size() && !is_whole; first += parts * sizes[q++])
        if (const pmt::pmt_t view = pmt::tuple_ref(views, q); !pmt::is_null(view))
            read_numbers(view, sizes[q], taught.is_complex, &features[first]);
    return features;
}

} // namespace gr::sparsefusion
