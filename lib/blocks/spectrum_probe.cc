#include <gnuradio/sparsefusion/spectrum_probe.h>

#include "detection/spectrum_meter.h"
#include "support/require.h"

#include <gnuradio/io_signature.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <mutex>
#include <optional>

namespace gr::sparsefusion {
namespace {

constexpr size_t most_waterfall_rows = 1024;

class spectrum_probe_impl final : public spectrum_probe
{
public:
    spectrum_probe_impl(double sample_rate, int inputs, bool is_complex, int fft_size,
                        double row_seconds)
        : gr::sync_block("spectrum_probe",
                         gr::io_signature::make(inputs, inputs,
                                                is_complex ? sizeof(gr_complex) : sizeof(float)),
                         gr::io_signature::make(0, 0, 0)),
          d_is_complex(is_complex), d_sample_rate(sample_rate), d_row_seconds(row_seconds),
          d_row_end(row_seconds)
    {
        for (int input = 0; input < inputs; ++input)
            d_meters.emplace_back(fft_size, is_complex, sample_rate);
        if (row_seconds > 0)
            d_row_meter.emplace(fft_size, is_complex, sample_rate);
    }

    void set_sample_rate(double sample_rate) override
    {
        const std::lock_guard lock(d_mutex);
        for (events::spectrum_meter& meter : d_meters)
            meter.set_sample_rate(sample_rate);
        if (d_row_meter)
            d_row_meter->set_sample_rate(sample_rate);
        d_sample_rate = sample_rate;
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

    std::vector<std::vector<float>> take_rows() override
    {
        const std::lock_guard lock(d_mutex);
        std::vector<std::vector<float>> rows(std::make_move_iterator(d_rows.begin()),
                                             std::make_move_iterator(d_rows.end()));
        d_rows.clear();
        return rows;
    }

    double seconds() override
    {
        const std::lock_guard lock(d_mutex);
        return d_seconds;
    }

    int work(int count, gr_vector_const_void_star& inputs, gr_vector_void_star&) override
    {
        const std::lock_guard lock(d_mutex);
        if (d_row_meter) // no call reaches past the end of a row
            count = static_cast<int>(
                std::clamp<double>(std::ceil((d_row_end - d_seconds) * d_sample_rate), 1, count));
        for (size_t i = 0; i < inputs.size(); ++i)
            feed(d_meters[i], inputs[i], count);
        d_seconds += count / d_sample_rate;
        if (d_row_meter) {
            feed(*d_row_meter, inputs[0], count);
            finish_rows();
        }
        return count;
    }

private:
    void feed(events::spectrum_meter& meter, const void* samples, int count) const
    {
        if (d_is_complex)
            meter.feed(static_cast<const gr_complex*>(samples), count);
        else
            meter.feed(static_cast<const float*>(samples), count);
    }

    void finish_rows()
    {
        while (d_row_end <= d_seconds) {
            d_rows.push_back(d_row_meter->read().spectrum);
            d_row_end += d_row_seconds;
            if (d_rows.size() > most_waterfall_rows)
                d_rows.pop_front();
        }
    }

    bool d_is_complex;
    double d_sample_rate, d_seconds = 0;
    double d_row_seconds, d_row_end;
    std::mutex d_mutex;
    std::deque<events::spectrum_meter> d_meters; // a meter cannot be moved
    std::optional<events::spectrum_meter> d_row_meter;
    std::deque<std::vector<float>> d_rows;
};

} // namespace

spectrum_probe::sptr spectrum_probe::make(double sample_rate, int inputs, bool is_complex,
                                          int fft_size, double row_seconds)
{
    require(inputs >= 0 && inputs <= 64, "inputs is ", inputs, ", but must be from 0 to 64");
    require(row_seconds == 0 || row_seconds >= 1e-3, "row_seconds is ", row_seconds,
            ", but must be 0 or at least 0.001");
    return gnuradio::make_block_sptr<spectrum_probe_impl>(sample_rate, inputs, is_complex, fft_size,
                                                          row_seconds);
}

} // namespace gr::sparsefusion
