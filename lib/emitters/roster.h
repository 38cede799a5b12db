#pragma once

#include "emitters/response.h"
#include "emitters/transmission.h"

#include <optional>

namespace gr::sparsefusion::events {

/// The emitters that have been heard, with their numbers and columns. When it is full, the longest
/// silent is forgotten.
class roster
{
public:
    static constexpr Eigen::Index capacity = 4096;

    explicit roster(Eigen::Index channels) : d_columns(channels, channels > 1 ? capacity : 0) {}

    /// A transmission is a known emitter's if it has that emitter's column and about its bandwidth,
    /// and does not overlap its last one. It may be on any frequency, as a hopper is.
    /// `known` is the number of the transmission's last interval, if it had one.
    uint64_t number_of(const transmission& heard, const response& column,
                       std::optional<uint64_t> known);

    /// An emitter that is still on the air sends nothing else for so many samples more.
    void keep_busy(uint64_t number, uint64_t length);

    /// The known column that a rough estimate most likely is, if one passes its χ² test. A packet
    /// that is never alone is then separated as well as its sender's best one was.
    std::optional<response> recall(const response& rough) const;

    /// Follows a change in the channels' gains by these factors.
    void rescale(const column<double>& factors);

private:
    struct emitter {
        uint64_t number = 0;
        double variance = INFINITY;       ///< of its column
        double offset = 0, bandwidth = 0; ///< in Hz, of its last transmission
        uint64_t last_end = 0;            ///< a sample
    };

    /// The place of the known emitter that sent it; their count if none did.
    size_t nearest_to(const transmission& heard, const response& column) const;

    /// The place of the emitter with that number; their count if it is forgotten.
    size_t place_of(uint64_t number) const;

    /// A place for one more.
    size_t make_room();

    /// `rows` times each known column.
    matrix<sample> times_columns(const spatial_matrix& rows) const;

    std::vector<emitter> d_emitters;
    matrix<sample> d_columns; ///< one for each
    uint64_t d_numbered = 0;
};

} // namespace gr::sparsefusion::events
