#include "classifier/teacher.h"

#include "support/require.h"

namespace gr::sparsefusion::classification {

teacher::teacher(sparsefusion::classifier start, std::optional<stranger_kinds> kinds)
    : d_classifier(std::move(start)), d_kinds(std::move(kinds))
{
}

uint64_t teacher::remember(std::vector<double> features)
{
    constexpr size_t most_events = 1024, most_numbers = 1 << 24;
    const std::lock_guard lock(d_mutex);
    if (d_recent.size() == most_events || d_recent.size() * features.size() > most_numbers)
        d_recent.pop_front();
    d_recent.push_back(std::move(features));
    return d_next_id++;
}

std::optional<uint64_t> teacher::kind_of(const std::vector<double>& features)
{
    const std::lock_guard lock(d_mutex);
    return d_kinds ? std::optional(d_kinds->add(features)) : std::nullopt;
}

void teacher::teach(const std::string& label, std::optional<uint64_t> id)
{
    const std::lock_guard lock(d_mutex);
    require(!d_recent.empty(), "there has been no event to name yet");
    const uint64_t named = id.value_or(d_next_id - 1), oldest = d_next_id - d_recent.size();
    require(named >= oldest && named < d_next_id, "id is ", named, ", but the recent events are ",
            oldest, " to ", d_next_id - 1);
    teach_features(label, { d_recent[named - oldest] });
}

void teacher::teach_kind(const std::string& label, uint64_t kind)
{
    const std::lock_guard lock(d_mutex);
    if (!d_kinds)
        throw std::invalid_argument("only radio signals are grouped into kinds");
    teach_features(label, d_kinds->members(kind));
}

void teacher::teach_features(const std::string& label, std::vector<std::vector<double>> events)
{
    require(!label.empty(), "label is empty");
    d_classifier.edit([label, events = std::move(events)](model& taught) {
        for (const auto& features : events)
            taught.teach({ features, label, {} });
    });
}

} // namespace gr::sparsefusion::classification
