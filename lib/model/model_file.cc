#include <gnuradio/sparsefusion/model.h>

#include "model/model_format.h"

#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>

namespace gr::sparsefusion {
namespace {

namespace fs = std::filesystem;

struct file_closer {
    void operator()(FILE* file) const { std::fclose(file); }
};
using open_file = std::unique_ptr<FILE, file_closer>;

void check_call(bool succeeded)
{
    if (!succeeded)
        throw std::system_error(errno, std::generic_category());
}

/// Reads on until `bytes` has `size` of them or the file ends. Memory follows what is really there.
void read_up_to(FILE* file, size_t size, std::string& bytes)
{
    while (bytes.size() < size && !std::feof(file)) {
        const size_t had = bytes.size();
        bytes.resize(std::min(size, 2 * had + (1 << 20)));
        bytes.resize(had + std::fread(&bytes[had], 1, bytes.size() - had, file));
        check_call(!std::ferror(file));
    }
}

/// Writes beside the target and renames, so that a crash leaves the old file or the new one.
void replace_file(const fs::path& path, const std::string& bytes)
{
    const fs::path target = fs::weakly_canonical(path); // a link keeps pointing at the model
    const auto old = fs::status(target);
    if (fs::exists(old) && !fs::is_regular_file(old))
        throw std::system_error(std::make_error_code(
            fs::is_directory(old) ? std::errc::is_a_directory : std::errc::not_supported));
    const fs::path partial =
        target.parent_path() / (".model-" + std::to_string(std::random_device()()) + ".partial");
    const open_file file(std::fopen(partial.c_str(), "wbx"));
    check_call(file != nullptr);
    try {
        if (fs::exists(old))
            fs::permissions(partial, old.permissions());
        check_call(std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
                   std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0);
        fs::rename(partial, target);
    } catch (...) {
        std::remove(partial.c_str());
        throw;
    }
}

} // namespace

void model::save(const std::string& path) const
{
    try {
        replace_file(path, models::encode_model(*this));
    } catch (const std::system_error& error) {
        throw std::system_error(error.code(), "cannot write the model " + path);
    }
}

model model::load(const std::string& path)
{
    try {
        const open_file file(std::fopen(path.c_str(), "rb"));
        check_call(file != nullptr);
        std::string bytes;
        read_up_to(file.get(), models::model_preamble_size, bytes);
        read_up_to(file.get(), models::encoded_model_size(bytes) + 1, bytes);
        return models::decode_model(bytes);
    } catch (const std::system_error& error) {
        throw std::system_error(error.code(), "cannot read the model " + path);
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument("cannot read the model " + path + ": " + error.what());
    }
}

} // namespace gr::sparsefusion
