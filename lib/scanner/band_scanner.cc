#include <gnuradio/sparsefusion/band_scanner.h>

#include "scanner/frames.h"
#include "scanner/listener.h"
#include "support/require.h"
#include "views/namer.h"

#include <utility>

namespace gr::sparsefusion {

struct band_scanner::state {
    scanning::listener listener;
    scanning::frame_reader frames;
    std::optional<views::namer> namer;
    std::vector<scan_event> ended;
    uint64_t next_id = 0;

    state(const scan_settings& settings, std::optional<classifier> model)
        : listener(settings, model ? views::most_samples : 0), frames(settings.channels)
    {
        if (model)
            namer.emplace(std::move(*model));
    }

    /// `rows_from(first, count)` gives the channels' samples for each piece.
    template <class Rows>
    std::vector<scan_event> feed(size_t count, size_t piece, const Rows& rows_from)
    {
        for (size_t done = 0; done < count; done += piece) {
            const size_t step = std::min(piece, count - done);
            listener.feed(rows_from(done, step), step);
            name_heard();
        }
        if (count == 0)
            listener.catch_up();
        return take();
    }

    void name_heard()
    {
        if (namer)
            scanning::name_events(*namer, listener.threads(), listener.heard(), ended);
        for (scanning::heard_event& unnamed : listener.heard())
            ended.emplace_back(std::move(unnamed.event)).verdict.id = next_id++;
        listener.heard().clear();
    }

    classification::teacher& teacher() const
    {
        require(namer.has_value(), "only a scanner with a model learns; it may be an empty one");
        return *namer->teaching();
    }

    std::vector<scan_event> take()
    {
        name_heard();
        return std::exchange(ended, {});
    }
};

band_scanner::band_scanner(const scan_settings& settings, std::optional<classifier> model)
    : d_state(std::make_unique<state>(settings, std::move(model)))
{
}

band_scanner::~band_scanner() = default;

std::vector<scan_event> band_scanner::feed(const std::complex<float>* const* channels, size_t count)
{
    std::vector<const std::complex<float>*> rows(d_state->listener.settings().channels);
    constexpr size_t piece = 1 << 18; // samples, after which the events are named and let go
    return d_state->feed(count, piece, [&](size_t first, size_t) {
        for (size_t channel = 0; channel < rows.size(); ++channel)
            rows[channel] = channels[channel] + first;
        return rows.data();
    });
}

std::vector<scan_event> band_scanner::feed(const void* frames, sample_format format, size_t count)
{
    const size_t frame_bytes = d_state->listener.settings().channels * bytes_per_sample(format);
    return d_state->feed(count, d_state->frames.capacity(), [&](size_t first, size_t step) {
        return d_state->frames.read(static_cast<const char*>(frames) + first * frame_bytes, format,
                                    step);
    });
}

std::vector<scan_event> band_scanner::finish()
{
    d_state->listener.finish();
    return d_state->take();
}

void band_scanner::set_sample_rate(double sample_rate)
{
    d_state->listener.set_sample_rate(sample_rate);
}

void band_scanner::set_frequency(std::optional<double> frequency)
{
    d_state->listener.set_frequency(frequency);
}

void band_scanner::set_array(std::optional<antenna_array> array)
{
    d_state->listener.set_array(std::move(array));
}

void band_scanner::set_time(double seconds) { d_state->listener.set_time(seconds); }

void band_scanner::skip(uint64_t count) { d_state->listener.skip(count); }

void band_scanner::teach(const std::string& label, std::optional<uint64_t> id)
{
    d_state->teacher().teach(label, id);
}

void band_scanner::teach_kind(const std::string& label, uint64_t kind)
{
    d_state->teacher().teach_kind(label, kind);
}

model band_scanner::taught() const { return d_state->teacher().classifier().settled().taught(); }

const std::vector<std::string>& band_scanner::warnings() const
{
    return d_state->listener.warnings();
}

} // namespace gr::sparsefusion
