#pragma once

#include "separation/scratch.h"
#include "support/scalars.h"
#include "support/threads.h"

namespace gr::sparsefusion {

/// The threads and scratch memory for passes over samples.
template <class T>
class workspace
{
public:
    using Index = Eigen::Index;

    /// Samples are visited in runs of this many, so that the rows of a run stay in cache.
    static constexpr Index usual_run = is_complex<T> ? 1024 : 2048;

    /// Zero threads means one per core.
    explicit workspace(size_t threads = 1) : d_threads(threads) {}

    /// Calls `add(start, length, scratch, sum)` on each run, and returns the sum, a matrix of
    /// `rows` by `columns`. The order of additions depends on the sizes alone, so any number of
    /// threads gives the same bits.
    template <class Add>
    matrix<wide<T>> sum(Index samples, Index rows, Index columns, const Add& add,
                        Index run = usual_run)
    {
        const Index runs = (samples + run - 1) / run;
        const Index slabs = std::clamp<Index>(samples / 32768, 1, 16);
        const auto slab_sum = [&](Index slab, scratch_rows<T>& scratch) {
            matrix<wide<T>> total = matrix<wide<T>>::Zero(rows, columns);
            for (Index r = runs * slab / slabs; r < runs * (slab + 1) / slabs; ++r)
                add(r * run, std::min(run, samples - r * run), scratch, total);
            return total;
        };

        std::vector<matrix<wide<T>>> parts(d_threads == 1 || slabs == 1 ? 0 : slabs);
        if (!parts.empty())
            in_batches(slabs, 1, d_threads, [&] {
                return [&, own = scratch_rows<T>()](size_t slab, size_t) mutable {
                    parts[slab] = slab_sum(slab, own);
                };
            });
        const auto part = [&](Index slab) {
            return parts.empty() ? slab_sum(slab, d_scratch) : std::move(parts[slab]);
        };
        matrix<wide<T>> total = part(0);
        for (Index slab = 1; slab < slabs; ++slab)
            total += part(slab);
        return total;
    }

    /// Calls `visit(start, length, scratch)` on each run.
    template <class Visit>
    void for_each(Index samples, const Visit& visit)
    {
        sum(samples, 0, 0, [&](Index start, Index length, auto& scratch, auto&) {
            visit(start, length, scratch);
        });
    }

private:
    size_t d_threads;
    scratch_rows<T> d_scratch;
};

} // namespace gr::sparsefusion
