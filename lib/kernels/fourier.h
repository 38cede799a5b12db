#pragma once

#include <complex>

struct fftwf_plan_s;

namespace gr::sparsefusion {

/// An unscaled FFT whose size is a power of two. The first of a size may take seconds to plan, once
/// per machine; any other is made at no cost. Threads may share one.
///
/// GNU Radio's own class rewrites a file in the home folder whenever one is made, and fails if it
/// cannot. So this calls the FFTW beneath it.
class fourier_transform
{
public:
    enum direction { forward, backward };

    explicit fourier_transform(int size, direction way = forward);

    /// `in` and `out` do not overlap, and are aligned to 16 bytes, as memory from the heap is.
    void operator()(const std::complex<float>* in, std::complex<float>* out) const;

private:
    fftwf_plan_s* d_plan;
};

} // namespace gr::sparsefusion
