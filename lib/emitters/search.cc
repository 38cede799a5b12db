#include "emitters/search.h"

#include "emitters/pedestal.h"

namespace gr::sparsefusion::events {
namespace {

/// A power ratio. A block's mean power understates a short packet's, so nulls are made deeper.
constexpr double null_depth = 100;

/// Crosstalk is allowed at this many times its expected power.
constexpr double leakage_allowance = 3;

/// A power ratio (25 dB). A beam that raises the noise by more lies between columns that are under
/// 2° apart, and hears only their errors.
constexpr float highest_noise_gain = 300;

/// Each member's weights, which null the others. One for which no such beam fits is taken out,
/// the weakest first, and is then heard with those beside it.
std::vector<spatial_vector> weights_for(const std::vector<response>& emitters,
                                        scene::segment& whole)
{
    std::vector<spatial_vector> weights;
    std::optional<size_t> unfit;
    for (size_t k = 0; k < whole.members.size(); ++k) {
        const response& own = emitters[whole.members[k]];
        interference others(own.direction.size());
        for (size_t j = 0; j < whole.members.size(); ++j)
            if (j != k) // a null that is widened by the column's error would cost too much noise
                others.add({ emitters[whole.members[j]].direction, 0 * own.error },
                           null_depth * whole.powers[j]);
        weights.push_back(others.beam_for(own, 0).weights);
        if (weights[k].squaredNorm() > highest_noise_gain &&
            (!unfit || whole.powers[k] < whole.powers[*unfit]))
            unfit = k;
    }
    if (!unfit)
        return weights;
    whole.members.erase(whole.members.begin() + *unfit);
    whole.powers.erase(whole.powers.begin() + *unfit);
    return weights_for(emitters, whole);
}

/// A beam for each emitter, where one matrix serves for the whole block.
std::vector<beam_view> views_of(const block& now, const span& bins, const scene& resolved)
{
    scene::segment whole = resolved.segments.front();
    const std::vector<spatial_vector> all_weights = weights_for(resolved.emitters, whole);
    const auto emitter = [&](size_t k) -> const response& {
        return resolved.emitters[whole.members[k]];
    };
    std::vector<beam_view> views;
    for (size_t k = 0; k < whole.members.size(); ++k) {
        const spatial_vector& weights = all_weights[k];
        fragment base;
        base.heard = emitter(k);
        base.is_crowded = whole.is_crowded;
        base.weights = now.beam_of(weights);
        views.push_back({ { bins, beam_powers(now.past, base.weights, now.frames, bins) },
                          values_in(now.floor, bins) * static_cast<float>(weights.squaredNorm()),
                          row_array::Zero(bins.length()),
                          std::move(base) });
    }
    for (size_t k = 0; k < views.size(); ++k)
        for (size_t j = 0; j < views.size(); ++j)
            if (j != k) {
                const double crosstalk = std::norm(all_weights[k].dot(emitter(j).direction)) +
                                         quadratic_form(emitter(j).error, all_weights[k]);
                views[k].leakage += static_cast<float>(leakage_allowance * crosstalk) *
                                    (views[j].plane.mean - views[j].floor).max(0);
            }
    return views;
}

/// Drops the fragments that the rise of the whole band in their frames accounts for. The floor
/// follows a change of gain only a block later, and a small one only slowly.
void drop_gain_changes(const block& now, const power_plane& total, std::vector<novelty>& found)
{
    constexpr Eigen::Index parts = 16;  // of the band
    constexpr int64_t least_frames = 4; // shorter ones are tested on their own samples
    constexpr double occupied = 0.2;  // the share of the parts at either end that signals may move
    constexpr float unevenness = 1.5; // a power ratio, between the other parts' rises
    plane_array rises;
    const auto is_gain_change = [&](const novelty& next) {
        const span rows = now.rows_for(next.found.when);
        if (rows.length() < least_frames)
            return false;
        if (rises.size() == 0) {
            rises.resize(total.cells.rows(), parts);
            const row_array floor = pooled(now.floor, now.bins() / parts);
            for (Eigen::Index row = 0; row < rises.rows(); ++row)
                rises.row(row) = pooled(total.cells.row(row), now.bins() / parts) / floor;
        }
        const row_array mean = mean_of_rows(rises, rows.begin, rows.length());
        const series ratios(mean.begin(), mean.end());
        const float common = quantile(ratios, 0.5);
        const span band = next.found.place.core.within(next.found.shape.bins);
        float own = 0;
        for_each_part(band, now.bins(), [&](int64_t, int64_t bin, int64_t count) {
            own += total.cells.block(rows.begin, bin, rows.length(), count).sum();
        });
        own /= static_cast<float>(rows.length()) * values_in(now.floor, band).sum();
        const bool is_even =
            quantile(ratios, 1 - occupied) < unevenness * quantile(ratios, occupied);
        const bool has_risen = common > std::cbrt(own); // by a third of the fragment's rise, in dB
        return is_even && has_risen && own < unevenness * common;
    };
    found.erase(std::remove_if(found.begin(), found.end(), is_gain_change), found.end());
}

findings search_lobe(const block& now, const power_plane& total, const span& lobe, resolver columns,
                     tracker& tracks)
{
    const row_array ratios = values_in(total.mean, lobe) / values_in(now.floor, lobe);
    const scene resolved = columns.resolve(now, lobe, ratios - 1, tracks.known_in(now, lobe));
    findings result;
    if (!resolved.is_whole()) {
        for (fragment& found : fragments_in(now, resolved))
            result.novelties.push_back({ std::move(found), {} });
        return result;
    }
    shedding none;
    for (beam_view& view : views_of(now, lobe, resolved)) {
        if (auto pedestal = take_pedestal(now, view))
            result.novelties.push_back({ std::move(*pedestal), {} });
        result.append(listen(now, view, tracks.open(), none));
    }
    return result;
}

findings search_array(const block& now, const power_plane& total, const resolver& columns,
                      tracker& tracks, shedding& shed)
{
    std::vector<span> lobes;
    for (const span& lobe : find_lobes(total, now.floor, now.past.channels(), true, now.threads))
        if (!shed.passes_over(
                (values_in(total.mean, lobe) / values_in(now.floor, lobe)).maxCoeff()))
            lobes.push_back(lobe);
    findings result;
    for (findings& each : now.threads.map(lobes.size(), [&](size_t i) {
             return search_lobe(now, total, lobes[i], columns.another(), tracks);
         }))
        result.append(std::move(each));
    return result;
}

} // namespace

std::vector<novelty> search(const block& now, power_plane total, resolver& columns, tracker& tracks,
                            shedding& shed)
{
    const beam_view whole{ std::move(total), now.floor, 0 * now.floor, {} };
    findings found = now.past.channels() == 1
                         ? listen(now, whole, tracks.open(), shed)
                         : search_array(now, whole.plane, columns, tracks, shed);
    for (auto& [owner, next] : found.sequels)
        owner->add(std::move(next), now.bins());
    drop_gain_changes(now, whole.plane, found.novelties);
    return std::move(found.novelties);
}

} // namespace gr::sparsefusion::events
