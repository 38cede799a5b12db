#include "kernels/fourier.h"

#include <fftw3.h>
#include <gnuradio/fft/fft.h>

#include <array>
#include <mutex>
#include <vector>

namespace gr::sparsefusion {
namespace {

fftwf_complex* as_fftw(const std::complex<float>* samples)
{
    return reinterpret_cast<fftwf_complex*>(const_cast<std::complex<float>*>(samples));
}

/// From this size on, a timed plan is up to twice as fast as a guessed one.
constexpr int shortest_timed = 4096;

/// Making GNU Radio's FFT times the plans, or recalls them from the home folder. FFTW then knows
/// the best. Without a home folder to write in, it goes on guessing.
template <bool Forward>
void time_plans(int size)
try {
    const fft::fft<gr_complex, Forward> planned(size);
} catch (const std::runtime_error&) {
    return;
}

fftwf_plan make_plan(int size, int sign)
{
    if (size >= shortest_timed)
        sign == FFTW_FORWARD ? time_plans<true>(size) : time_plans<false>(size);
    const std::vector<std::complex<float>> in(size), out(size);
    const std::lock_guard lock(fft::planner::mutex());
#ifdef FFTW3F_THREADS
    fftwf_plan_with_nthreads(1); // GNU Radio leaves the setting of its last FFT block
#endif
    return fftwf_plan_dft_1d(size, as_fftw(in.data()), as_fftw(out.data()), sign, FFTW_ESTIMATE);
}

} // namespace

fourier_transform::fourier_transform(int size, direction way)
{
    static std::mutex mutex;
    static std::array<std::array<fftwf_plan, 32>, 2> plans{}; // by direction and log₂ size
    const std::lock_guard lock(mutex);
    fftwf_plan& plan = plans[way].at(std::ilogb(size));
    if (!plan)
        plan = make_plan(size, way == forward ? FFTW_FORWARD : FFTW_BACKWARD);
    d_plan = plan;
}

void fourier_transform::operator()(const std::complex<float>* in, std::complex<float>* out) const
{
    fftwf_execute_dft(d_plan, as_fftw(in), as_fftw(out));
}

} // namespace gr::sparsefusion
