#pragma once

#include <volk/volk.h>

#include <cstddef>
#include <cstdint>

namespace gr::sparsefusion::kernels {

/// The sum of `count` values, at any address. VOLK 2.5's SSE kernel, which processors without AVX
/// get, crashes unless its input is aligned to 16 bytes.
inline float sum(const float* values, size_t count)
{
    float head = 0, rest = 0;
    for (; count > 0 && reinterpret_cast<uintptr_t>(values) % 16 != 0; --count)
        head += *values++;
    volk_32f_accumulator_s32f(&rest, values, count);
    return head + rest;
}

} // namespace gr::sparsefusion::kernels
