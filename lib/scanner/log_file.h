#pragma once

#include "support/files.h"

#include <gnuradio/sparsefusion/scan_event.h>

namespace gr::sparsefusion::scanning {

/// A file of events, a line each: CSV if its name ends in ".csv", or else JSON. It only ever grows,
/// and each line is handed to the system whole.
class log_file
{
public:
    /// Throws std::system_error if it cannot be written, and std::invalid_argument if it exists and
    /// is no such log.
    explicit log_file(std::string path);

    /// Throws std::system_error.
    void append(const event_fields& fields);

private:
    void write(const std::string& line);

    std::string d_path;
    bool d_is_csv;
    open_file d_file;
    bool d_is_mid_line = false; ///< a crash or a full disk cut the last line short
};

} // namespace gr::sparsefusion::scanning
