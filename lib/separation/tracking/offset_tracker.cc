#include "separation/tracking/offset_tracker.h"

#include "linalg/decompositions.h"
#include "separation/statistics/matrices.h"

namespace gr::sparsefusion {
namespace {

/// The blocks whose means are compared, and the fewest samples in each.
constexpr Eigen::Index mean_blocks = 32, shortest_mean_block = 64;

/// A serial correlation above this is five standard errors from that of chance.
constexpr double smooth_mean = 0.6;

/// A carrier that turns more often than this in a window leaves under -16 dB of itself in the mean.
constexpr double most_turns_on_tune = 2;

/// A receiver's offsets drift by less than these shares of the channels' power (-17 dB) and of
/// their own (-30 dB).
constexpr double drift_in_channels = 0.02, drift_of_offsets = 1e-3;

/// A mean has stepped if one block holds this share of its squared changes.
constexpr double step_share = 0.4;

/// Slow fading does not show in every window, so a sign of it holds for so many.
constexpr int fading_remembered = 4;

/// The windows' means that are averaged; and the change, as a share of the power along it, at which
/// that starts again.
constexpr int most_means_averaged = 16;
constexpr double mean_jump = 0.1;

/// A carrier has so many times the power of its modulation, as AM's has at least.
constexpr double strong_carrier = 2;

/// A carrier 10 dB below the last has stopped. It is the same one above this squared cosine, which
/// is loose enough for fading.
constexpr double faded_carrier = 0.1, same_direction = 0.7;

/// What lies outside the sources' span is no offset while it is below these shares of the noise
/// (-13 dB) and of the carrier (-30 dB, a column's error).
constexpr double offset_under_noise = 0.05, offset_under_carrier = 1e-3;

template <class W>
bool lies_among_sources(const components<W>& found, const column<W>& mean, double carrier_power)
{
    double outside = found.rest().lazyProduct(mean).squaredNorm();
    for (Eigen::Index i = found.sources(); i < found.size(); ++i)
        outside += found.unmixing.row(i).lazyProduct(mean).squaredNorm();
    return outside < offset_under_noise + offset_under_carrier * carrier_power;
}

template <class W>
bool a_source_owns_its_mean(const components<W>& found)
{
    return std::any_of(found.kinds.begin(), found.kinds.end(), [](const component_traits& kind) {
        return kind.is_source && kind.owns_mean;
    });
}

} // namespace

bool mean_fades(const matrix_view<std::complex<float>>& window,
                const components<std::complex<double>>& found)
{
    using T = std::complex<float>;
    using W = std::complex<double>;
    if (window.cols() < mean_blocks * shortest_mean_block)
        return false;
    matrix<W> means(window.rows(), mean_blocks);
    for (Eigen::Index b = 0; b < mean_blocks; ++b)
        means.col(b) = row_means<T>(time_block<T>(window, b, mean_blocks));
    const column<W> overall = means.rowwise().mean();
    means.colwise() -= overall;
    // Keying and modulation move the mean too, but only in their carrier's phase.
    for (Eigen::Index i = 0; i < found.sources(); ++i)
        if (found.kinds[i].has_carrier && !found.moves()) {
            const W phase =
                std::polar(1.0, std::arg(found.unmixing.row(i).lazyProduct(overall).value()));
            const matrix<double> in_phase =
                (found.unmixing.row(i).lazyProduct(means) * std::conj(phase)).real();
            means -= (found.mixing.col(i) * phase).lazyProduct(in_phase.cast<W>());
        }
    if (!(means.squaredNorm() / mean_blocks > drift_of_offsets * overall.squaredNorm()))
        return false;
    means = product(found.axes.whitening, means);

    const auto earlier = means.leftCols(mean_blocks - 1), later = means.rightCols(mean_blocks - 1);
    const W serial = later.cwiseProduct(earlier.conjugate()).sum() / means.squaredNorm();
    const column<double> changes = (later - earlier).colwise().squaredNorm();
    return serial.real() > smooth_mean &&
           std::abs(std::arg(serial)) * mean_blocks < 2 * M_PI * most_turns_on_tune &&
           means.squaredNorm() / mean_blocks > drift_in_channels &&
           changes.maxCoeff() < step_share * changes.sum();
}

column<std::complex<double>> offsets_under_fading(const matrix_view<std::complex<float>>& window)
{
    using T = std::complex<float>;
    using W = std::complex<double>;
    constexpr Eigen::Index shortest = 512, most_blocks = 32; // few enough samples to hold still
    constexpr int rounds = 2;                                // from c = 0
    constexpr double loading = 1e-6;                         // the error of float sums
    const Eigen::Index size = window.rows();
    std::vector<moments<T>> blocks(
        std::clamp<Eigen::Index>(window.cols() / shortest, 1, most_blocks));
    for (size_t b = 0; b < blocks.size(); ++b)
        blocks[b].measure(time_block<T>(window, b, blocks.size()));

    column<W> offsets = column<W>::Zero(size);
    for (int round = 0; round < rounds; ++round) {
        matrix<W> weights = matrix<W>::Zero(size, size), weighted = matrix<W>::Zero(size, 1);
        for (const moments<T>& block : blocks) {
            const column<W> carrier = block.mean - offsets;
            matrix<W> about = block.covariance + carrier.lazyProduct(carrier.adjoint());
            about.diagonal().array() += loading * about.trace() + 1e-60;
            const matrix<W> weight = inverse(about);
            weights += weight;
            weighted += weight.lazyProduct(block.mean);
        }
        offsets = solve(weights, weighted);
    }
    return offsets;
}

template <class W>
std::optional<column<W>> offset_tracker<W>::offsets_under_carrier(const column<W>& mean) const
{
    if (d_fading_for > 0)
        return d_offsets;
    if (d_carrier.size() == 0)
        return std::nullopt;
    const column<W> carrier = mean - d_offsets;
    const double before = d_carrier.squaredNorm(), now = carrier.squaredNorm();
    if (now < faded_carrier * before ||
        std::norm(carrier.dot(d_carrier)) < same_direction * before * now)
        return std::nullopt;
    return d_offsets;
}

template <class W>
void offset_tracker<W>::note_fading(bool fades)
{
    d_fading_for = fades ? fading_remembered : std::max(d_fading_for - 1, 0);
}

template <class W>
void offset_tracker<W>::follow_carrier(const column<W>& mean)
{
    if (d_carrier.size() > 0)
        d_carrier = mean - d_offsets;
    d_mean = d_offsets;
    d_averaged = 0;
}

template <class W>
void offset_tracker<W>::follow(const components<W>& found, const column<W>& mean)
{
    // One window's mean holds a little of every slow source, so it is averaged unless it jumps.
    const bool jumped = found.axes.whitening.lazyProduct(mean - d_mean).squaredNorm() > mean_jump;
    d_averaged = jumped ? 1 : std::min(d_averaged + 1, most_means_averaged);
    d_mean += (mean - d_mean) / double(d_averaged);
    if (d_carrier.size() == 0 && d_fading_for == 0 && !a_source_owns_its_mean(found))
        d_offsets = d_mean;
    for (Eigen::Index i = 0; i < found.size(); ++i) {
        const W carrier = found.unmixing.row(i).lazyProduct(mean).value();
        if (found.kinds[i].is_source && found.kinds[i].has_carrier &&
            std::norm(carrier) > strong_carrier && d_fading_for == 0) {
            d_carrier = found.mixing.col(i) * carrier;
            // A column found from the modulation alone is too rough for so strong a carrier.
            if (found.sources() < mean.size() &&
                lies_among_sources(found, mean, std::norm(carrier)))
                d_carrier = mean;
            d_offsets = mean - d_carrier;
        }
    }
}

template class offset_tracker<double>;
template class offset_tracker<std::complex<double>>;

} // namespace gr::sparsefusion
