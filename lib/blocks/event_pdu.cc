#include "blocks/event_pdu.h"

#include "blocks/support.h"
#include "support/require.h"

#include <cmath>

namespace gr::sparsefusion {

pmt::pmt_t make_event_pdu(pmt::pmt_t description, const events::baseband& signal)
{
    for (const auto& [key, value] :
         { std::pair("sample_rate", signal.rate), std::pair("passband", signal.passband),
           std::pair("noise", 10 * std::log10(signal.noise)) })
        description = pmt::dict_add(description, pmt::mp(key), pmt::from_double(value));
    description =
        pmt::dict_add(description, pmt::mp("continuous"), pmt::from_bool(signal.is_continuous));
    return pmt::cons(description, pmt::init_c32vector(signal.values.size(), signal.values));
}

events::baseband read_event_pdu(const pmt::pmt_t& pdu)
{
    require(pmt::is_c32vector(pmt::cdr(pdu)), "the PDU must hold complex samples");
    const pmt::pmt_t metadata = pmt::car(pdu);
    const auto number_or = [&](const char* key, double otherwise) {
        return pmt::to_double(pmt::dict_ref(metadata, pmt::mp(key), pmt::from_double(otherwise)));
    };
    events::baseband signal;
    signal.values = pmt::c32vector_elements(pmt::cdr(pdu));
    signal.rate = pmt::to_double(entry(metadata, "sample_rate"));
    signal.passband = number_or("passband", signal.rate);
    signal.noise = std::pow(10, number_or("noise", -HUGE_VAL) / 10);
    signal.is_continuous = pmt::to_bool(pmt::dict_ref(metadata, pmt::mp("continuous"), pmt::PMT_F));

    require(std::isfinite(signal.rate) && signal.rate > 0, "sample_rate is ", signal.rate,
            ", but must be above 0");
    require(signal.passband <= signal.rate && signal.passband * 1024 >= signal.rate, "passband is ",
            signal.passband, ", but must be from 1/1024 of sample_rate to all of it");
    require(std::isfinite(signal.noise), "noise must be a level in dB");
    const double energy = events::sum(events::powers(signal.values));
    require(std::isfinite(energy) && energy > 0,
            "the PDU's samples must be finite and not all zero");
    return signal;
}

} // namespace gr::sparsefusion
