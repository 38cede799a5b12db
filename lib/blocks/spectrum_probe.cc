#include <gnuradio/sparsefusion/spectrum_probe.h>

#include "detection/spectrum_meter.h"
#include "support/require.h"

#include <gnuradio/io_signature.h>

#include <deque>
#include <mutex>

namespace gr::sparsefusion {
namespace {

class spectrum_probe_impl final : public spectrum_probe
{
public:
    spectrum_probe_impl(double sample_rate, int inputs, bool is_complex, int fft_size)
        : gr::sync_block("spectrum_probe",
                         gr::io_signature::make(inputs, inputs,
                                                is_complex ? sizeof(gr_complex) : sizeof(float)),
                         gr::io_signature::make(0, 0, 0)),
          d_is_complex(is_complex)
    {
        for (int input = 0; input < inputs; ++input)
            d_meters.emplace_back(fft_size, is_complex, sample_rate);
    }

    void set_sample_rate(double sample_rate) override
    {
        const std::lock_guard lock(d_mutex);
        for (events::spectrum_meter& meter : d_meters)
            meter.set_sample_rate(sample_rate);
    }

    std::vector<spectrum_reading> read() override
    {
        std::vector<spectrum_reading> readings;
        readings.reserve(d_meters.size());
        const std::lock_guard lock(d_mutex);
        for (events::spectrum_meter& meter : d_meters)
            readings.push_back(meter.read());
        return readings;
    }

    int work(int count, gr_vector_const_void_star& inputs, gr_vector_void_star&) override
    {
        const std::lock_guard lock(d_mutex);
        for (size_t i = 0; i < inputs.size(); ++i) {
            if (d_is_complex)
                d_meters[i].feed(static_cast<const gr_complex*>(inputs[i]), count);
            else
                d_meters[i].feed(static_cast<const float*>(inputs[i]), count);
        }
        return count;
    }

private:
    bool d_is_complex;
    std::mutex d_mutex;
    std::deque<events::spectrum_meter> d_meters; // a meter cannot be moved
};

} // namespace

spectrum_probe::sptr spectrum_probe::make(double sample_rate, int inputs, bool is_complex,
                                          int fft_size)
{
    require(inputs >= 0 && inputs <= 64, "inputs is ", inputs, ", but must be from 0 to 64");
    return gnuradio::make_block_sptr<spectrum_probe_impl>(sample_rate, inputs, is_complex,
                                                          fft_size);
}

} // namespace gr::sparsefusion
