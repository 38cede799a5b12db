#include "separation/tracking/source_follower.h"

#include "separation/estimation/offsets.h"
#include "separation/tracking/novelty.h"
#include "separation/tracking/small_inverse.h"

namespace gr::sparsefusion {
namespace {

/// Longer blocks would save little work, and a source that starts spoils part of one.
constexpr Eigen::Index longest_block = 2048;

/// With fewer samples per channel, the residual's strongest axis is mostly chance.
constexpr Eigen::Index block_per_channel = 16;

/// The samples in which tracks that begin as mixtures come apart.
constexpr Eigen::Index run_in_length = 8192;

/// A track ends after so many silent samples. An empty one would draw power from the others,
/// but one that is alone may wait out a weak source's fade.
constexpr Eigen::Index longest_silence = 1024, longest_lone_silence = 8192;

/// The samples for which a track that is no ghost or echo is not tested again.
constexpr Eigen::Index trusted_samples = 1024;

/// The samples between two searches of a residual that has not risen. They double from the first
/// after a track begins, whose errors may hide another source for a while.
constexpr Eigen::Index first_search_interval = 1024, search_interval = 32768;

/// The samples over which the offsets are averaged, outside the sources' span and within it.
constexpr double residual_offset_memory = 8192, output_offset_memory = 65536;

/// Receivers' noise is Gaussian, has one spectrum in every dimension, and fills about half the band
/// or more: a correlation time of at most so many samples.
constexpr double longest_noise_time = 2.2;

/// A residual that has risen by this ratio (1 dB) is searched: four standard errors in the
/// shortest block.
constexpr double risen_residual = 1.25;

/// The share of a smaller fall that the level follows in one block, which averages out that error.
constexpr double falling_noise = 0.125;

/// Of two tracks that nothing tells apart, one may be lost for a while, and the other is then still
/// a mixture. So for so many samples a track stays unresolved while its kurtosis is above the
/// second and its spectrum within the third of theirs, limits that the shortest block's errors stay
/// inside.
constexpr Eigen::Index unresolved_samples = 32768;
constexpr double mixture_kurtosis = -0.35, mixture_spectrum = 0.2;

/// The squared coherence above which two outputs hold one waveform. Independent ones that are no
/// carriers have at least 17 observations in a block, and never reach it.
constexpr double twin_coherence = 0.8;

/// Newton steps on the block in which a track begins.
constexpr int first_steps = 3;

/// A column that turns by θ in a block leaves at most this share of θ² of its source's power
/// unexplained, and float sums the second share of it.
constexpr double unexplained_turn = 0.02, unexplained_rounding = 1e-6;

/// An output is taken to be its source by at least this share (-10 dB), which is about the error
/// of its noise's level.
constexpr double least_own_share = 0.1;

} // namespace

source_follower::source_follower(const column<W>& offsets, const signature& noise)
    : d_filter(offsets.size()), d_offsets(offsets), d_noise_signal(noise)
{
}

void source_follower::run_in(const matrix_view<T>& window)
{
    for (Index end = std::min(window.cols(), run_in_length); end > 0;) {
        const Index length = next_length(end);
        end -= length;
        step(window.middleCols(end, length), -1);
    }
    d_filter.predict(-double(d_block.length()));
}

Eigen::Index source_follower::next_length(Index left) const
{
    double reach = d_tracks.empty() ? longest_block / 2 : longest_block;
    for (Index j = 0; j < Index(d_tracks.size()); ++j)
        if (!d_tracks[j].is_dormant())
            reach = std::min(reach, d_filter.reach(j));
    Index length = shortest_block;
    while (2 * length <= reach || length < block_per_channel * d_offsets.size())
        length *= 2;
    // What is left over for a last block is never short.
    return left < length + shortest_block ? left : length;
}

void source_follower::add_track(const column<W>& direction)
{
    d_filter.add(direction);
    d_search_interval = first_search_interval;
    d_equations.add_output();
    d_tracks.push_back({ ++d_numbers });
}

double source_follower::noise() const
{
    double least = d_block.count() < d_offsets.size() ? d_block.noise() : INFINITY;
    for (const source_track& track : d_tracks)
        least = std::min(least, track.power * d_gain * d_gain / track.weights.squaredNorm());
    return least / (d_gain * d_gain);
}

double source_follower::ghost_floor() const
{
    double floor = 1e-20;
    for (Index j = 0; j < d_block.count(); ++j) {
        const double turn = d_filter.velocities().col(j).norm() * d_block.length();
        floor += d_block.power(j) * (unexplained_turn * turn * turn + unexplained_rounding);
    }
    return floor;
}

/// is_source, for `weights` that read `signal` from x at this `power`. Most need no axes.
bool source_follower::holds_source(const matrix_view<T>& block, const matrix_view<W>& weights,
                                   double power, const signature& signal) const
{
    if (signal.differs_from(d_noise_signal) && signal.differs_from({})) // the first may be wrong
        return true;
    moments<T> measured;
    return measured.measure(block) &&
           principal_axes<W>(measured.covariance).stands_out(weights * (d_gain / std::sqrt(power)));
}

/// Begins a track if the residual holds a source, and returns whether it did.
bool source_follower::find_source(const matrix_view<T>& block)
{
    const Index count = d_block.count(), channels = block.rows();
    const bool is_due =
        d_block.noise() > risen_residual * d_searched_noise * d_gain * d_gain + ghost_floor() ||
        d_since_search >= d_search_interval || count == 0;
    if (count == channels || !is_due)
        return false;

    const novelty found = novelty_of_residual(d_block);
    if (found.weakest && found.weakest->gaussian && !found.signal.differs_from(*found.weakest) &&
        found.weakest->correlation_time() < longest_noise_time)
        d_noise_signal = *found.weakest;
    if (found.is_trace || found.power < ghost_floor() ||
        !holds_source(block, found.axis.adjoint(), found.power, found.signal)) {
        d_searched_noise = d_block.noise() / (d_gain * d_gain);
        d_since_search = 0;
        d_search_interval = std::min(2 * d_search_interval, search_interval);
        return false;
    }
    // A new source is independent of the others, so its column is the regression of x on it.
    const column<W> within = d_block.residual_on_outputs().adjoint().lazyProduct(found.axis);
    add_track(d_block.residual_covariance().lazyProduct(found.axis) +
              d_filter.columns().lazyProduct(within) + 1e-20 * found.axis);
    return true;
}

/// Iterates on the block, for a column that is far from its prediction.
void source_follower::converge()
{
    d_block.separate(d_filter);
    for (int round = 0; round < first_steps; ++round) {
        d_filter.refine(d_equations.solve(d_block, d_filter));
        d_block.separate(d_filter);
    }
}

void source_follower::step(const matrix_view<T>& block, int direction)
{
    d_filter.predict(direction * double(d_block.length() + block.cols()) / 2);
    d_block.load(block, d_offsets, d_gain);
    d_block.separate(d_filter);
    while (join_twins())
        converge();
    while (find_source(block))
        converge();
    const double level = d_block.noise() / (d_gain * d_gain);
    d_searched_noise += falling_noise * std::min(level - d_searched_noise, 0.0);
    d_searched_noise = std::min(d_searched_noise, risen_residual * level);
    d_since_search += block.cols();
    d_unresolved_for -= block.cols();
    follow_offsets();
    if (d_tracks.empty())
        return;
    const column_errors* errors = &d_equations.solve(d_block, d_filter);
    if (const auto lost = d_filter.restart_lost_columns(*errors); !lost.empty()) {
        for (const Index j : lost)
            d_tracks[j].number = ++d_numbers;
        converge();
        errors = &d_equations.solve(d_block, d_filter);
    }
    d_filter.correct(*errors);
    review_tracks(block);
    publish_tracks();
}

// The receiver's offsets are the mean of all that comes in. While a carrier is on tune they cannot
// be told from an error in its column, and are held.
void source_follower::follow_offsets()
{
    for (Index j = 0; j < d_block.count(); ++j)
        if (std::norm(d_block.mean(j)) > carrier_share * d_block.power(j))
            return;
    const double step = double(d_block.length()) / d_gain;
    if (d_block.has_residual())
        d_offsets += d_block.residual_mean() * (step / residual_offset_memory);
    for (Index j = 0; j < d_block.count(); ++j)
        d_offsets += d_filter.columns().col(j) * (d_block.mean(j) * step / output_offset_memory);
}

bool source_follower::is_heard(const matrix_view<T>& block, Index j)
{
    const matrix_view<W> weights = d_filter.weights().row(j);
    const double floor = ghost_floor() * weights.squaredNorm(), own = d_block.power(j);
    if (own < floor || !holds_source(block, weights, own, d_block.signal(j)))
        return false;
    const double others = std::real(d_block.output_covariance().trace()) - own;
    // Once a strong source has stopped, what it left in the offsets may pass for another.
    if (!d_tracks[j].is_dormant() &&
        (own > loudest_trace * others * weights.squaredNorm() || d_tracks[j].trusted_for > 0))
        return true;
    const novelty found = novelty_of_output(d_block, j);
    if (found.is_trace || found.power < floor ||
        !holds_source(block, weights, found.power, found.signal))
        return false;
    d_tracks[j].trusted_for = d_tracks[j].silent_for == 0 ? trusted_samples : 0;
    return true;
}

bool source_follower::is_resolved(Index j)
{
    const signature& signal = d_block.signal(j);
    if (!d_equations.is_resolved(j)) {
        d_unresolved_for = unresolved_samples;
        d_mixture = signal;
        return false;
    }
    return d_unresolved_for <= 0 || signal.kurtosis < mixture_kurtosis ||
           signal.distance_to(d_mixture) > mixture_spectrum;
}

void source_follower::remove_track(Index j)
{
    d_tracks.erase(d_tracks.begin() + j);
    d_filter.remove(j);
    d_equations.remove_output(j);
    d_searched_noise = 0;
}

/// In a deep fade a column turns faster than it is followed, and its ghost may get a track. The two
/// then hold one waveform, which no leak equation can part. Returns whether it joined such a pair.
bool source_follower::join_twins()
{
    for (Index j = 1; j < d_block.count(); ++j)
        for (Index i = 0; i < j; ++i) {
            const W shared = d_block.output_covariance()(j, i);
            if (std::norm(shared) < twin_coherence * d_block.power(i) * d_block.power(j) ||
                d_tracks[i].is_carrier() || d_tracks[j].age > run_in_length)
                continue;
            d_filter.absorb(i, j, shared / d_block.power(i));
            remove_track(j);
            return true;
        }
    return false;
}

void source_follower::review_tracks(const matrix_view<T>& block)
{
    const double spread = std::sqrt(block.rows());
    for (Index j = 0; j < Index(d_tracks.size()); ++j) {
        source_track& track = d_tracks[j];
        track.signal = d_block.signal(j);
        track.power = d_block.power(j) / std::norm(d_gain * spread);
        track.resolved = is_resolved(j);
        track.trusted_for -= block.cols();
        track.age += block.cols();
        const bool heard = is_heard(block, j);
        if (heard && track.is_dormant())
            track.number = ++d_numbers;
        track.silent_for = heard ? 0 : track.silent_for + block.cols();
    }
    for (Index j = Index(d_tracks.size()) - 1; j >= 0; --j)
        if (d_tracks[j].silent_for > (d_tracks.size() > 1 ? longest_silence : longest_lone_silence))
            remove_track(j);
}

// The filter's weights force zeros, which raises the noise where columns come close. The tracks get
// the minimum-variance ones, (Aᴴ A + σ² P⁻¹)⁻¹ Aᴴ, for the sources' powers P.
void source_follower::publish_tracks()
{
    const matrix<W>& columns = d_filter.columns();
    const double channels = columns.rows(), noise = d_equations.noise() / (d_gain * d_gain);
    d_loaded = columns.adjoint().lazyProduct(columns);
    for (Index j = 0; j < columns.cols(); ++j) {
        const double power = d_tracks[j].power * channels + 1e-60;
        const double own = power - noise * d_filter.weights().row(j).squaredNorm();
        d_loaded(j, j) += noise / std::max(own, least_own_share * power) + gram_loading;
    }
    invert_definite(d_loaded);
    d_readers = columns.conjugate().lazyProduct(d_loaded.transpose());
    for (Index j = 0; j < columns.cols(); ++j) {
        source_track& track = d_tracks[j];
        track.mixing = columns.col(j) * std::sqrt(channels);
        track.weights = d_readers.col(j) / d_readers.col(j).cwiseProduct(track.mixing).sum().real();
    }
}

} // namespace gr::sparsefusion
