#include "support/fourier.h"

#include <fftw3.h>
#include <volk/volk.h>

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

/// From this size on, the plans that FFTW estimates stride through more rows than a cache has ways,
/// and take twice as long as those that it times. So such a transform is made of a few short ones,
/// by one step of Cooley and Tukey's decimation in time.
constexpr int least_split_size = 8192;

int parts_for(int size)
{
    if (size < least_split_size || size % 64 != 0)
        return 1;
    return size <= 2 * least_split_size ? 4 : 8;
}

} // namespace

struct fourier_transform::plan {
    fftwf_plan of_parts, across_parts = nullptr;
    std::vector<std::complex<float>> twiddles;

    plan(int size, int sign)
    {
        const int parts = parts_for(size), length = size / parts;
        const std::vector<std::complex<float>> in(size), out(size);
        fftwf_complex *from = as_fftw(in.data()), *to = as_fftw(out.data());
        fftwf_plan_with_nthreads(1); // GNU Radio leaves the setting of its last FFT block
        of_parts = fftwf_plan_many_dft(1, &length, parts, from, nullptr, parts, 1, to, nullptr, 1,
                                       length, sign, FFTW_ESTIMATE);
        if (parts > 1)
            across_parts = fftwf_plan_many_dft(1, &parts, length, to, nullptr, length, 1, to,
                                               nullptr, length, 1, sign, FFTW_ESTIMATE);
        for (int part = 0; parts > 1 && part < parts; ++part)
            for (int bin = 0; bin < length; ++bin)
                twiddles.emplace_back(std::polar(1.0, sign * 2 * M_PI * part * bin / size));
    }
};

fourier_transform::fourier_transform(int size, direction way)
{
    static std::mutex mutex;
    // Never destroyed, since other threads may still transform while the program exits.
    static auto& plans = *new std::map<std::pair<int, direction>, plan>;
    const std::lock_guard lock(mutex);
    d_plan = &plans.try_emplace({ size, way }, size, way == forward ? FFTW_FORWARD : FFTW_BACKWARD)
                  .first->second;
}

void fourier_transform::operator()(const std::complex<float>* in, std::complex<float>* out) const
{
    fftwf_execute_dft(d_plan->of_parts, as_fftw(in), as_fftw(out));
    if (!d_plan->across_parts)
        return;
    volk_32fc_x2_multiply_32fc_u(out, out, d_plan->twiddles.data(), d_plan->twiddles.size());
    fftwf_execute_dft(d_plan->across_parts, as_fftw(out), as_fftw(out));
}

} // namespace gr::sparsefusion
