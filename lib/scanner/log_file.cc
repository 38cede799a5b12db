#include "scanner/log_file.h"

#include "support/require.h"

#include <strings.h>

#include <system_error>

namespace gr::sparsefusion::scanning {

log_file::log_file(std::string path)
    : d_path(std::move(path)),
      d_is_csv(strcasecmp(std::filesystem::path(d_path).extension().c_str(), ".csv") == 0)
{
    require(!d_path.empty(), "the log needs a file's name");
    const auto& names = event_field_names();
    const std::string heading = csv_line({ names.begin(), names.end() });
    std::error_code is_new;
    const bool has_lines = std::filesystem::file_size(d_path, is_new) > 0 && !is_new;

    d_file.reset(std::fopen(d_path.c_str(), has_lines ? "a+b" : "ab"));
    if (!d_file)
        throw std::system_error(errno, std::generic_category(), "cannot write the log " + d_path);
    std::setvbuf(d_file.get(), nullptr, _IONBF, 0);
    if (has_lines) {
        const std::string opening = d_is_csv ? heading + '\n' : "{\"" + names[0] + "\": ";
        std::string found;
        std::rewind(d_file.get());
        read_up_to(d_file.get(), opening.size(), found);
        require(found == opening, d_path,
                " exists and is not a log of events, so it is left alone");
        std::fseek(d_file.get(), -1, SEEK_END);
        d_is_mid_line = std::fgetc(d_file.get()) != '\n';
        std::fseek(d_file.get(), 0, SEEK_END);
    } else if (d_is_csv) {
        write(heading);
    }
}

void log_file::append(const event_fields& fields)
{
    write(d_is_csv ? csv_line(fields) : json_line(fields));
}

void log_file::write(const std::string& line)
{
    const std::string bytes = (d_is_mid_line ? "\n" : "") + line + '\n';
    const size_t written = std::fwrite(bytes.data(), 1, bytes.size(), d_file.get());
    if (written > 0)
        d_is_mid_line = bytes[written - 1] != '\n';
    if (written < bytes.size())
        throw std::system_error(errno, std::generic_category(), "cannot write the log " + d_path);
}

} // namespace gr::sparsefusion::scanning
