#pragma once

#include <complex>

struct fftwf_plan_s;

namespace gr::sparsefusion {

/// An unscaled FFT whose size is a power of two. Threads may share one.
///
/// GNU Radio's own class rewrites a file in the home folder whenever one is made, and transforms
/// only its own buffers. This calls the FFTW beneath it, and plans each size once per process.
class fourier_transform
{
public:
    /// A timed plan is up to twice as fast on thousands of points. It may take seconds to find,
    /// once per machine, and GNU Radio must be able to keep it in the home folder.
    enum planning { guessed, timed };
    enum direction { forward, backward };

    explicit fourier_transform(int size, planning effort = guessed, direction way = forward);

    /// `in` and `out` do not overlap, and are aligned to 16 bytes, as memory from the heap is.
    void operator()(const std::complex<float>* in, std::complex<float>* out) const;

private:
    fftwf_plan_s* d_plan;
};

} // namespace gr::sparsefusion
