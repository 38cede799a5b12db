#pragma once

#include "emitters/response.h"
#include "emitters/transmission.h"

#include <optional>

namespace gr::sparsefusion::events {

/// Gives emitters lasting numbers. A transmission is a known emitter's if it has that emitter's
/// column and about its bandwidth, and does not overlap its last one. Frequency does not count, so
/// a hopper keeps its number. When the roster is full, the longest silent is forgotten.
class roster
{
public:
    static constexpr size_t capacity = 4096;

    /// `known` is the number of the transmission's last interval, if it had one.
    uint64_t number_of(const transmission& heard, std::optional<uint64_t> known);

private:
    struct emitter {
        uint64_t number;
        double variance;
        double bandwidth;
        uint64_t last_end; ///< a sample
    };

    std::vector<emitter> d_emitters;
    matrix<sample> d_columns; ///< one for each
    uint64_t d_numbered = 0;
};

} // namespace gr::sparsefusion::events
