#pragma once

#include <gnuradio/block.h>
#include <gnuradio/sparsefusion/api.h>

namespace gr::sparsefusion {

/// Writes a line to a file for each verdict or PDU on its port `events`, with the command's fields.
class SPARSEFUSION_API event_log : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<event_log>;

    /// \param path CSV if it ends in ".csv", or else JSON lines. An earlier log is added to, and
    /// any other file is refused.
    static sptr make(const std::string& path);
};

} // namespace gr::sparsefusion
