#pragma once

#include "separation/estimation/principal_axes.h"
#include "separation/tracking/leak_equations.h"
#include "separation/tracking/source_track.h"

namespace gr::sparsefusion {

/// Follows IQ sources through a channel that moves, block by block. Each block is separated with
/// the columns that those before it predict, and what is left of each source in the others' outputs
/// corrects them. So a source is one track by continuity, however its column turns.
///
/// A track begins when the residual holds a source, and ends when its output has long been noise.
class source_follower
{
public:
    using T = std::complex<float>;
    using W = std::complex<double>;
    using Index = Eigen::Index;

    /// A shorter block cannot tell a source from noise.
    static constexpr Index shortest_block = 256;

    /// Starts from the receiver's `offsets` and the spectrum of its `noise`.
    source_follower(const column<W>& offsets, const signature& noise);

    /// The channels' mean power in the coming blocks, by which they are scaled.
    void set_power(double power) { d_gain = 1 / std::sqrt(power + 1e-30); }

    bool has_started() const { return d_block.length() > 0; }

    /// Follows the start of `window` backwards, so that the tracks are right from its first sample.
    void run_in(const matrix_view<T>& window);

    /// How many of the `left` samples the next block should have.
    Index next_length(Index left) const;

    /// Takes the next block, or with a `direction` of -1 the one before.
    void step(const matrix_view<T>& block, int direction = 1);

    const std::vector<source_track>& tracks() const { return d_tracks; }
    const column<W>& offsets() const { return d_offsets; }

    /// The power in each dimension that no track holds; or if there is none, in the weakest.
    double noise() const;

private:
    void add_track(const column<W>& direction);
    bool find_source(const matrix_view<T>& block);
    bool holds_source(const matrix_view<T>& block, const matrix_view<W>& weights, double power,
                      const signature& signal) const;
    double ghost_floor() const;
    void converge();
    bool join_twins();
    void remove_track(Index j);
    bool is_resolved(Index j);
    bool is_heard(const matrix_view<T>& block, Index j);
    void review_tracks(const matrix_view<T>& block);
    void publish_tracks();
    void follow_offsets();

    column_filter d_filter;
    separated_block d_block;
    leak_equations d_equations;
    std::vector<source_track> d_tracks;
    column<W> d_offsets;
    matrix<W> d_loaded, d_readers; ///< working memory

    signature d_noise_signal;
    signature d_mixture; ///< of the last output that was unresolved
    double d_gain = 1;
    double d_searched_noise = 0; ///< the residual's level when it last held no source
    Index d_since_search = 0;    ///< in samples
    Index d_search_interval = shortest_block, d_unresolved_for = 0;
    uint64_t d_numbers = 0;
};

} // namespace gr::sparsefusion
