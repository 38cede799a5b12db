#include "emitters/resolver.h"

#include "detection/cusum.h"
#include "kernels/combine.h"
#include "kernels/inner_products.h"
#include "linalg/decompositions.h"
#include "support/row_pointers.h"

#include <numeric>

namespace gr::sparsefusion::events {
namespace {

/// Independent values: 20 µs of the whole band at 2.4 MS/s. Shorter segments would see only strong
/// signals, and longer ones too many arrivals at once.
constexpr double segment_observations = 48;

/// The most values that joint diagonalization is given. Its crosstalk is then some −39 dB.
constexpr int64_t longest_stretch = 8192;

/// In standard normal deviations: what makes a frame active, and what makes it unexplained.
constexpr double active_deviations = 3, stray_deviations = 6;

/// A power ratio, for the floor's error.
constexpr double floor_margin = 1.2;

/// A band's covariance in each frame of a block, with the noise at I.
class frame_covariances
{
public:
    frame_covariances(const block& now, const span& bins) : d_observations(bins.length() / 2.0)
    {
        const int channels = now.past.channels();
        const matrix<double> scale =
            now.gains.lazyProduct(now.gains.transpose()) / values_in(now.floor, bins).sum();
        std::vector<const sample*> rows(channels);
        spatial_matrix part(channels, channels);
        for (int64_t frame = now.frames.begin; frame < now.frames.end; ++frame) {
            spatial_matrix& sum = d_frames.emplace_back(spatial_matrix::Zero(channels, channels));
            for_each_part(bins, now.bins(), [&](int64_t, int64_t index, int64_t count) {
                for (int channel = 0; channel < channels; ++channel)
                    rows[channel] = now.past.frame(frame, channel) + index;
                kernels::gram(rows.data(), channels, count, part.data());
                sum += part.cwiseProduct(scale);
            });
        }
    }

    /// That of the frames that hold more than noise, or of all if no single frame shows it.
    occupied_subspace subspace() const
    {
        const Eigen::Index channels = d_frames[0].rows();
        const double least =
            channels * floor_margin * gamma_quantile(d_observations * channels, active_deviations);
        const auto is_active = [&](const spatial_matrix& frame) {
            return frame.trace().real() > least;
        };
        spatial_matrix active = spatial_matrix::Zero(channels, channels), all = active;
        double count = 0;
        for (const spatial_matrix& frame : d_frames) {
            all += frame;
            if (is_active(frame)) {
                active += frame;
                ++count;
            }
        }
        // The squared SNR times the count is what a column's accuracy goes with.
        const auto worth = [&](const spatial_matrix& sum, double frames) {
            return frames > 0 ? std::pow(sum.trace().real() - frames * channels, 2) / frames : 0;
        };
        if (const auto frames = static_cast<double>(d_frames.size());
            worth(all, frames) > worth(active, count))
            return { all / frames, d_observations * frames, 1 };
        return { active / count, d_observations * count, 1 };
    }

    /// Whether no frame holds a packet too short to show in the block's covariance.
    bool all_lie_in(const occupied_subspace& subspace) const
    {
        const auto others = static_cast<double>(d_frames[0].rows() - subspace.rank());
        const double most =
            floor_margin * floor_margin * gamma_quantile(d_observations * others, stray_deviations);
        return std::all_of(d_frames.begin(), d_frames.end(), [&](const spatial_matrix& frame) {
            return subspace.power_outside(frame) < most;
        });
    }

private:
    std::vector<spatial_matrix> d_frames;
    double d_observations; ///< in a frame
};

spatial_matrix covariance_of(const matrix<sample>& rows, const span& values)
{
    spatial_matrix sums(rows.rows(), rows.rows());
    kernels::gram<sample>(kernels::rows_of(rows.middleCols(values.begin, values.length())),
                          rows.rows(), values.length(), sums.data());
    return sums / static_cast<double>(values.length());
}

std::vector<size_t> most_certain_first(const std::vector<response>& emitters)
{
    std::vector<size_t> order(emitters.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
        return emitters[a].variance() < emitters[b].variance();
    });
    return order;
}

/// The values from `first` for as long as the same emitters seem to be on, and no others.
span steady_stretch(const matrix<sample>& rows, const span& first,
                    const occupied_subspace& subspace, double oversampling)
{
    const double observations = first.length() / oversampling;
    const double most = occupied_subspace::noise_edge(rows.rows(), observations);
    span stretch = first;
    while (stretch.end + first.length() <= std::min(rows.cols(), first.begin + longest_stretch)) {
        const spatial_matrix next =
            covariance_of(rows, { stretch.end, stretch.end + first.length() });
        // A full subspace shows no arrival, so there a departure ends the stretch.
        if (subspace.is_full() ? !occupied_subspace(next, observations).is_full()
                               : subspace.power_outside(next) > most)
            break;
        stretch.end += first.length();
    }
    return stretch;
}

} // namespace

template <class Stretch>
void resolver::complete(const occupied_subspace& subspace, resolution_in_space& result,
                        segment& here, const Stretch& values)
{
    const Eigen::Index newcomers = subspace.rank() - static_cast<Eigen::Index>(here.members.size());
    spatial_matrix weights;
    double parted_on = 0;
    if (newcomers > 0)
        weights = subspace.remainder(result.emitters, here.members);
    if (newcomers > 1) {
        const span stretch = values();
        parted_on = stretch.length() / result.filter->oversampling();
        const matrix<sample> projection = weights.adjoint().template cast<sample>();
        matrix<sample> rest(newcomers, stretch.length());
        kernels::combine<sample>(
            projection.data(),
            kernels::rows_of(result.rows.middleCols(stretch.begin, stretch.length())),
            result.rows.rows(), kernels::rows_of(rest), newcomers, rest.cols());
        scene_knowledge known;
        known.sources = newcomers;
        known.noise_power = 1;
        const auto found = d_estimator(rest, known);
        if (found.mixing.cols() == newcomers)
            if (const spatial_matrix unmixing = inverse(found.mixing); unmixing.allFinite())
                weights = weights.lazyProduct(unmixing.adjoint()).eval();
    }
    for (Eigen::Index i = 0; i < newcomers; ++i) {
        here.members.push_back(result.emitters.size());
        result.emitters.push_back(subspace.heard_by(weights.col(i)));
    }
    here.powers = subspace.refine(result.emitters, here.members,
                                  std::max<Eigen::Index>(newcomers, 0), parted_on);
    here.is_crowded = subspace.is_full();
}

void resolver::walk(const block& now, const span& bins, resolution_in_space& result)
{
    const passband& filter = result.filter.emplace(now.past, bins, 2);
    matrix<sample>& rows = result.rows = tune(now.past, filter, now.heard);
    for (Eigen::Index channel = 0; channel < rows.rows(); ++channel)
        rows.row(channel) *=
            static_cast<float>(now.gains[channel] / std::sqrt(now.noise_in(filter)));

    const double oversampling = filter.oversampling();
    const int64_t count = std::max<int64_t>(rows.cols() / (segment_observations * oversampling), 1);
    const int64_t memory = now.pause(bins.length()) / filter.decimation;
    std::vector<size_t> recent = most_certain_first(result.emitters); // then the latest first
    std::vector<int64_t> last_heard(result.emitters.size(),
                                    (now.fresh.begin - now.heard.begin) / filter.decimation);
    for (int64_t index = 0; index < count; ++index) {
        segment& here = result.segments.emplace_back();
        here.values = { index * rows.cols() / count, (index + 1) * rows.cols() / count };
        const double observations = here.values.length() / oversampling;
        spatial_matrix covariance = covariance_of(rows, here.values);
        if (covariance.norm() <
            occupied_subspace::noise_edge(rows.rows(), observations) + std::sqrt(rows.rows()) / 2)
            continue;
        const occupied_subspace subspace(std::move(covariance), observations);
        const auto is_forgotten = [&](size_t k) {
            return here.values.begin - last_heard[k] > memory;
        };
        recent.erase(std::remove_if(recent.begin(), recent.end(), is_forgotten), recent.end());
        here.members = subspace.members(result.emitters, recent);
        complete(subspace, result, here,
                 [&] { return steady_stretch(rows, here.values, subspace, oversampling); });

        last_heard.resize(result.emitters.size());
        std::vector<size_t> order = here.members;
        for (const size_t k : here.members)
            last_heard[k] = here.values.end;
        std::copy_if(recent.begin(), recent.end(), std::back_inserter(order), [&](size_t k) {
            return std::find(here.members.begin(), here.members.end(), k) == here.members.end();
        });
        recent = std::move(order);
    }
}

resolution_in_space resolver::resolve(const block& now, const span& bins,
                                      std::vector<response> known)
{
    resolution_in_space result{ std::move(known), {}, {}, {} };
    const frame_covariances frames(now, bins);
    const occupied_subspace subspace = frames.subspace();
    segment whole{ {}, subspace.members(result.emitters, most_certain_first(result.emitters)), {} };

    if (subspace.is_full() ||
        subspace.rank() > static_cast<Eigen::Index>(whole.members.size()) + 1 ||
        !frames.all_lie_in(subspace)) {
        walk(now, bins, result);
        std::vector<size_t> heard;
        for (const segment& part : result.segments)
            heard.insert(heard.end(), part.members.begin(), part.members.end());
        std::sort(heard.begin(), heard.end());
        heard.erase(std::unique(heard.begin(), heard.end()), heard.end());
        // Those too weak for a segment show in the block, where all the others must then show too.
        for (const size_t k : whole.members)
            if (!subspace.is_full() && !std::binary_search(heard.begin(), heard.end(), k))
                heard.insert(std::upper_bound(heard.begin(), heard.end(), k), k);
        if (static_cast<Eigen::Index>(heard.size()) > now.past.channels())
            return result;
        whole.members = subspace.members(result.emitters, heard);
        if (whole.members.size() < heard.size() &&
            static_cast<Eigen::Index>(heard.size()) > subspace.rank())
            return result;
    }
    complete(subspace, result, whole, [&] {
        return span{ 0, std::min(result.rows.cols(), longest_stretch) };
    });
    result.segments = { std::move(whole) };
    result.filter.reset();
    return result;
}

} // namespace gr::sparsefusion::events
