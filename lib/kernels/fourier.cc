#include "kernels/fourier.h"

#include <fftw3.h>
#include <gnuradio/fft/fft.h>

#include <cmath>
#include <mutex>
#include <vector>

namespace gr::sparsefusion {
namespace {

fftwf_complex* as_fftw(const std::complex<float>* samples)
{
    return reinterpret_cast<fftwf_complex*>(const_cast<std::complex<float>*>(samples));
}

fftwf_plan make_plan(int size, bool forward, bool timed)
{
    // Making GNU Radio's FFT times the plans or recalls them, and FFTW then guesses the best.
    if (timed && forward)
        const fft::fft_complex_fwd planned(size);
    else if (timed)
        const fft::fft_complex_rev planned(size);

    const std::vector<std::complex<float>> in(size), out(size);
    const std::lock_guard lock(fft::planner::mutex());
#ifdef FFTW3F_THREADS
    fftwf_plan_with_nthreads(1); // GNU Radio leaves the setting of its last FFT block
#endif
    return fftwf_plan_dft_1d(size, as_fftw(in.data()), as_fftw(out.data()),
                             forward ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_ESTIMATE);
}

} // namespace

fourier_transform::fourier_transform(int size, planning effort, direction way)
{
    static std::mutex mutex;
    static fftwf_plan plans[2][2][32] = {};
    const std::lock_guard lock(mutex);
    fftwf_plan& plan = plans[effort][way][std::ilogb(size)];
    if (!plan)
        plan = make_plan(size, way == forward, effort == timed);
    d_plan = plan;
}

void fourier_transform::operator()(const std::complex<float>* in, std::complex<float>* out) const
{
    fftwf_execute_dft(d_plan, as_fftw(in), as_fftw(out));
}

} // namespace gr::sparsefusion
