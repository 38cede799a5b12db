#include "separation/convolutive/filter_tracker.h"

#include <utility>

namespace gr::sparsefusion::convolutive {
namespace {

/// The error of so many fits' mean is 9 dB below one's, and a slow drift is still followed.
constexpr int most_fits_averaged = 8;

bool is_alike(const source_track& a, const source_track& b)
{
    return a.has_constant_envelope == b.has_constant_envelope && a.delay == b.delay &&
           a.is_keyed == b.is_keyed && (!a.is_gaussian || a.equalizer == b.equalizer);
}

void average_into(radio_source& fresh, const radio_source& earlier, int count)
{
    const float share = 1.0F / count;
    fresh.unmixing = share * fresh.unmixing +
                     (1 - share) * with_reach(earlier.unmixing, reach_of(fresh.unmixing));
    fresh.mixing =
        share * fresh.mixing + (1 - share) * with_reach(earlier.mixing, reach_of(fresh.mixing));
}

} // namespace

void filter_tracker::reserve(Index port, const multichannel_filter& weights)
{
    d_ports[port].source.emplace().track.equalizer = weights;
    d_ports[port].last_heard = d_updates = 1;
}

std::pair<std::vector<source_track>, std::vector<size_t>>
filter_tracker::tracks(bool with_idle) const
{
    std::pair<std::vector<source_track>, std::vector<size_t>> result;
    for (const bool live : { true, false })
        for (size_t p = 0; p < d_ports.size() && (live || with_idle); ++p)
            if (d_ports[p].source && d_ports[p].live == live) {
                result.first.push_back(d_ports[p].source->track);
                result.second.push_back(p);
            }
    return result;
}

// A port that has only just lost its source comes first, since the new one is most likely the
// same, known by another trait. Then the lowest never used, and then the longest silent.
size_t filter_tracker::free_port() const
{
    const auto rank = [&](const port& one) {
        return std::tuple(one.live, !(one.source && one.last_heard + 1 == d_updates),
                          one.last_heard);
    };
    return std::min_element(d_ports.begin(), d_ports.end(),
                            [&](const port& a, const port& b) { return rank(a) < rank(b); }) -
           d_ports.begin();
}

bool filter_tracker::update(const matrix_view<sample>& window, bool steady)
{
    auto [earlier, owners] = tracks(false);
    radio_fit_options options = d_options;
    options.only_refines = !earlier.empty();
    std::optional<radio_fit> fit;
    if (options.only_refines)
        fit = fit_radio_filters(window, earlier, options);
    // A source that has come shows as a remainder, and one that has moved far is lost.
    if (!fit || fit->sources.size() != earlier.size() ||
        !std::all_of(fit->sources.begin(), fit->sources.end(), [&](const auto& source) {
            return source.continues && (steady || !source.track.is_gaussian);
        })) {
        std::tie(earlier, owners) = tracks(true);
        options.only_refines = steady = false;
        fit = fit_radio_filters(window, earlier, options);
    }
    if (!fit)
        return false;

    d_scene = std::move(*fit);
    ++d_updates;
    for (port& one : d_ports)
        one.live = false;
    std::vector<radio_source> sources = std::exchange(d_scene.sources, {});
    std::stable_partition(sources.begin(), sources.end(),
                          [](const auto& source) { return source.continues.has_value(); });
    for (radio_source& source : sources) {
        port& taken = d_ports[source.continues ? owners[*source.continues] : free_port()];
        const bool averages = steady && is_alike(source.track, taken.source->track);
        taken.fits_averaged = averages ? std::min(taken.fits_averaged + 1, most_fits_averaged) : 1;
        if (averages)
            average_into(source, *taken.source, taken.fits_averaged);
        taken.source = std::move(source);
        taken.live = true;
        taken.last_heard = d_updates;
    }
    return true;
}

} // namespace gr::sparsefusion::convolutive
