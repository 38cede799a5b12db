#include "model/model_format.h"

#include "model/model_checks.h"
#include "model/model_header.h"
#include "model/radio_recipe.h"
#include "support/require.h"

#include <boost/crc.hpp>
#include <boost/endian/conversion.hpp>

namespace gr::sparsefusion::models {
namespace {

constexpr std::string_view model_magic("\x89SFM\r\n\x1a\n", 8);
constexpr uint32_t format_version = 1;
constexpr size_t most_header_bytes = 128 << 20;
constexpr size_t checksum_size = 4;

template <class Number>
void append_number(std::string& bytes, Number value)
{
    unsigned char stored[sizeof(Number)];
    boost::endian::endian_store<Number, sizeof(Number), boost::endian::order::little>(stored,
                                                                                      value);
    bytes.append(reinterpret_cast<char*>(stored), sizeof(Number));
}

template <class Number>
Number number_at(std::string_view bytes, size_t offset)
{
    return boost::endian::endian_load<Number, sizeof(Number), boost::endian::order::little>(
        reinterpret_cast<const unsigned char*>(bytes.data() + offset));
}

uint32_t checksum(std::string_view bytes)
{
    boost::crc_32_type crc;
    crc.process_bytes(bytes.data(), bytes.size());
    return crc.checksum();
}

struct section_sizes {
    size_t header;
    size_t numbers;

    size_t file() const
    {
        return model_preamble_size + header + numbers * sizeof(double) + checksum_size;
    }
};

section_sizes read_preamble(std::string_view bytes)
{
    require(!bytes.empty(), "it is empty");
    require(bytes.substr(0, model_magic.size()) == model_magic.substr(0, bytes.size()),
            "it is not a gr-sparsefusion model, or its first bytes are damaged");
    require(bytes.size() >= model_preamble_size, "it is cut short, after ", bytes.size(), " bytes");
    const auto version = number_at<uint32_t>(bytes, 8);
    require(version != 0, "it is damaged: its format version is 0");
    require(version <= format_version, "it has the newer format version ", version,
            ", and this gr-sparsefusion reads up to version ", format_version);
    const section_sizes sizes{ number_at<uint32_t>(bytes, 12), number_at<uint64_t>(bytes, 16) };
    require(sizes.header <= most_header_bytes && sizes.numbers <= most_model_numbers,
            "it is damaged: it declares a size that no model has");
    return sizes;
}

} // namespace

void append_checksum(std::string& bytes) { append_number(bytes, checksum(bytes)); }

std::string encode_model(const model& saved)
{
    saved.check();
    const auto header = write_model_header(saved);
    require(header.size() <= most_header_bytes, "the labels, groups and notes take ", header.size(),
            " bytes; the limit is ", most_header_bytes);
    const section_sizes sizes{ header.size(), saved.examples.size() * saved.feature_count() };
    std::string bytes(model_magic);
    bytes.reserve(sizes.file());
    append_number<uint32_t>(bytes, format_version);
    append_number<uint32_t>(bytes, sizes.header);
    append_number<uint64_t>(bytes, sizes.numbers);
    bytes += header;
    for (const auto& example : saved.examples)
        for (const double feature : example.features)
            append_number(bytes, feature);
    append_checksum(bytes);
    return bytes;
}

size_t encoded_model_size(std::string_view preamble) { return read_preamble(preamble).file(); }

model decode_model(std::string_view bytes)
{
    const auto sizes = read_preamble(bytes);
    require(bytes.size() >= sizes.file(), "it is cut short or damaged: it has ", bytes.size(),
            " of its ", sizes.file(), " bytes");
    require(bytes.size() == sizes.file(), "it is damaged: it goes on after its ", sizes.file(),
            " bytes");
    const size_t end = bytes.size() - checksum_size;
    require(number_at<uint32_t>(bytes, end) == checksum(bytes.substr(0, end)),
            "it is damaged: its checksum does not match");

    model loaded = read_model_header(bytes.substr(model_preamble_size, sizes.header));
    const size_t count = loaded.feature_count();
    require(count <= sizes.numbers || loaded.examples.empty(),
            "it is damaged: its views are larger than its examples");
    require(loaded.examples.size() * count == sizes.numbers,
            "it is damaged: its labels and examples differ in number");
    size_t offset = model_preamble_size + sizes.header;
    for (auto& example : loaded.examples) {
        example.features.resize(count);
        for (double& feature : example.features) {
            feature = number_at<double>(bytes, offset);
            offset += sizeof(double);
        }
    }
    loaded.check();
    upgrade_radio_views(loaded);
    return loaded;
}

} // namespace gr::sparsefusion::models
