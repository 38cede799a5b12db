#pragma once

#include "detection/tuner.h"

namespace gr::sparsefusion::events {

/// One source of a region, as the separator gave it.
struct separated_signal {
    passband filter;       ///< that the channels came through
    int64_t first = 0;     ///< the stream's value with which it starts
    matrix<sample> values; ///< one row
    double noise_gain = 1; ///< as a ratio to a channel's noise

    /// The samples that it covers.
    span when() const
    {
        return { first * filter.decimation, (first + values.cols()) * filter.decimation };
    }

    /// The columns that cover some samples.
    span values_for(const span& wanted) const
    {
        return filter.values_for(wanted).shifted(-first).within({ 0, values.cols() });
    }

    /// What tune() would give for it. `wanted` starts at a value of both filters.
    matrix<sample> through(const passband& other, const span& wanted) const;
};

} // namespace gr::sparsefusion::events
