#pragma once

#include <complex>

struct fftwf_plan_s;

namespace gr::sparsefusion {

/// A forward FFT whose size is a power of two. It is cheap to make, and any threads may share it.
///
/// GNU Radio's own class reads and writes a file in the home folder whenever one is made, and
/// transforms only its own buffers. So this calls the FFTW beneath it.
class fourier_transform
{
public:
    explicit fourier_transform(int size);

    /// `in` and `out` start on cache lines and do not overlap.
    void operator()(const std::complex<float>* in, std::complex<float>* out) const;

private:
    fftwf_plan_s* d_plan;
};

} // namespace gr::sparsefusion
