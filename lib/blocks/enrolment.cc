#include "blocks/enrolment.h"

#include "blocks/support.h"
#include "support/require.h"

namespace gr::sparsefusion {
namespace {

std::string text_entry(const pmt::pmt_t& message, const char* key)
{
    const pmt::pmt_t value = entry(message, key);
    require(pmt::is_symbol(value), key, " is ", value, ", but must be a symbol");
    std::string text = pmt::symbol_to_string(value);
    require(!text.empty(), key, " is empty");
    return text;
}

} // namespace

enrolment::enrolment(sparsefusion::classifier start, gr::logger_ptr logger, pdu_reader read_pdu)
    : d_classifier(std::move(start)), d_logger(std::move(logger)), d_read_pdu(std::move(read_pdu))
{
}

uint64_t enrolment::remember(std::vector<double> features)
{
    constexpr size_t most_events = 1024, most_numbers = 1 << 24;
    if (d_recent.size() == most_events || d_recent.size() * features.size() > most_numbers)
        d_recent.pop_front();
    d_recent.push_back(std::move(features));
    return d_next_id++;
}

void enrolment::handle(const pmt::pmt_t& message)
{
    // A dictionary is a list, so its tail is a list too. A PDU's is its data.
    if (pmt::is_pair(message) && !pmt::is_dict(pmt::cdr(message))) {
        std::string label = text_entry(pmt::car(message), "label");
        d_classifier.learn({ d_read_pdu(message), std::move(label), {} });
        return;
    }
    const bool saves = has_entry(message, "save");
    if (!saves || has_entry(message, "label")) {
        std::string label = text_entry(message, "label");
        d_classifier.learn({ recent_features(message), std::move(label), {} });
    }
    if (saves)
        save(text_entry(message, "save"));
}

const std::vector<double>& enrolment::recent_features(const pmt::pmt_t& message) const
{
    require(!d_recent.empty(), "there has been no event to name yet");
    if (!has_entry(message, "id"))
        return d_recent.back();
    const uint64_t id = pmt::to_uint64(entry(message, "id")), oldest = d_next_id - d_recent.size();
    require(id >= oldest && id < d_next_id, "id is ", id, ", but the recent events are ", oldest,
            " to ", d_next_id - 1);
    return d_recent[id - oldest];
}

/// Writes on another thread, after any earlier save, so that a slow disk costs no samples.
void enrolment::save(std::string path)
{
    auto write = [this, path = std::move(path), earlier = std::move(d_saving)]() mutable {
        earlier = {}; // waits for it
        try {
            d_classifier.settled().taught().save(path);
            d_logger->info("saved the model to {}", path);
        } catch (const std::exception& error) {
            d_logger->error("the model was not saved: {}", error.what());
        }
    };
    d_saving = std::async(std::launch::async, std::move(write));
}

void enrolment::wait_for_saves() const
{
    if (d_saving.valid())
        d_saving.wait();
}

} // namespace gr::sparsefusion
