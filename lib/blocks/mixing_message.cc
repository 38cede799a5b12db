#include "blocks/mixing_message.h"

#include "blocks/matrix_messages.h"
#include "blocks/support.h"

namespace gr::sparsefusion {
namespace {

/// Idle ports have zeros, as in the matrices.
pmt::pmt_t with_filters(pmt::pmt_t message, const convolutive::filter_stage& stage)
{
    const auto [unmixing, mixing, frequencies] = stage.port_filters();
    for (const auto& [key, bank] :
         { std::pair("unmixing_filters", &unmixing), { "mixing_filters", &mixing } }) {
        const pmt::pmt_t filters = pmt::make_vector(bank->size(), pmt::PMT_NIL);
        for (size_t port = 0; port < bank->size(); ++port)
            pmt::vector_set(filters, port, to_message((*bank)[port]));
        message = pmt::dict_add(message, pmt::mp(key), filters);
    }
    return pmt::dict_add(message, pmt::mp("frequencies"),
                         uniform_vector(frequencies.data(), frequencies.size()));
}

} // namespace

template <class T>
pmt::pmt_t mixing_message(const stream_separator<T>& stream, uint64_t sample)
{
    const separation_estimate<T>& estimate = stream.estimate();
    const std::vector<int>& ports = estimate.live_ports;
    const pmt::pmt_t message = make_dictionary(
        { { "sample", pmt::from_uint64(sample) },
          { "sources", pmt::from_long(ports.size()) },
          { "ports", pmt::init_s32vector(ports.size(), ports.data()) },
          { "mixing", to_message(estimate.mixing) },
          { "unmixing", to_message(estimate.unmixing) },
          { "offsets", uniform_vector(estimate.offsets.data(), estimate.offsets.size()) },
          { "delays", uniform_vector(stream.delays().data(), stream.delays().size()) },
          { "moving", pmt::from_bool(stream.weights_move()) },
          { "memory", pmt::from_long(stream.report().memory) },
          { "separated", pmt::from_bool(estimate.unresolved_ports.empty()) },
          { "converged", pmt::from_bool(stream.report().converged) } });
    return stream.filters() ? with_filters(message, *stream.filters()) : message;
}

pmt::pmt_t with_bearings(pmt::pmt_t message, const antenna_array& array, double frequency)
{
    const matrix<std::complex<double>> mixing = matrix_from(entry(message, "mixing"));
    std::vector<double> azimuths, errors, elevations;
    for (const int port : pmt::s32vector_elements(entry(message, "ports"))) {
        const bearing found =
            array.locate({ mixing.col(port).begin(), mixing.col(port).end() }, frequency);
        azimuths.push_back(found.azimuth);
        errors.push_back(found.azimuth_error);
        elevations.push_back(found.elevation.value_or(NAN));
    }
    for (const auto& [key, values] : { std::pair("azimuth", &azimuths),
                                       { "azimuth_error", &errors },
                                       { "elevation", &elevations } })
        message =
            pmt::dict_add(message, pmt::mp(key), uniform_vector(values->data(), values->size()));
    return message;
}

template <class T>
given_estimate<T> estimate_in(const pmt::pmt_t& message)
{
    const auto row_at = [&](const char* key) {
        return matrix_from(pmt::make_tuple(entry(message, key)));
    };
    given_estimate<T> given;
    given.unmixing = as_wide<T>(matrix_from(entry(message, "unmixing")));
    if (has_entry(message, "mixing"))
        given.mixing = as_wide<T>(matrix_from(entry(message, "mixing")));
    if (has_entry(message, "offsets"))
        given.offsets = as_wide<T>(row_at("offsets")).transpose();
    if (has_entry(message, "delays")) {
        const matrix<double> delays = row_at("delays").real();
        given.delays.assign(delays.data(), delays.data() + delays.size());
    }
    return given;
}

template pmt::pmt_t mixing_message(const stream_separator<float>&, uint64_t);
template pmt::pmt_t mixing_message(const stream_separator<gr_complex>&, uint64_t);
template given_estimate<float> estimate_in(const pmt::pmt_t&);
template given_estimate<gr_complex> estimate_in(const pmt::pmt_t&);

} // namespace gr::sparsefusion
