#include "emitters/regions.h"

#include "detection/bursts.h"
#include "emitters/cutout.h"
#include "emitters/dispersion.h"
#include "linalg/decompositions.h"
#include "separation/stream/stream_separator.h"
#include "support/row_pointers.h"

#include <gnuradio/sparsefusion/convolutive.h>

namespace gr::sparsefusion::events {
namespace {

/// Values on which two signals are compared.
constexpr int64_t compared_values = 8192;

/// Values by which an interval is separated past its end, so that the next knows its sources.
constexpr int64_t handed_over = 2048;

/// The separator's shortest window, with many channels.
constexpr Eigen::Index shortest_window = 512;

/// sin² of the angle within which a source's column is that of an emitter with a track of its own.
constexpr double same_emitter = 0.05;

/// An output of the rows at a channel's level, with its weights' squared length, as a beam's.
separated_signal as_signal(const block& then, const scene& tuned, const matrix_view<sample>& output,
                           double squared_weights)
{
    const auto channels = static_cast<double>(tuned.rows.rows());
    return { *tuned.filter, tuned.filter->values_for(then.heard).begin,
             output * std::sqrt(then.noise_in(*tuned.filter) * channels),
             squared_weights * channels };
}

/// Echoes hold still, so one fit serves, and keeps a source's delay. Nothing if they are too faint.
std::vector<separated_signal> through_filters(const block& then, const scene& tuned)
{
    std::vector<separated_signal> result;
    if (const auto fit = separate_convolutive<sample>(tuned.rows)) {
        const matrix<sample> sources = fit->sources_of(tuned.rows);
        for (Eigen::Index k = 0; k < sources.rows(); ++k)
            result.push_back(
                as_signal(then, tuned, sources.row(k), fit->unmixing_matrix.row(k).squaredNorm()));
    }
    return result;
}

/// The streaming separator's ports, without those that stayed idle.
std::vector<separated_signal> through_separator(const block& then, const scene& tuned)
{
    const Eigen::Index channels = tuned.rows.rows(), length = tuned.rows.cols();
    stream_settings settings;
    settings.channels = channels;
    settings.align = false;
    settings.window = std::max(length / (length / settings.window + 1) + 1, shortest_window);
    stream_separator<sample> separator(settings);

    matrix<sample> ports(channels, length);
    Eigen::ArrayXd gains = Eigen::ArrayXd::Zero(channels), windows = gains; // of the noise
    for (Eigen::Index written = 0, read = 0; read < length;) {
        if (written < length &&
            (written += separator.write(kernels::rows_of(tuned.rows.rightCols(length - written)),
                                        length - written)) == length)
            separator.cut();
        if (separator.solve())
            for (const int port : separator.estimate().live_ports) {
                gains[port] += separator.estimate().unmixing.row(port).squaredNorm();
                ++windows[port];
            }
        read += separator.read(kernels::rows_of(ports.rightCols(length - read)), length - read);
    }

    std::vector<separated_signal> result;
    for (Eigen::Index port = 0; port < channels; ++port)
        if (windows[port] > 0)
            result.push_back(as_signal(then, tuned, ports.row(port), gains[port] / windows[port]));
    return result;
}

/// The direction from which most of a signal comes. What varies about it counts as its error.
///
/// In each tile the channels are regressed on it and on the `stronger` ones together, since a
/// chance correlation with those would outweigh it.
response mean_response(const scene& tuned, const separated_signal& signal,
                       const std::vector<track>& stronger, const span& when)
{
    constexpr double ridge = 1e-6; // of their power, as a port may be idle throughout a tile
    std::vector<const separated_signal*> signals{ &signal };
    for (const track& other : stronger)
        if (std::find(signals.begin(), signals.end(), other.separated.get()) == signals.end())
            signals.push_back(other.separated.get());
    const Eigen::Index size = tuned.rows.rows();
    const int64_t tile = std::lround(least_for_dispersion * signal.filter.oversampling());
    spatial_matrix spread = spatial_matrix::Identity(size, size) * 1e-30;
    for (span rest = signal.values_for(when); rest.length() > 0; rest.begin += tile) {
        const int64_t count = std::min(tile, rest.length());
        matrix<sample> regressors(signals.size(), count);
        for (size_t k = 0; k < signals.size(); ++k)
            regressors.row(k) = signals[k]->values.middleCols(rest.begin, count);
        spatial_matrix powers = covariance<sample>(regressors);
        powers.diagonal().array() += ridge * powers.trace().real() + 1e-30;
        const spatial_matrix unmixing = inverse(powers);
        const spatial_matrix cross =
            cross_covariance<sample>(tuned.rows.middleCols(rest.begin, count), regressors);
        add_outer(spread, cross.lazyProduct(unmixing.col(0)) / unmixing(0, 0),
                  static_cast<double>(count));
    }
    const auto axes = hermitian_eigen(spread);
    const double varying = 1 - axes.values[0] / axes.values.sum();
    return { axes.vectors.col(0), spatial_matrix::Identity(size, size) * (varying / size) };
}

/// A port's transmissions. What is much weaker than its loudest is another's crosstalk.
void add_tracks(const block& then, separated_signal port, std::vector<track>& result)
{
    const auto signal = std::make_shared<const separated_signal>(std::move(port));
    const passband& filter = signal->filter;
    const sample* values = signal->values.data();
    const Eigen::Index length = signal->values.cols();
    const std::vector<fragment> found = fragments_in(
        then, { values, values + length }, signal->first, filter,
        row_array::Constant(length, signal->noise_gain * then.noise_in(filter)),
        filter.gains.square() * values_in(then.floor, filter.bins) * signal->noise_gain, {});

    const size_t first = result.size();
    for (const fragment& next : found) {
        if (next.level * level_tolerance < loudest_of(found).level)
            continue;
        if (result.size() == first ||
            result.back().when.gap_to(next.when) > then.pause(next.place.width))
            result.emplace_back().separated = signal;
        result.back().add(next, then.bins());
    }
}

/// Whether one signal is a copy of another, in the samples `when`.
bool is_copy_in(const separated_signal& copy, const separated_signal& original, span when)
{
    const int64_t step = std::max(copy.filter.decimation, original.filter.decimation);
    when = when.within(copy.when()).within(original.when());
    when.begin = (when.begin + step - 1) / step * step;
    when.end = std::min(when.end, when.begin + compared_values * step);
    return when.length() > 0 &&
           is_copy(copy.through(copy.filter, when), original.through(copy.filter, when),
                   copy.filter.oversampling());
}

std::vector<track> sources_in(const block& now, const track& region, const tracker& others)
{
    const int64_t hop = now.past.hop();
    const passband filter = signal_filter(now, region, others);
    block then = now;
    then.heard =
        span{ region.when.begin - hop,
              region.when.end + (region.continues ? handed_over * filter.decimation : hop) }
            .within({ 0, now.heard.end });
    then.fresh = region.when;
    scene tuned;
    tuned.load_rows(then, filter);

    std::vector<separated_signal> ports;
    if (region.channel == channel_kind::echoing)
        ports = through_filters(then, tuned);
    if (ports.empty())
        ports = through_separator(then, tuned);
    std::vector<track> found;
    for (separated_signal& port : ports)
        add_tracks(then, std::move(port), found);
    std::stable_sort(found.begin(), found.end(),
                     [](const track& a, const track& b) { return a.energy > b.energy; });

    const std::vector<const track*> company = others.during(now, region.when);
    std::vector<track> result;
    for (track& next : found) {
        const auto is_its_original = [&](const track& stronger) {
            return stronger.separated != next.separated &&
                   2 * stronger.when.within(next.when).length() > next.when.length() &&
                   (next.when.length() * next.place.width < least_for_dispersion * now.bins() ||
                    is_copy_in(*next.separated, *stronger.separated, next.when));
        };
        const span band = region.place.occupied;
        if (std::any_of(result.begin(), result.end(), is_its_original) ||
            2 * next.place.core.beside(band, now.bins()).within(band).length() <
                next.place.core.length())
            continue;
        const double energy = next.energy;
        for (const track* other : company) // what has a track of its own is not reported twice
            if (!other->is_region() && other->fate != track::withheld &&
                other->when.gap_to(next.when) < 0 &&
                other->place.core.beside(band, now.bins()).gap_to(band) < 0 &&
                are_alike_levels(other->level, next.level) &&
                misalignment(mean_response(tuned, *next.separated, result, other->when).direction,
                             other->loudest().heard.direction) < same_emitter)
                next.remove(other->when, now.bins());
        if (next.energy < energy / level_tolerance)
            continue;
        next.heard = mean_response(tuned, *next.separated, result, next.when);
        if (result.empty() && next.when.begin <= region.when.begin)
            next.source = region.source; // its last interval was one still emitter's
        for (const auto& [earlier, number] : region.handed_over)
            if (is_copy_in(*next.separated, *earlier, next.when))
                next.source = number;
        next.id = region.id;
        next.continues = next.source || (region.continues && next.when.end > region.when.end);
        next.when = next.when.within(region.when);
        result.push_back(std::move(next));
    }
    return result;
}

} // namespace

std::vector<track*> with_regions_parted(const block& now, const std::vector<track*>& complete,
                                        const tracker& others, std::deque<track>& sources)
{
    if (std::none_of(complete.begin(), complete.end(), std::mem_fn(&track::is_region)))
        return complete;
    auto found = now.threads.map(complete.size(), [&](size_t i) {
        return complete[i]->is_region() ? sources_in(now, *complete[i], others)
                                        : std::vector<track>();
    });
    std::vector<track*> result;
    for (size_t i = 0; i < complete.size(); ++i) {
        if (found[i].empty())
            result.push_back(complete[i]);
        for (track& next : found[i])
            result.push_back(&sources.emplace_back(std::move(next)));
    }
    return result;
}

} // namespace gr::sparsefusion::events
