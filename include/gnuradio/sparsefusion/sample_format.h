#pragma once

#include <gnuradio/sparsefusion/api.h>

#include <cstddef>
#include <string>

namespace gr::sparsefusion {

/// How a complex sample is stored, I before Q, in the machine's byte order. Integers span -1 to 1,
/// and cu8's zero lies at 127.5, as an RTL-SDR's does.
enum class sample_format { cf32, cs16, cs8, cu8 };

SPARSEFUSION_API sample_format sample_format_named(const std::string& name);

constexpr size_t bytes_per_sample(sample_format format)
{
    return format == sample_format::cf32 ? 8 : format == sample_format::cs16 ? 4 : 2;
}

} // namespace gr::sparsefusion
