#include "blocks/support.h"

#include "kernels/require.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

namespace gr::sparsefusion {

bool input_has_ended(const gr::block& block, int input, int unread)
{
    const auto reader = block.detail()->input(input);
    const gr::thread::scoped_lock lock(*reader->mutex());
    return reader->done() && reader->items_available() <= unread;
}

pmt::pmt_t entry(const pmt::pmt_t& dictionary, const char* key)
{
    require(pmt::is_dict(dictionary) && pmt::dict_has_key(dictionary, pmt::mp(key)),
            "expected a dictionary with the key '", key, "'");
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
