#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

// Whole files. A failure of the system throws std::system_error.
namespace gr::sparsefusion {

struct file_closer {
    void operator()(FILE* file) const { std::fclose(file); }
};
using open_file = std::unique_ptr<FILE, file_closer>;

/// Throws for errno unless the call succeeded.
void check_call(bool succeeded);

/// Reads on until `bytes` has `size` of them or the file ends. Memory follows what is really there.
void read_up_to(FILE* file, size_t size, std::string& bytes);

/// Throws std::invalid_argument for a file of more than `most` bytes.
std::string read_file(const std::filesystem::path& path, size_t most);

/// Writes beside the target and renames, so that a crash leaves the old file or the new one.
void replace_file(const std::filesystem::path& path, const std::string& bytes);

} // namespace gr::sparsefusion
