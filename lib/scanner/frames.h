#pragma once

#include <gnuradio/sparsefusion/sample_format.h>

#include <complex>
#include <vector>

namespace gr::sparsefusion::scanning {

/// Turns stored frames, each a sample of every channel, into a row of floats per channel.
class frame_reader
{
public:
    explicit frame_reader(size_t channels);

    /// The most frames that one call takes. Their rows stay in the second-level cache.
    size_t capacity() const { return d_capacity; }

    /// The rows are valid until the next call.
    const std::complex<float>* const* read(const void* frames, sample_format format, size_t count);

private:
    size_t d_capacity;
    std::vector<std::complex<float>> d_converted, d_storage;
    std::vector<std::complex<float>*> d_rows;
};

} // namespace gr::sparsefusion::scanning
