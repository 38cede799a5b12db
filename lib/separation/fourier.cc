#include "separation/fourier.h"

#include "separation/scratch.h"

#include <fftw3.h>
#include <gnuradio/fft/fft.h>

#include <array>
#include <mutex>

namespace gr::sparsefusion {
namespace {

fftwf_complex* as_fftw(const std::complex<float>* samples)
{
    return reinterpret_cast<fftwf_complex*>(const_cast<std::complex<float>*>(samples));
}

fftwf_plan make_plan(int size)
{
    scratch_rows<std::complex<float>> memory;
    auto rows = memory(2, size);
    const std::lock_guard lock(fft::planner::mutex());
#ifdef FFTW3F_THREADS
    fftwf_plan_with_nthreads(1); // GNU Radio leaves the setting of its last FFT block
#endif
    return fftwf_plan_dft_1d(size, as_fftw(&rows(0, 0)), as_fftw(&rows(1, 0)), FFTW_FORWARD,
                             FFTW_ESTIMATE);
}

} // namespace

fourier_transform::fourier_transform(int size)
{
    static std::mutex mutex;
    static std::array<fftwf_plan, 32> plans{}; // by the size's logarithm
    const std::lock_guard lock(mutex);
    fftwf_plan& plan = plans.at(std::ilogb(size));
    if (!plan)
        plan = make_plan(size);
    d_plan = plan;
}

void fourier_transform::operator()(const std::complex<float>* in, std::complex<float>* out) const
{
    fftwf_execute_dft(d_plan, as_fftw(in), as_fftw(out));
}

} // namespace gr::sparsefusion
