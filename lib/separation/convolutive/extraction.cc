#include "separation/convolutive/extraction.h"

#include "separation/convolutive/eye.h"
#include "separation/convolutive/pauses.h"
#include "separation/convolutive/rectilinear.h"
#include "separation/convolutive/smooth_phase.h"

namespace gr::sparsefusion::convolutive {
namespace {

/// An output that known sources explain more of than this is one of them again.
constexpr double most_explained = 0.5;
/// Twice the taps must lower the held-out contrast by this share of its scale.
constexpr double worthwhile_gain = 0.03;
/// A restart must lower it by this share, which is more than its further taps gain by overfitting.
constexpr double restart_gain = 0.15;

/// A search starts with short filters, which have few false minima, and lengthens the best.
constexpr Index first_reach = 2, last_search_reach = 16;
/// A start that comes this near a constant envelope makes the other starts needless: a third of the
/// way to Gaussian noise, where one of PSK's paths alone has brought it.
constexpr double clear_contrast = 0.12;
/// Steps of descent that show whether a start leads anywhere, and that reach the minimum.
constexpr int trial_steps = 12, full_steps = 40;
/// Steps of inverse iteration that settle a pattern of pauses, and patterns tried per search.
constexpr int pause_steps = 3, most_pause_trials = 4;
/// A source of bursts makes at least this share of the combination of channels that hears it best.
/// A steady source's far skirts, which only its extremes reach, come in bursts too, but make less.
constexpr double least_heard = 0.02;
/// A filter reaches all of a real signal with its mirror image, and about half of any other.
constexpr double least_reached = 0.8;
/// Sharpening the edges of keying colours it by this much at most. Turning MSK into BPSK takes
/// more.
constexpr double eye_colouring = 0.08;
/// A filter that opens an eye with more colouring has picked one tone out of a message.
constexpr double most_colouring = 0.25;

/// The share of an output that may be other signals. An error e adds 2e to a constant envelope's
/// kurtosis. A source's own envelope may hide that.
double error_of(double kurtosis)
{
    constexpr double least_error = 1e-4; // −40 dB, above the stack's floor of noise
    return std::clamp((kurtosis - 1) / 2, least_error, typical_error);
}

} // namespace

source_extraction::source_extraction(delay_stack& stack, const spatial_spectrum& spectrum,
                                     Index block, Index image_reach, Index usual_reach)
    : d_stack(stack), d_spectrum(spectrum), d_image_reach(image_reach),
      d_usual_reach(std::min(usual_reach, stack.reach())), d_tests(stack, block),
      d_tried_pauses(column<double>::Zero(d_tests.whole().blocks()))
{
}

void source_extraction::improve(trait by, const envelope_contrast& contrast, equalizer& candidate)
{
    if (by == trait::pauses)
        quieten_pauses(d_stack, contrast, d_tests.pause_weights(candidate.output), candidate);
    else // Free of the others, whose errors it would inherit, it settles near the Wiener filter.
        descend(d_stack,
                d_tests.is_uneven(candidate.output) ? contrast.weighted_for(candidate.output)
                                                    : contrast,
                {}, full_steps, candidate);
}

void source_extraction::grow(trait by, equalizer& candidate)
{
    equalizer longer = candidate;
    double best = d_tests.held_out_cost(candidate.output);
    // An echo may lie beyond a doubling that gains nothing, so every length is tried.
    for (Index reach = d_stack.reach_for(candidate.coordinates.size()); reach < d_usual_reach;) {
        reach = std::min(std::max(2 * reach, first_reach), d_usual_reach);
        longer.lengthen(d_stack.size_for(reach));
        improve(by, d_tests.fitted(), longer);
        const double contrast = d_tests.held_out_cost(longer.output);
        if (contrast < best - worthwhile_gain * scale_of_contrast(best)) {
            best = contrast;
            candidate = longer;
        }
    }
}

bool source_extraction::is_new(const equalizer& candidate) const
{
    return novelty_of(d_stack, d_images, candidate) > 1 - most_explained;
}

spatial_spectrum::source_spectra source_extraction::spectra_of(const equalizer& candidate) const
{
    return d_spectrum.spectra_of(candidate.filter(d_stack),
                                 error_of(d_tests.kurtosis(candidate.output)));
}

bool source_extraction::has_less_colouring(const equalizer& one, const equalizer& other,
                                           double allowance) const
{
    auto first = spectra_of(one), second = spectra_of(other);
    first.heard = second.heard = first.heard.cwiseMax(second.heard).eval();
    return first.colouring() < second.colouring() + allowance;
}

// True MSK has mirror images too. So the choice is the output whose spectrum is most like the one
// that the channels hear.
equalizer source_extraction::with_both_sidebands(const equalizer& found)
{
    // The contrast may have erased a sideband, which one tap cannot do.
    const square_lines seen(found.output, equalizer::towards(d_stack, found.output, 0).output);
    equalizer best = found;
    for (const double line : seen.lines) {
        const column<sample> mirrored =
            with_mirror_image(found.output, carrier_of(found.output, seen.squares, line));
        const equalizer other = equalizer::towards(d_stack, mirrored, reach_for(found));
        if (std::norm(other.output.normalized().dot(mirrored.normalized())) > least_reached &&
            has_less_colouring(other, best, 0))
            best = other;
    }
    return best;
}

equalizer source_extraction::loudest_beam(const equalizer& found) const
{
    const column<double> powers = d_stack.white().powers();
    const column<sample> weights =
        (powers / powers[0]).cast<float>().cwiseProduct(found.coordinates.head(d_stack.channels()));
    return { d_stack, weights };
}

// The contrast flattens on-off keying by notches and turns that no filter undoes, so this starts
// afresh. Decisions between two levels are noisy where there are more, so a small gain is not
// taken.
std::optional<equalizer> source_extraction::with_wider_eye(const equalizer& found,
                                                           const column<sample>& start)
{
    std::optional<equalizer> best;
    for (const double line : square_lines(start, start).lines) {
        const auto closure = [&](const equalizer& one) {
            return 1 - eye_opening(one.output, line);
        };
        if (auto opened = open_eye(d_stack, line, start, reach_for(found));
            opened && closure(*opened) < (1 - restart_gain) * closure(found) &&
            has_less_colouring(*opened, best.value_or(found), best ? 0 : eye_colouring))
            best = std::move(opened);
    }
    return best;
}

// Each step has coloured the source a little. So start again from the channels' combination that
// hears it best, now that its pauses are known.
bool source_extraction::restore_spectrum(equalizer& candidate)
{
    equalizer heard = loudest_beam(candidate);
    heard.lengthen(candidate.coordinates.size());
    const column<sample> start = heard.coordinates;
    const column<double> pauses = d_tests.pause_weights(candidate.output);
    const auto leak_of = [&](const equalizer& one) {
        return d_tests.whole().moments_of(one.output).second.dot(pauses);
    };
    constexpr double slack = 1.5; // within 2 dB of what the coloured filter lets through
    const double allowed = slack * leak_of(candidate);
    for (int step = 0; step < 2 * pause_steps && leak_of(heard) > allowed; ++step)
        quieten_pauses(d_stack, d_tests.whole(), pauses, heard);
    candidate = heard;
    return std::norm(start.dot(heard.coordinates)) > least_heard;
}

bool source_extraction::admit(equalizer candidate, bool may_grow, double least_power,
                              bool may_be_keyed)
{
    if (!is_new(candidate))
        return false;
    if (d_tests.trait_of(candidate.output) == trait::pauses) {
        if (may_grow)
            grow(trait::pauses, candidate);
        improve(trait::pauses, d_tests.whole(), candidate);
        if (!restore_spectrum(candidate))
            return false;
        // Echoes may hide a steady envelope within the bursts.
        equalizer flattened = candidate;
        if (may_grow)
            improve(trait::envelope, d_tests.fitted(), flattened);
        if (d_tests.has_steady_envelope(flattened.output))
            candidate = flattened;
    }
    const trait shown = d_tests.trait_of(candidate.output);
    std::optional<double> misfit;
    if (shown == trait::envelope) {
        if (may_grow)
            grow(shown, candidate);
        improve(shown, d_tests.whole(), candidate);
        if (d_tests.falls_silent(candidate.output)) {
            improve(trait::pauses, d_tests.whole(), candidate);
        } else {
            misfit = d_tests.whole()(candidate.output);
            if (d_tests.kurtosis(candidate.output) < constant_envelope_kurtosis)
                misfit = std::sqrt(
                    *misfit * smooth_phase(d_stack, d_spectrum, reach_for(candidate), candidate)
                                  .value_or(*misfit));
        }
    }
    if (shown == trait::none || !is_new(candidate))
        return false;
    const equalizer whole = with_both_sidebands(candidate);
    return (may_be_keyed &&
            add_keyed(with_wider_eye(whole, loudest_beam(whole).output), least_power)) ||
           add(candidate, whole, misfit, least_power);
}

bool source_extraction::add_keyed(const std::optional<equalizer>& opened, double least_power)
{
    if (!opened || !is_new(*opened) || !add(*opened, *opened, std::nullopt, least_power))
        return false;
    d_sources.back().is_keyed = true;
    return true;
}

bool source_extraction::add(const equalizer& found, const equalizer& whole,
                            std::optional<double> misfit, double least_power)
{
    auto spectra = spectra_of(whole);
    if (!(spectra.power() > least_power) || d_spectrum.is_slice(whole.filter(d_stack)))
        return false;
    const double kurtosis = d_tests.kurtosis(whole.output);
    d_images.emplace_back(d_stack, whole.output, d_image_reach, error_of(kurtosis));
    d_sources.push_back({ found.filter(d_stack), whole.filter(d_stack), kurtosis, misfit,
                          error_of(kurtosis), std::move(spectra) });
    return true;
}

bool source_extraction::follow(const multichannel_filter& start, bool may_grow)
{
    equalizer candidate(d_stack, with_reach(start, std::min(reach_of(start), d_stack.reach())));
    if (d_tests.trait_of(candidate.output) == trait::none)
        descend(d_stack, d_tests.fitted(), d_images, trial_steps, candidate);
    return d_tests.trait_of(candidate.output) != trait::none &&
           admit(std::move(candidate), may_grow, 0, reach_of(start) == 0);
}

bool source_extraction::follow_keyed(const multichannel_filter& start)
{
    const equalizer known(d_stack, with_reach(start, std::min(reach_of(start), d_stack.reach())));
    const std::vector<double> lines = square_lines(known.output, known.output).lines;
    return !lines.empty() &&
           add_keyed(open_eye(d_stack, lines.front(), known.output, reach_for(known)), 0);
}

bool source_extraction::search_keyed(const filter_bank& starts, double least_power)
{
    for (const multichannel_filter& start : starts) {
        const column<sample> heard = equalizer(d_stack, start).output;
        for (const double line : square_lines(heard, heard).lines)
            if (const auto opened = open_eye(d_stack, line, heard, d_usual_reach);
                opened && spectra_of(*opened).colouring() < most_colouring &&
                add_keyed(opened, least_power))
                return true;
    }
    return false;
}

bool source_extraction::replace(size_t k, equalizer candidate)
{
    const double old = d_sources[k].misfit.value_or(-HUGE_VAL);
    const double wanted = old - restart_gain * scale_of_contrast(old);
    const double reached = descend(d_stack, d_tests.whole(), {}, full_steps, candidate);
    if (!(reached < wanted || d_tests.kurtosis(candidate.output) < constant_envelope_kurtosis))
        return false;
    // It is admitted beside the others, and then moved to its place.
    const auto kept = std::pair(d_sources, d_images);
    d_sources.erase(d_sources.begin() + k);
    d_images.erase(d_images.begin() + k);
    if (!admit(std::move(candidate), false, 0, false) ||
        !(d_sources.back().misfit.value_or(old) < wanted)) {
        std::tie(d_sources, d_images) = kept;
        return false;
    }
    std::rotate(d_sources.begin() + k, d_sources.end() - 1, d_sources.end());
    std::rotate(d_images.begin() + k, d_images.end() - 1, d_images.end());
    return true;
}

bool source_extraction::restart(size_t k, const column<sample>& start)
{
    return replace(k, equalizer::towards(d_stack, start, d_usual_reach));
}

std::vector<size_t> source_extraction::restart_keyed(size_t k, const column<sample>& start)
{
    const auto opened = with_wider_eye({ d_stack, d_sources[k].whole }, start);
    if (!opened || !add(*opened, *opened, std::nullopt, 0))
        return {};
    d_sources.back().is_keyed = true;
    std::vector<size_t> places{ k };
    for (size_t j = d_sources.size() - 1; j-- > 0;) {
        if (j != k && novelty_of(d_stack, { d_images.back() }, { d_stack, d_sources[j].whole }) >
                          1 - most_explained) {
            places.insert(places.begin(), j);
            continue;
        }
        d_sources.erase(d_sources.begin() + j);
        d_images.erase(d_images.begin() + j);
    }
    return places;
}

bool source_extraction::lengthen(size_t k)
{
    return d_stack.reach() > d_usual_reach &&
           replace(k, { d_stack, with_reach(d_sources[k].equalizer, d_stack.reach()) });
}

bool source_extraction::search_bursts(double depth, double least_power)
{
    int trials = 0;
    for (const auto& [index, filter, share] :
         quiet_blocks(d_stack, d_tests.whole().block_length())) {
        if (share > depth || trials == most_pause_trials)
            break;
        if (d_tried_pauses[index] > 0 || d_tests.is_silent(index))
            continue;
        equalizer trial(d_stack, filter);
        if (!is_new(trial))
            continue;
        ++trials;
        trial.lengthen(d_stack.size_for(std::min(2 * first_reach, d_stack.reach())));
        for (int step = 0; step < pause_steps; ++step)
            improve(trait::pauses, d_tests.fitted(), trial);
        d_tried_pauses += d_tests.pause_weights(trial.output);
        if (d_tests.falls_silent(trial.output) && d_tests.has_pauses(trial.output) &&
            restore_spectrum(trial) && admit(trial, true, least_power))
            return true;
    }
    return false;
}

bool source_extraction::search_steady(const filter_bank& starts, double least_power)
{
    const Index last_reach = std::min(last_search_reach, d_stack.reach());
    std::vector<equalizer> trials;
    for (const multichannel_filter& start : starts)
        trials.emplace_back(d_stack, start);
    for (Index reach = 0; reach < last_reach;) {
        reach = std::min(std::max(3 * reach, first_reach), last_reach);
        equalizer* clearest = nullptr;
        double lowest = INFINITY;
        for (equalizer& trial : trials) {
            trial.lengthen(d_stack.size_for(reach));
            descend(d_stack, d_tests.fitted(), d_images, trial_steps, trial);
            const double cost =
                d_tests.held_out()(trial.output) - std::log(novelty_of(d_stack, d_images, trial));
            if (cost < lowest && d_tests.has_steady_envelope(trial.output)) {
                lowest = cost;
                clearest = &trial;
            }
            if (lowest < clear_contrast)
                break;
        }
        if (clearest) {
            descend(d_stack, d_tests.fitted(), d_images, full_steps, *clearest);
            if (admit(*clearest, true, least_power))
                return true;
        }
    }
    return false;
}

} // namespace gr::sparsefusion::convolutive
