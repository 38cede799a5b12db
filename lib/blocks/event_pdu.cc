#include "blocks/event_pdu.h"

#include "blocks/support.h"
#include "support/require.h"
#include "views/namer.h"

#include <cmath>
#include <set>

namespace gr::sparsefusion {
namespace {

struct field_key {
    pmt::pmt_t symbol;
    bool is_verdicts;
};

const std::vector<field_key>& field_keys()
{
    static const std::vector<field_key> keys = [] {
        const std::set<std::string> verdicts{ "label",       "score",       "nearest", "example",
                                              "disagreeing", "symbol_rate", "kind" };
        std::vector<field_key> all;
        for (const std::string& name : event_field_names())
            all.push_back({ pmt::mp(name), verdicts.count(name) > 0 });
        return all;
    }();
    return keys;
}

struct field_to_pmt {
    pmt::pmt_t operator()(std::monostate) const { return pmt::PMT_NIL; }
    pmt::pmt_t operator()(bool flag) const { return pmt::from_bool(flag); }
    pmt::pmt_t operator()(uint64_t count) const { return pmt::from_long(count); }
    pmt::pmt_t operator()(double measure) const { return pmt::from_double(measure); }
    pmt::pmt_t operator()(const std::string& text) const { return pmt::mp(text); }

    pmt::pmt_t operator()(const std::vector<std::string>& texts) const
    {
        pmt::pmt_t list = pmt::make_vector(texts.size(), pmt::PMT_NIL);
        for (size_t i = 0; i < texts.size(); ++i)
            pmt::vector_set(list, i, pmt::mp(texts[i]));
        return list;
    }
};

field_value field_from_pmt(const pmt::pmt_t& value)
{
    if (pmt::is_bool(value))
        return pmt::to_bool(value);
    if (pmt::is_uint64(value) || (pmt::is_integer(value) && pmt::to_long(value) >= 0))
        return pmt::to_uint64(value);
    if (pmt::is_real(value) || pmt::is_integer(value))
        return pmt::to_double(value);
    if (pmt::is_symbol(value))
        return pmt::symbol_to_string(value);
    if (!pmt::is_vector(value))
        return {};
    std::vector<std::string> texts;
    for (size_t i = 0; i < pmt::length(value); ++i)
        texts.push_back(pmt::write_string(pmt::vector_ref(value, i)));
    return texts;
}

} // namespace

// The keys differ, so acons serves for dict_add, which searches the whole dictionary each time.
pmt::pmt_t describe_event(const scan_event& event, bool is_named)
{
    static const pmt::pmt_t id = pmt::mp("id"), sample = pmt::mp("sample"),
                            continuous = pmt::mp("continuous");
    const event_fields fields = fields_of(event);
    pmt::pmt_t description = pmt::make_dict();
    for (size_t i = fields.size(); i-- > 0;) {
        const field_key& key = field_keys()[i];
        if (key.is_verdicts ? is_named : !std::holds_alternative<std::monostate>(fields[i]))
            description =
                pmt::acons(key.symbol, std::visit(field_to_pmt(), fields[i]), description);
    }
    description = pmt::acons(continuous, pmt::from_bool(event.is_continuous), description);
    description = pmt::acons(sample, pmt::from_uint64(event.sample), description);
    return pmt::acons(id, pmt::from_long(event.verdict.id), description);
}

event_fields fields_in(const pmt::pmt_t& description)
{
    event_fields fields;
    for (const field_key& key : field_keys())
        fields.push_back(field_from_pmt(pmt::dict_ref(description, key.symbol, pmt::PMT_NIL)));
    return fields;
}

pmt::pmt_t make_event_pdu(pmt::pmt_t description, const scan_event& event)
{
    const clean_signal& signal = event.signal;
    for (const auto& [key, value] :
         { std::pair("sample_rate", signal.rate), std::pair("passband", signal.passband),
           std::pair("noise", 10 * std::log10(signal.noise)) })
        description = pmt::acons(pmt::mp(key), pmt::from_double(value), description);
    return pmt::cons(description, pmt::init_c32vector(signal.values.size(), signal.values));
}

scan_event read_event_pdu(const pmt::pmt_t& pdu)
{
    require(pmt::is_pair(pdu) && pmt::is_c32vector(pmt::cdr(pdu)),
            "expected a PDU of complex samples");
    const pmt::pmt_t metadata = pmt::car(pdu);
    const auto number_or = [&](const char* key, double otherwise) {
        return pmt::to_double(pmt::dict_ref(metadata, pmt::mp(key), pmt::from_double(otherwise)));
    };
    scan_event event;
    clean_signal& signal = event.signal;
    signal.values = pmt::c32vector_elements(pmt::cdr(pdu));
    signal.rate = pmt::to_double(entry(metadata, "sample_rate"));
    signal.passband = number_or("passband", signal.rate);
    signal.noise = std::pow(10, number_or("noise", -HUGE_VAL) / 10);
    require(std::isfinite(signal.rate) && signal.rate > 0, "sample_rate is ", signal.rate,
            ", but must be above 0");

    event.source = pmt::to_uint64(pmt::dict_ref(metadata, pmt::mp("source"), pmt::from_long(0)));
    event.start = number_or("start", 0);
    event.duration = number_or("duration", signal.values.size() / signal.rate);
    event.offset = number_or("offset", 0);
    event.bandwidth = number_or("bandwidth", 0);
    event.is_continuous = pmt::to_bool(pmt::dict_ref(metadata, pmt::mp("continuous"), pmt::PMT_F));
    return event;
}

std::vector<double> features_in_pdu(const pmt::pmt_t& pdu)
{
    scan_event event = read_event_pdu(pdu);
    events::baseband signal;
    signal.values = std::move(event.signal.values);
    signal.rate = event.signal.rate;
    signal.passband = event.signal.passband;
    signal.noise = event.signal.noise;
    signal.is_continuous = event.is_continuous;
    require(signal.passband <= signal.rate && signal.passband * 1024 >= signal.rate, "passband is ",
            signal.passband, ", but must be from 1/1024 of sample_rate to all of it");
    require(std::isfinite(signal.noise), "noise must be a level in dB");
    const double energy = events::sum(events::powers(signal.values));
    require(std::isfinite(energy) && energy > 0,
            "the PDU's samples must be finite and not all zero");
    return views::describe(signal);
}

} // namespace gr::sparsefusion
