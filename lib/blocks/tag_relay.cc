#include "blocks/tag_relay.h"

#include <algorithm>

namespace gr::sparsefusion {

void tag_relay::arrived(int input, const std::vector<gr::tag_t>& tags, uint64_t first_unread)
{
    for (const gr::tag_t& tag : tags)
        if (const uint64_t offset = tag.offset - first_unread + d_in; offset >= d_taken_before)
            d_unread.emplace(offset, unread_tag{ tag, input })->second.tag.offset = offset;
}

bool tag_relay::breaks_at_next_sample()
{
    const auto [begin, end] = d_unread.equal_range(d_in);
    if (begin == end)
        return false;
    bool breaks = false;
    for (auto next = begin; next != end; ++next) {
        const unread_tag& current = next->second;
        breaks |= d_radios[current.input].update(current.tag);
        const bool repeated = std::any_of(begin, next, [&](const auto& entry) {
            const unread_tag& earlier = entry.second;
            return earlier.input != current.input && pmt::eqv(earlier.tag.key, current.tag.key) &&
                   pmt::equal(earlier.tag.value, current.tag.value);
        });
        if (!repeated)
            d_held.push_back(current.tag);
    }
    d_unread.erase(begin, end);
    d_taken_before = d_in + 1;
    return breaks;
}

std::optional<double> tag_relay::frequency() const
{
    radio_state radio = d_radio_out;
    for (auto next = d_held.begin(); next != d_held.end() && next->offset == d_out; ++next)
        radio.update(*next);
    return radio.frequency();
}

uint64_t tag_relay::clear_run(uint64_t available) const
{
    return d_unread.empty() ? available : std::min(available, d_unread.begin()->first - d_in);
}

} // namespace gr::sparsefusion
