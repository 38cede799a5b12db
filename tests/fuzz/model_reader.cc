// A libFuzzer target for the model reader. scripts/fuzz.sh builds and runs it.

#include "model/model_format.h"

#include <gnuradio/sparsefusion/classifier.h>

#include <boost/endian/conversion.hpp>

#include <cstdlib>
#include <stdexcept>

namespace {

using namespace gr::sparsefusion;

/// Mutations never pass the checksum, so this makes it and the sizes agree with the bytes.
std::string mended(std::string bytes)
{
    auto* preamble = reinterpret_cast<unsigned char*>(bytes.data());
    const size_t body = bytes.size() - models::model_preamble_size - 4;
    const size_t numbers =
        std::min<size_t>(boost::endian::load_little_u64(preamble + 16), body / 8);
    boost::endian::store_little_u32(preamble + 12, body - 8 * numbers);
    boost::endian::store_little_u64(preamble + 16, numbers);
    bytes.resize(bytes.size() - 4);
    models::append_checksum(bytes);
    return bytes;
}

/// The reader may refuse. What it accepts must save again, and classify with a proper score.
void try_bytes(const std::string& bytes)
{
    model loaded;
    try {
        loaded = models::decode_model(bytes);
    } catch (const std::invalid_argument&) {
        return;
    }
    const std::string saved = models::encode_model(loaded);
    if (models::encode_model(models::decode_model(saved)) != saved)
        std::abort();
    for (int pass = 0; pass < 2; ++pass) {
        const classifier fitted(loaded);
        fitted.taught().check();
        const double score = fitted.classify(std::vector<double>(loaded.feature_count(), 1)).score;
        if (!(score >= 0 && score <= 1))
            std::abort();
        loaded.settings.reset();
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const unsigned char* data, size_t size)
{
    const std::string bytes(data, data + size);
    try_bytes(bytes);
    if (size >= models::model_preamble_size + 4)
        try_bytes(mended(bytes));
    return 0;
}
