#pragma once

#include "emitters/roster.h"
#include "emitters/spells.h"
#include "separation/estimation/estimator.h"

namespace gr::sparsefusion::events {

/// Finds the columns of the emitters in a band, from those that were there before.
///
/// Mostly a block holds fewer emitters than there are antennas. The known ones explain its
/// covariance, one that comes alone is found by regression, and those that come together are parted
/// by joint diagonalization. Otherwise the same is done on a walk through short segments, so that
/// only what meets counts against the antennas.
class resolver
{
public:
    explicit resolver(const roster& heard_before) : d_roster(heard_before) {}

    /// One for another thread.
    resolver another() const { return resolver(d_roster); }

    /// `excess` is the band's mean power over the noise, in each bin.
    scene resolve(const block& now, const span& bins, const row_array& excess,
                  known_emitters known);

    /// The emitters that collide in the samples `when` of `then`, with nothing known of them.
    /// Nothing unless there are several, and all are on near both ends.
    std::optional<scene> part(const block& then, const span& bins, const span& when);

    /// The emitters in all of `then`, which had so many independent values together. Nothing unless
    /// there are several.
    std::optional<scene> part_all(const block& then, const span& bins, double observations);

private:
    void walk(const block& now, const span& bins, double spread, scene& result);

    /// Walks through one spell. `start` and `memory` are resolve_spells's.
    void follow(scene& result, const segment_subspaces& subspaces, int64_t start, int64_t memory);

    /// Adds the emitters that `here`'s members leave unexplained, and refines all. Those that come
    /// together are parted on the values that `stretch(weights)` gives for their beams. If that
    /// `is_slot`, each is on throughout it, so its envelope may be fitted too.
    template <class Stretch>
    void complete(const occupied_subspace& subspace, scene& result, scene::segment& here,
                  const Stretch& stretch, bool is_slot = false);

    /// Replaces the last `newcomers` by the columns that they were heard with before, if any.
    void recall(scene& result, const scene::segment& here, size_t newcomers) const;

    const roster& d_roster;
    estimator<sample> d_estimator{ { method::automatic } };
    /// For packets that come and go together. Their spectra differ only by chance, which misleads.
    estimator<sample> d_by_independence{ { method::jade } };
};

} // namespace gr::sparsefusion::events
