#pragma once

#include "classifier/stranger_kinds.h"

#include <gnuradio/sparsefusion/live_classifier.h>

#include <deque>

namespace gr::sparsefusion::classification {

/// A live classifier with the recent events and the kinds of strangers, which may yet be named.
/// Any thread may call any method.
class SPARSEFUSION_API teacher
{
public:
    explicit teacher(sparsefusion::classifier start, std::optional<stranger_kinds> kinds = {});

    live_classifier& classifier() { return d_classifier; }

    /// Keeps an event's features for a while, and returns its id. Ids count from 0.
    uint64_t remember(std::vector<double> features);

    /// A stranger's kind; nothing if strangers are not grouped.
    std::optional<uint64_t> kind_of(const std::vector<double>& features);

    // Each of these is one change to undo. An event that was taught before gets the new label.
    void teach(const std::string& label,
               std::optional<uint64_t> id = {}); ///< the latest by default
    void teach_kind(const std::string& label, uint64_t kind);
    void teach_features(const std::string& label, std::vector<std::vector<double>> events);

private:
    live_classifier d_classifier;
    std::mutex d_mutex; ///< guards the rest
    std::optional<stranger_kinds> d_kinds;
    std::deque<std::vector<double>> d_recent;
    uint64_t d_next_id = 0;
};

} // namespace gr::sparsefusion::classification
