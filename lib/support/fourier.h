#pragma once

#include <complex>

namespace gr::sparsefusion {

/// The least power of two that holds `count` values, and 64 at least: shorter ones are no faster.
inline size_t transform_size(size_t count)
{
    size_t size = 64;
    while (size < count)
        size *= 2;
    return size;
}

/// An unscaled FFT, by FFTW. Threads may share one, and each size is planned once per process.
///
/// Plans are estimated, not timed, so results repeat from run to run and nothing waits for a plan.
class fourier_transform
{
public:
    enum direction { forward, backward };

    explicit fourier_transform(int size, direction way = forward);

    /// `in` and `out` do not overlap, and are aligned to 16 bytes, as memory from the heap is.
    void operator()(const std::complex<float>* in, std::complex<float>* out) const;

private:
    struct plan;
    const plan* d_plan;
};

} // namespace gr::sparsefusion
