#pragma once

#include "detection/tuner.h"

#include <array>

namespace gr::sparsefusion::events {

/// A signal's power or energy in some adjacent bins, less the noise. So values may be negative.
struct spectrum {
    span bins;
    row_array values;
    /// So many adjacent bins share each value. It is above 1 only for a short packet across the
    /// whole band, which shows nothing finer, and of which there may be thousands a second.
    int64_t grain = 1;

    double total() const { return values.sum() * static_cast<double>(grain); }

    /// The same with a value for each bin.
    spectrum fine() const;

    /// The values for `wanted`, on a circle of `size` bins; 0 where there are none.
    row_array in(const span& wanted, int64_t size) const;

    /// Adds `factor` times the values to those sums that are for the same bins.
    void add_to(row_array& sums, const span& their_bins, float factor, int64_t size) const;

    /// Adds `factor` times another, and grows to hold it.
    void add(const spectrum& other, float factor, int64_t size);

    /// If it goes nearly all round the circle, cuts that opposite its power.
    void recentre(int64_t size);

    /// With a grain of 1, drops the bins at either end that hold no more than `least`.
    void trim(float least);
};

/// In bins: the widest that a bare carrier measures, in noise.
constexpr double carrier_width = 4;

/// Where a spectrum's power lies, in bins.
struct occupancy {
    double centre = 0; ///< midway between the 10% and 90% points
    /// The mean of the widths that hold 80%, 90%, 95% and 97.5%. Any one share would make the
    /// width jump when a carrier or a tone holds just that share.
    double width = 0;

    span core;     ///< that width about the centre, and a bin more on either side
    span occupied; ///< holds 99%, as the ITU defines a signal's occupied bandwidth

    occupancy() = default;
    explicit occupancy(const spectrum& signal);

    /// About what share of the power lies in some bins, on a circle of `size`.
    double share_in(const span& bins, int64_t size) const;

private:
    std::array<float, 12> d_quantiles{}; ///< the ends, and the points that the widths come from
};

/// The mean power in each bin of a filter, of `count` values that came out of it.
spectrum spectrum_of(const sample* values, int64_t count, const passband& filter);

} // namespace gr::sparsefusion::events
