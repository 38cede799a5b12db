#include "detection/tuner.h"

#include "kernels/combine.h"

#include <volk/volk.h>

namespace gr::sparsefusion::events {
namespace {

constexpr int shortest_inverse = 16;

/// Asks for bins that are to be read soon. The frames of a long transmission have left the cache,
/// and lie too far apart for the processor to foresee the next. GCC drops a call that does no more.
[[gnu::always_inline]] inline void prefetch(const spectrogram& past, int64_t frame, int channel,
                                            const span& bins)
{
    constexpr int64_t per_line = 8, most_lines = 32; // it follows a longer run by itself
    const int64_t end = std::min(bins.end + per_line - 1, bins.begin + most_lines * per_line);
    for (int64_t bin = bins.begin; frame < past.frames().end && bin < end; bin += per_line)
        __builtin_prefetch(past.frame(frame, channel) + (bin & (past.bins() - 1)));
}

/// In frames.
constexpr int64_t prefetch_lead = 4;

/// Reads a beam's bins from frames.
class beam_reader
{
public:
    beam_reader(const spectrogram& past, const beam& weights)
        : d_past(past), d_weights(weights), d_rows(weights.size())
    {
    }

    void operator()(int64_t frame, const span& bins, sample* output)
    {
        for (int channel = 0; channel < d_past.channels(); ++channel)
            prefetch(d_past, frame + prefetch_lead, channel, bins);
        for_each_part(bins, d_past.bins(), [&](int64_t done, int64_t index, int64_t count) {
            for (size_t channel = 0; channel < d_rows.size(); ++channel)
                d_rows[channel] = d_past.frame(frame, static_cast<int>(channel)) + index;
            sample* part = output + done;
            kernels::combine(d_weights.data(), d_rows.data(), d_rows.size(), &part, 1, count);
        });
    }

private:
    const spectrogram& d_past;
    const beam& d_weights;
    std::vector<const sample*> d_rows;
};

/// The filter's bins from its first gain that is not 0 to its last.
span open_bins(const passband& filter)
{
    span open{ 0, filter.gains.size() };
    while (open.length() > 0 && filter.gains[open.begin] == 0)
        ++open.begin;
    while (open.length() > 0 && filter.gains[open.end - 1] == 0)
        --open.end;
    return open;
}

/// `read(frame, bins, output)` gives a frame's bins.
template <class Read>
void overlap_add(const spectrogram& past, const passband& filter, const span& when, Read read,
                 sample* output)
{
    const int64_t size = filter.bins.length(), hop = size / 2;
    const span values = filter.values_for(when), open = open_bins(filter);
    const fourier_transform inverse(static_cast<int>(size), fourier_transform::backward);
    samples bins(open.length()), filtered(size), piece(size);
    series gains(2 * open.length()); // each twice, for I and Q
    for (size_t i = 0; i < gains.size(); ++i)
        gains[i] = filter.gains[open.begin + i / 2] * past.inverse_scale();

    std::fill_n(output, values.length(), sample());
    const span frames =
        span{ values.begin / hop, (values.end - 1) / hop + 2 }.within(past.frames());
    for (int64_t frame = frames.begin; frame < frames.end; ++frame) {
        read(frame, open.shifted(filter.bins.begin), bins.data());
        for_each_part(open.shifted(hop), size, [&](int64_t done, int64_t index, int64_t count) {
            Eigen::Map<Eigen::ArrayXf>(reinterpret_cast<float*>(&filtered[index]), 2 * count) =
                Eigen::Map<Eigen::ArrayXf>(reinterpret_cast<float*>(&bins[done]), 2 * count) *
                Eigen::Map<Eigen::ArrayXf>(&gains[2 * done], 2 * count);
        });
        inverse(filtered.data(), piece.data());

        const span covered{ (frame - 1) * hop, (frame + 1) * hop }, part = covered.within(values);
        Eigen::Map<Eigen::ArrayXcf> sum(output + part.begin - values.begin, part.length());
        const Eigen::Map<Eigen::ArrayXcf> term(&piece[part.begin - covered.begin], part.length());
        // Each frame starts half a frame later: half a turn for each bin of the tuning.
        if (filter.centre() & (frame - 1) & 1)
            sum -= term;
        else
            sum += term;
    }
}

} // namespace

passband::passband(const spectrogram& past, const span& flat, int slope, double least_size)
{
    if (flat.length() + 2 * slope > past.bins()) {
        bins = { 0, past.bins() };
        gains = row_array::Ones(past.bins());
        return;
    }
    const double needed = std::max<double>(flat.length() + 2 * slope, least_size);
    const int64_t size =
        std::clamp<int64_t>(power_of_two_from(needed), shortest_inverse, past.bins());
    bins = span{ 0, size }.shifted(flat.begin + flat.length() / 2 - size / 2);
    decimation = past.bins() / size;
    gains.setZero(size);
    const span all{ 0, size }, top = flat.shifted(-bins.begin);
    gains.segment(top.within(all).begin, top.within(all).length()) = 1;
    for (int beyond = 1; beyond < slope; ++beyond)
        for (const int64_t bin : { top.begin - beyond, top.end - 1 + beyond })
            if (all.holds({ bin, bin + 1 }))
                gains[bin] = 0.5 + 0.5 * std::cos(M_PI * beyond / slope);
}

samples tune(const spectrogram& past, const passband& filter, const beam& weights, const span& when)
{
    samples result(filter.values_for(when).length());
    overlap_add(past, filter, when, beam_reader(past, weights), result.data());
    return result;
}

matrix<sample> tune(const spectrogram& past, const passband& filter, const span& when)
{
    const bool is_unchanged = filter.bins.begin == 0 && filter.decimation == 1 &&
                              filter.gains[0] == 1 && past.kept_samples().holds(when);
    matrix<sample> result(past.channels(), filter.values_for(when).length());
    for (int channel = 0; channel < past.channels(); ++channel) {
        const auto read = [&](int64_t frame, const span& bins, sample* output) {
            prefetch(past, frame + prefetch_lead, channel, bins);
            for_each_part(bins, past.bins(), [&](int64_t done, int64_t index, int64_t count) {
                std::copy_n(past.frame(frame, channel) + index, count, output + done);
            });
        };
        if (is_unchanged)
            past.read(channel, when, result.row(channel).data());
        else
            overlap_add(past, filter, when, read, result.row(channel).data());
    }
    return result;
}

plane_array beam_powers(const spectrogram& past, const beam& weights, const span& frames,
                        const span& bins)
{
    plane_array result(frames.length(), bins.length());
    samples values(bins.length());
    beam_reader read(past, weights);
    for (int64_t row = 0; row < result.rows(); ++row) {
        read(frames.begin + row, bins, values.data());
        volk_32fc_magnitude_squared_32f(result.row(row).data(), values.data(), values.size());
    }
    return result;
}

row_array values_in(const row_array& circle, const span& bins)
{
    row_array result(bins.length());
    for_each_part(bins, circle.size(), [&](int64_t done, int64_t index, int64_t count) {
        result.segment(done, count) = circle.segment(index, count);
    });
    return result;
}

float sum_in(const row_array& circle, const span& bins)
{
    float total = 0;
    for_each_part(bins, circle.size(), [&](int64_t, int64_t index, int64_t count) {
        total += circle.segment(index, count).sum();
    });
    return total;
}

} // namespace gr::sparsefusion::events
