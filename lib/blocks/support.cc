#include "blocks/support.h"

#include "support/require.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

namespace gr::sparsefusion {

bool input_has_ended(const gr::block& block, int input, int unread)
{
    const auto reader = block.detail()->input(input);
    const gr::thread::scoped_lock lock(*reader->mutex());
    return reader->done() && reader->items_available() <= unread;
}

void forecast_for_sink(const gr::block& block, gr_vector_int& needed)
{
    for (size_t input = 0; input < needed.size(); ++input)
        needed[input] = input_has_ended(block, input, 1) ? 1 : 2;
}

readable_items readable_by_sink(const gr::block& block, const gr_vector_int& available)
{
    const int common = *std::min_element(available.begin(), available.end());
    for (size_t input = 0; input < available.size(); ++input)
        if (input_has_ended(block, input, common))
            return { common, true };
    return { common - 1, false };
}

void ask_for_long_buffers(gr::block& block)
{
    constexpr long items = 1 << 16;
    for (int port = 0; port < block.output_signature()->max_streams(); ++port) {
        block.set_min_output_buffer(port, items);
        // A run records its buffer's size as the maximum, so the next would ignore the minimum.
        if (block.max_output_buffer(port) >= items)
            block.set_max_output_buffer(port, -1);
    }
    // An input's buffer is sized to twice the decimation, which has no other effect on a general
    // block with outputs. History would put zeros before the stream.
    block.set_relative_rate(1, items / 2);
}

bool has_entry(const pmt::pmt_t& message, const char* key)
{
    return pmt::is_dict(message) && pmt::dict_has_key(message, pmt::mp(key));
}

pmt::pmt_t entry(const pmt::pmt_t& dictionary, const char* key)
{
    require(has_entry(dictionary, key), "expected a dictionary with the key '", key, "'");
    return pmt::dict_ref(dictionary, pmt::mp(key), pmt::PMT_NIL);
}

pmt::pmt_t make_dictionary(std::initializer_list<std::pair<const char*, pmt::pmt_t>> entries)
{
    pmt::pmt_t dictionary = pmt::make_dict();
    for (const auto& [key, value] : entries)
        dictionary = pmt::dict_add(dictionary, pmt::mp(key), value);
    return dictionary;
}

} // namespace gr::sparsefusion
