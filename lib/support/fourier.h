#pragma once

#include <complex>

namespace gr::sparsefusion {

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
