#include "support/files.h"

#include "support/require.h"

#include <unistd.h>

#include <random>
#include <system_error>

namespace gr::sparsefusion {

namespace fs = std::filesystem;

void check_call(bool succeeded)
{
    if (!succeeded)
        throw std::system_error(errno, std::generic_category());
}

void read_up_to(FILE* file, size_t size, std::string& bytes)
{
    while (bytes.size() < size && !std::feof(file)) {
        const size_t had = bytes.size();
        bytes.resize(std::min(size, 2 * had + (1 << 20)));
        bytes.resize(had + std::fread(&bytes[had], 1, bytes.size() - had, file));
        check_call(!std::ferror(file));
    }
}

std::string read_file(const fs::path& path, size_t most)
{
    const open_file file(std::fopen(path.c_str(), "rb"));
    check_call(file != nullptr);
    std::string bytes;
    read_up_to(file.get(), most + 1, bytes);
    require(bytes.size() <= most, "it is larger than ", most >> 20, " MiB");
    return bytes;
}

void replace_file(const fs::path& path, const std::string& bytes)
{
    const fs::path target = fs::weakly_canonical(path); // a link keeps pointing at the file
    const auto old = fs::status(target);
    if (fs::exists(old) && !fs::is_regular_file(old))
        throw std::system_error(std::make_error_code(
            fs::is_directory(old) ? std::errc::is_a_directory : std::errc::not_supported));
    const fs::path partial =
        target.parent_path() / ("." + std::to_string(std::random_device()()) + ".partial");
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

} // namespace gr::sparsefusion
