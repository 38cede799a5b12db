#include "detection/lobes.h"

#include "detection/cusum.h"
#include "detection/tuner.h"

#include <array>
#include <utility>

namespace gr::sparsefusion::events {
namespace {

/// In nats. At 2.4 MS/s the tests can start at 5 · 10⁹ places an hour, so this allows 0.07 false
/// lobes an hour, and a lobe must still hold a burst.
constexpr double lobe_evidence = 25;

/// The tests' cells: long and narrow ones for what lasts, short and wide ones for packets.
struct resolution {
    Eigen::Index frames;
    Eigen::Index bins;
    double gap_evidence; ///< nats. Less for short cells, where a nat takes many bins
};
constexpr resolution whole_block{ 0, 1, 20 };
constexpr std::array<resolution, 3> finer{ { { 16, 1, 12 }, { 4, 4, 8 }, { 1, 8, 8 } } };

/// What a single frame shows is widened on either side by its width over this.
constexpr int64_t packet_margin = 4;

/// A valley parts two peaks that stand this power ratio above it (8 dB). Adjacent channels are
/// planned for more, and a single channel's ripple or multipath is seldom as deep.
constexpr float valley_depth = 6;

/// A peak must also stand this many times the background above that, which chance does not reach.
constexpr float least_peak = 2;

/// The weakest signal sought, as a ratio to the noise in its bins. An array's noise averages out
/// sooner, down to where the floor's own error of some 10% would pass for a signal.
double weakest_signal(int channels) { return std::max(1 / std::sqrt(channels), 0.5); }

/// Appends the bands in which `ratios`, each a mean of so many powers, are more than noise.
void test_cells(const row_array& ratios, int channels, Eigen::Index frames, const resolution& cell,
                std::vector<span>& bands)
{
    const double cells = static_cast<double>(channels) * frames * cell.bins;
    const cusum_test test{ weakest_signal(channels), cells / spectrogram::cells_per_observation,
                           lobe_evidence, cell.gap_evidence };
    const row_array values = pooled(ratios, cell.bins);
    for (const auto& run : test.runs_in(values.data(), values.size())) {
        // A packet's spectrum has nulls, which must not part it from its own carrier or edges.
        const span bins{ run.place.begin * cell.bins, run.place.end * cell.bins };
        bands.push_back(bins.widened(cell.frames == 1 ? bins.length() / packet_margin : 0)
                            .within({ 0, ratios.size() }));
    }
}

class occupied_bins
{
public:
    explicit occupied_bins(Eigen::Index count) : d_marks(count) {}

    void mark(const std::vector<span>& bands)
    {
        for (const span& band : bands)
            std::fill_n(&d_marks[band.begin], band.length(), 1);
    }

    /// The runs, once round from `first`.
    std::vector<span> runs(int64_t first) const
    {
        const auto count = static_cast<int64_t>(d_marks.size());
        std::vector<span> result;
        for (int64_t bin = first; bin < first + count; ++bin) {
            if (!d_marks[bin < count ? bin : bin - count])
                continue;
            if (result.empty() || result.back().end != bin)
                result.push_back({ bin, bin });
            ++result.back().end;
        }
        return result;
    }

    /// Where to cut a circle: at the band's edge if that is free, else at the weakest bin.
    int64_t cut(const row_array& ratios) const
    {
        const auto free = std::find(d_marks.begin(), d_marks.end(), 0);
        if (free != d_marks.end())
            return free - d_marks.begin();
        constexpr Eigen::Index parts = 32;
        const Eigen::Index width = ratios.size() / parts;
        Eigen::Index weakest = 0;
        pooled(ratios, width).minCoeff(&weakest);
        return weakest * width + width / 2;
    }

private:
    std::vector<char> d_marks;
};

/// How much a run's power changes from frame to frame, with all bins counting alike: 1 or more for
/// short packets, and 0 for what lasts.
float flicker(const power_plane& plane, const span& run)
{
    const int64_t bins = plane.cells.cols();
    row_array powers = row_array::Zero(plane.cells.rows());
    for (const span part : { run.within({ 0, bins }), run.shifted(-bins).within({ 0, bins }) })
        if (part.length() > 0) {
            const row_array weights =
                plane.mean.segment(part.begin, part.length()).max(1e-37F).inverse();
            for (Eigen::Index row = 0; row < powers.size(); ++row)
                powers[row] +=
                    (plane.cells.row(row).segment(part.begin, part.length()) * weights).sum();
        }
    // Frames that are two apart share no samples.
    const Eigen::Index pairs = powers.size() - 2;
    const float change = (powers.head(pairs) - powers.tail(pairs)).abs().mean() / powers.mean();
    // What a few starts and stops give, and the most that one bin of a Gaussian signal does.
    constexpr float by_keying = 0.15F, by_chance = 2.5F;
    return std::max(change - by_keying - by_chance / std::sqrt(static_cast<float>(run.length())),
                    0.0F);
}

/// A short packet's spectrum is ragged, and a keyed carrier puts half of its power in a line. So
/// where packets fill a run, no peak is believed that they could have made: all their power in a
/// line's bins. Their power is the run's usual level, as far as that flickers.
float highest_ripple(const power_plane& plane, const row_array& excess, const span& run)
{
    constexpr float line_width = 3;         // bins
    constexpr double least_pedestal = 0.25; // of a wide packet's power
    constexpr double usual_rank = 0.7;      // above the nulls and edges of its spectrum
    series levels;
    for (int64_t bin = run.begin; bin < run.end; ++bin)
        levels.push_back(excess[bin % excess.size()]);
    const float pedestal = quantile(levels, usual_rank) * static_cast<float>(run.length());
    // A narrow signal's clicks are brief too, but hold little of its power.
    const float share = std::min(pedestal / static_cast<float>(least_pedestal * sum(levels)), 1.0F);
    return share > 0
               ? std::min(flicker(plane, run), 1.0F) * share * share * share * pedestal / line_width
               : 0;
}

/// A peak that stands on a stronger one's skirt ends, on its other side, where it is back down at
/// the valley's level. The rest of that skirt becomes a lobe of its own.
std::vector<span> off_skirts(const std::vector<span>& lobes, const row_array& excess)
{
    const auto at = [&](int64_t bin) { return excess[bin % excess.size()]; };
    std::vector<span> result;
    for (size_t i = 0; i < lobes.size(); ++i) {
        const span lobe = lobes[i];
        const float below = i > 0 && lobes[i - 1].end == lobe.begin ? at(lobe.begin) : 0;
        const float above =
            i + 1 < lobes.size() && lobes[i + 1].begin == lobe.end ? at(lobe.end) : 0;
        const float base = std::max(below, above);
        span kept = lobe;
        if (base > least_peak) {
            int64_t peak = lobe.begin;
            for (int64_t bin = lobe.begin; bin < lobe.end; ++bin)
                peak = at(bin) > at(peak) ? bin : peak;
            for (kept = { peak, peak + 1 }; kept.begin > lobe.begin && at(kept.begin) > base;)
                --kept.begin;
            while (kept.end < lobe.end && at(kept.end) > base)
                ++kept.end;
            kept = kept.widened(kept.length() / 2).within(lobe);
            if (3 * kept.length() > lobe.length() || at(peak) == excess.maxCoeff())
                kept = lobe;
        }
        for (const span part : { span{ lobe.begin, kept.begin }, kept, span{ kept.end, lobe.end } })
            if (part.length() > 0)
                result.push_back(part);
    }
    return result;
}

} // namespace

void cut_at_valleys(const span& run, const row_array& excess, float least, std::vector<span>& lobes)
{
    const auto at = [&](int64_t bin) {
        return excess[bin < excess.size() ? bin : bin - excess.size()];
    };
    int64_t begin = run.begin, lowest = run.begin;
    float peak = 0, valley = HUGE_VALF;
    for (int64_t bin = run.begin + 1; bin + 1 < run.end; ++bin) {
        const float level = (at(bin - 1) + 2 * at(bin) + at(bin + 1)) / 4;
        const bool is_cut = std::min(peak, level) > valley_depth * valley + least;
        if (is_cut)
            lobes.push_back({ std::exchange(begin, lowest), lowest });
        if (is_cut || level > peak) {
            peak = level;
            valley = HUGE_VALF;
        } else if (level < valley) {
            valley = std::max(level, 0.0F);
            lowest = bin;
        }
    }
    lobes.push_back({ begin, run.end });
}

power_plane::power_plane(const span& bins, plane_array cells)
    : bins(bins), cells(std::move(cells)), mean(mean_of_rows(this->cells, 0, this->cells.rows()))
{
}

std::vector<span> find_lobes(const power_plane& plane, const row_array& background, int channels,
                             bool is_circle, const team& threads)
{
    const Eigen::Index frames = plane.cells.rows();
    const row_array ratios = plane.mean / background;
    // What lasts is explained, so the finer tests look only for what rises well above it.
    const row_array scale = (background * (2 * (ratios - 1)).max(1)).inverse();
    constexpr Eigen::Index longest = finer.front().frames;
    auto found = threads.map((frames + longest - 1) / longest, [&](Eigen::Index piece) {
        const span rows = span{ 0, longest }.shifted(piece * longest).within({ 0, frames });
        std::vector<span> bands;
        for (const resolution& cell : finer)
            for (int64_t first = rows.begin; first < rows.end && cell.frames < frames;
                 first += cell.frames) {
                const Eigen::Index count = std::min(cell.frames, frames - first);
                test_cells(mean_of_rows(plane.cells, first, count) * scale, channels, count, cell,
                           bands);
            }
        return bands;
    });
    test_cells(ratios, channels, frames, whole_block, found.emplace_back());
    occupied_bins occupied(ratios.size());
    for (const std::vector<span>& bands : found)
        occupied.mark(bands);

    const row_array excess = ratios - 1;

    std::vector<span> lobes;
    for (const span& run : occupied.runs(is_circle ? occupied.cut(ratios) : 0))
        cut_at_valleys(run, excess, least_peak + std::max(highest_ripple(plane, excess, run), 0.0F),
                       lobes);

    if (is_circle && channels == 1) // an array nulls the stronger one instead
        lobes = off_skirts(lobes, excess);
    for (span& lobe : lobes)
        lobe = lobe.shifted(plane.bins.begin);
    return lobes;
}

} // namespace gr::sparsefusion::events
