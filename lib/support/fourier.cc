#include "support/fourier.h"

#include <fftw3.h>

#include <map>
#include <mutex>
#include <vector>

namespace gr::sparsefusion {
namespace {

/// The process has one planner, which other libraries' threads use too.
[[maybe_unused]] const bool is_planner_shared = [] {
    fftwf_init_threads();
    fftwf_make_planner_thread_safe();
    return true;
}();

fftwf_complex* as_fftw(const std::complex<float>* samples)
{
    return reinterpret_cast<fftwf_complex*>(const_cast<std::complex<float>*>(samples));
}

fftwf_plan make_plan(int size, int sign)
{
    const std::vector<std::complex<float>> in(size), out(size);
    fftwf_plan_with_nthreads(1); // GNU Radio leaves the setting of its last FFT block
    return fftwf_plan_dft_1d(size, as_fftw(in.data()), as_fftw(out.data()), sign, FFTW_ESTIMATE);
}

} // namespace

fourier_transform::fourier_transform(int size, direction way)
{
    static std::mutex mutex;
    // Never destroyed, since other threads may still transform while the program exits.
    static auto& plans = *new std::map<std::pair<int, direction>, fftwf_plan>;
    const std::lock_guard lock(mutex);
    fftwf_plan& plan = plans[{ size, way }];
    if (!plan)
        plan = make_plan(size, way == forward ? FFTW_FORWARD : FFTW_BACKWARD);
    d_plan = plan;
}

void fourier_transform::operator()(const std::complex<float>* in, std::complex<float>* out) const
{
    fftwf_execute_dft(d_plan, as_fftw(in), as_fftw(out));
}

} // namespace gr::sparsefusion
