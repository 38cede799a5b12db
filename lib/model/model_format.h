#pragma once

#include <gnuradio/sparsefusion/model.h>

#include <string_view>

// A model as bytes, as docs/model-format.md specifies them.
namespace gr::sparsefusion::models {

/// The magic number, the format's version and the sizes of what follows.
constexpr size_t model_preamble_size = 24;

SPARSEFUSION_API std::string encode_model(const model& saved);

/// The size of the whole file that starts with `preamble`. Throws as decode_model does.
size_t encoded_model_size(std::string_view preamble);

/// Throws std::invalid_argument, with the reason, for anything but a whole, valid model.
SPARSEFUSION_API model decode_model(std::string_view bytes);

/// Appends the checksum that ends a model.
void append_checksum(std::string& bytes);

} // namespace gr::sparsefusion::models
