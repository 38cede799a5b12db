#pragma once

#include "support/threads.h"

namespace gr::sparsefusion::somp {

/// The events in a batch: enough to repay a pass over the dictionaries, while the batch's
/// correlations stay small.
inline size_t batch_size(size_t count, size_t bytes_per_event)
{
    constexpr size_t budget = 64 << 20, most = 24;
    return std::max<size_t>(1, std::min({ count, most, budget / bytes_per_event }));
}

} // namespace gr::sparsefusion::somp
