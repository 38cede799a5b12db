#include "emitters/regions.h"

#include "emitters/cutout.h"
#include "emitters/dispersion.h"
#include "linalg/decompositions.h"
#include "separation/convolutive/echo_test.h"

namespace gr::sparsefusion::events {
namespace {

/// A track is tested on at most so many blocks, over which fading of 1 Hz shows; and so many
/// values.
constexpr int64_t tested_blocks = 8, most_tested = 8192;

/// Independent values, under which the separator fits no filters.
constexpr double least_for_echoes = 2048;

/// The beam of a column with more variance holds other senders too, whose spectra pass for echoes.
constexpr double most_tested_variance = 0.02;

/// In Hz. Echoes of up to 50 µs hardly change a narrower signal's column.
constexpr double least_echoing_width = 25e3;

/// sin² of the angle between two columns: a tenth of the least turn that counts as motion, and the
/// most by which two pieces of a fading signal differ. Strangers mostly differ by more.
constexpr double same_column = 0.002, next_column = 0.6;

/// Power ratios. To the noise, of an axis that a signal fills (10 dB). And of a sender to what lies
/// beside it (6 dB), which the edge of FM's spectrum does not reach.
constexpr double filled_axis = 10, least_prominence = 4;

/// Whether another lies in a track's band or in its skirts, and in its time or just beside that.
bool keep_company(const block& now, const track& heard, const track& other)
{
    const span band = heard.place.occupied.widened(heard.place.core.length() / 2);
    return heard.when.gap_to(other.when) < now.longest_dropout() &&
           other.place.occupied.beside(band, now.bins()).gap_to(band) < 0;
}

/// The time for which a track's band has been in use without a break, as far as open tracks show.
span run_of(const block& now, const track& heard, const std::vector<track>& open)
{
    track run;
    run.when = heard.when;
    run.place = heard.place;
    for (int64_t length = 0; length < run.when.length();) {
        length = run.when.length();
        for (const track& other : open)
            if (keep_company(now, run, other))
                run.when = run.when.joined(other.when);
    }
    return run.when;
}

/// The samples around a track's loudest. A fading signal's goes on beyond its track.
span excerpt_for(const block& now, const track& heard, const span& within, int64_t longest)
{
    return heard.excerpt(
        within, std::min(longest, now.samples_for(heard.place.core.length(), most_tested)));
}

/// The channels in a track's band.
scene tuned_to(block then, const track& heard, const span& when)
{
    then.heard = when;
    scene result;
    result.load_rows(then, heard.place.core.widened(heard.place.core.length() / 4));
    return result;
}

/// Whether its column has changed, beyond its error: since its start, or from that of a track which
/// it follows or leads. That is quick to see, and spares most still tracks the test.
bool may_have_moved(const block& now, const track& heard, const std::vector<track>& open)
{
    constexpr double error_allowance = 3; // times the variance
    const auto is_a_step = [](const response& from, const response& to) {
        const double apart = misalignment(from.direction, to.direction);
        return apart > same_column + error_allowance * (from.variance() + to.variance()) &&
               apart < next_column;
    };
    const auto leads = [&](const track& first, const track& second) {
        return first.when.end < second.when.end && first.when.middle() < second.when.begin &&
               keep_company(now, first, second) &&
               is_a_step(first.heard, second.fragments.front().heard);
    };
    const auto differs = [&](const fragment& each) { return is_a_step(each.heard, heard.heard); };
    return differs(heard.fragments.front()) || differs(heard.loudest()) ||
           std::any_of(open.begin(), open.end(), [&](const track& other) {
               return leads(heard, other) || leads(other, heard);
           });
}

bool fades(const block& now, const track& heard, const tracker& others)
{
    if (!may_have_moved(now, heard, others.open()))
        return false;
    const span when = excerpt_for(now, heard, run_of(now, heard, others.open()),
                                  tested_blocks * now.heard.length());
    if (when.length() < now.heard.length() / 2)
        return false;
    const scene tuned = tuned_to(now, heard, when);
    return shows_motion(tuned.rows, tuned.filter->oversampling());
}

/// Whether a signal is worth the test. A slice of one that echoes is, however narrow or brief.
bool may_echo(const block& now, const track& heard, const std::vector<track>& open)
{
    const double observations = now.observations(heard.place.width, heard.when);
    const auto may_hold_it = [&](const track& other) {
        return other.channel == channel_kind::echoing && keep_company(now, other, heard);
    };
    if (std::any_of(open.begin(), open.end(), may_hold_it))
        return observations > least_for_dispersion;
    // Keyed senders have lines at their clocks' rates, which are coherent with each other's.
    return observations >= least_for_echoes && !heard.loudest().is_keyed() &&
           heard.place.width * now.pause.bin_width >= least_echoing_width &&
           heard.heard.variance() <= most_tested_variance;
}

bool echoes(const block& now, const track& heard, const tracker& others)
{
    if (!may_echo(now, heard, others.open()))
        return false;
    // Twice the least is enough, since echoes do not need time to show, as motion does.
    const int64_t enough = now.samples_for(heard.place.width, 2 * least_for_echoes);
    const span when = excerpt_for(now, heard, heard.when, enough);
    const scene tuned = tuned_to(now, heard, when);
    if (shows_echoes(tuned.rows, beamed(now, heard, others, tuned, when),
                     tuned.filter->oversampling()))
        return true;
    // With no axis to spare, ghosts lie under other senders. The separator's test needs none.
    return tuned.rows.cols() >= least_for_echoes &&
           hermitian_eigen(tuned.covariance({ 0, tuned.rows.cols() })).values.minCoeff() >
               filled_axis &&
           convolutive::shows_echoes(tuned.rows);
}

/// Whether its beam hears it clearly above the bands of its width on both sides. A slice of a wider
/// signal is too narrow to show that one's echoes, but goes on beyond an edge.
bool stands_out(block then, const track& heard)
{
    const span core = heard.place.core;
    then.heard = excerpt_for(then, heard, heard.when, then.heard.length());
    const auto power_in = [&](const span& band) {
        scene tuned;
        tuned.load_rows(then, band);
        return tuned.outputs(heard.heard.direction, { 0, tuned.rows.cols() }).cwiseAbs2().mean();
    };
    return power_in(core) > least_prominence * std::max(power_in(core.shifted(-core.length())),
                                                        power_in(core.shifted(core.length())));
}

/// Takes back the verdict "still" from what may be a slice of an echoing signal, so that one may
/// own it.
void reopen_slices(const block& now, tracker& tracks, bool all)
{
    for (const track& region : tracks.open())
        if (region.channel == channel_kind::echoing)
            for (track& each : tracks.open())
                if (each.channel == channel_kind::still && keep_company(now, region, each) &&
                    (tracks.is_due(now, each, all) || tracks.is_due(now, region, all)) &&
                    !stands_out(now, each))
                    each.channel = channel_kind::unknown;
}

channel_kind channel_of(const block& now, const track& heard, const tracker& others)
{
    if (fades(now, heard, others))
        return channel_kind::fading;
    if (echoes(now, heard, others))
        return channel_kind::echoing;
    return now.observations(heard.place.width, heard.when) > least_for_dispersion
               ? channel_kind::still
               : channel_kind::unknown;
}

} // namespace

void find_regions(const block& now, tracker& tracks, bool all)
{
    std::vector<track>& open = tracks.open();
    if (now.past.channels() == 1)
        return;
    std::vector<track*> tested;
    for (track& each : open) {
        if (each.is_region() || each.is_pedestal() ||
            each.when.length() < std::max<int64_t>(2 * each.tested_length, now.past.hop()))
            continue;
        const bool is_due = tracks.is_due(now, each, all);
        const auto raises_the_question = [&](const track& other) {
            return &other != &each && keep_company(now, each, other) &&
                   (is_due || tracks.is_due(now, other, all));
        };
        if (std::any_of(open.begin(), open.end(), raises_the_question))
            tested.push_back(&each);
    }
    const std::vector<channel_kind> kinds = now.threads.map(
        tested.size(), [&](size_t i) { return channel_of(now, *tested[i], tracks); });
    for (size_t i = 0; i < tested.size(); ++i) {
        tested[i]->channel = kinds[i];
        tested[i]->tested_length = tested[i]->when.length();
    }
    reopen_slices(now, tracks, all);
}

} // namespace gr::sparsefusion::events
