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

std::optional<uint64_t> number_entry(const pmt::pmt_t& message, const char* key)
{
    if (!has_entry(message, key))
        return std::nullopt;
    const pmt::pmt_t value = entry(message, key);
    require(pmt::is_uint64(value) || (pmt::is_integer(value) && pmt::to_long(value) >= 0), key,
            " is ", value, ", but must be a whole number from 0");
    return pmt::to_uint64(value);
}

} // namespace

enrolment::enrolment(std::shared_ptr<classification::teacher> teacher, gr::logger_ptr logger,
                     pdu_reader read_pdu)
    : d_teacher(std::move(teacher)), d_logger(std::move(logger)), d_read_pdu(std::move(read_pdu))
{
}

enrolment::enrolment(sparsefusion::classifier start, gr::logger_ptr logger, pdu_reader read_pdu)
    : enrolment(std::make_shared<classification::teacher>(std::move(start)), std::move(logger),
                std::move(read_pdu))
{
}

void enrolment::handle(const pmt::pmt_t& message)
{
    // A dictionary is a list, so its tail is a list too. A PDU's is its data.
    if (pmt::is_pair(message) && !pmt::is_dict(pmt::cdr(message))) {
        const std::string label = text_entry(pmt::car(message), "label");
        return d_teacher->teach_features(label, { d_read_pdu(message) });
    }
    const bool has_edited = edit(message);
    if (has_entry(message, "save"))
        save(text_entry(message, "save"));
    else
        require(has_edited,
                "expected a dictionary with label, rename, remove, merge, undo or save");
}

/// Returns whether the message asks for a change.
bool enrolment::edit(const pmt::pmt_t& message)
{
    const auto has = [&](const char* key) { return has_entry(message, key); };
    const auto text = [&](const char* key) { return text_entry(message, key); };
    live_classifier& live = d_teacher->classifier();
    if (has("label")) {
        // A verdict that comes back with a label has both, and means its own event.
        if (const auto kind = has("id") ? std::nullopt : number_entry(message, "kind"))
            d_teacher->teach_kind(text("label"), *kind);
        else
            d_teacher->teach(text("label"), number_entry(message, "id"));
    } else if (has("rename")) {
        live.edit([from = text("rename"), to = text("to")](model& m) { m.rename(from, to); });
    } else if (has("remove") && pmt::is_symbol(entry(message, "remove"))) {
        live.edit([label = text("remove")](model& m) { m.remove_label(label); });
    } else if (const auto number = number_entry(message, "remove")) {
        live.edit([n = *number](model& m) { m.remove_examples({ n }); });
    } else if (has("merge")) {
        live.edit([other = model::load(text("merge"))](model& m) { m.merge(other); });
    } else if (has("undo")) {
        live.undo();
    } else {
        return false;
    }
    return true;
}

/// Writes on another thread, after any earlier save, so that a slow disk costs no samples.
void enrolment::save(std::string path)
{
    auto write = [this, path = std::move(path), earlier = std::move(d_saving)]() mutable {
        earlier = {}; // waits for it
        try {
            if (const auto kept = classifier().settled().taught().save(path))
                d_logger->warn("the earlier {} {}, so it is kept as {}", path, kept->reason,
                               kept->path);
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
