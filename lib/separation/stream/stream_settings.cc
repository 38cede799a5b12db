#include "separation/stream/stream_settings.h"

#include "separation/stream/stream_limits.h"

namespace gr::sparsefusion {

stream_settings stream_settings::checked(bool complex_samples) const
{
    check_stream_shape(channels, condition, window);
    check_source_count(sources, channels);
    require(taps >= 0, "taps is ", taps, ", but must be at least 1, or 0 to choose");
    require(
        taps <= 1 || (complex_samples && !causal), "taps is ", taps,
        ", but a block that is causal or takes real samples has one matrix, so it must be 0 or 1");
    if (!cancelled)
        return *this;
    for (const int port : *cancelled)
        require(port >= 0 && port < ports(), "ports holds ", port, ", but each must be from 0 to ",
                ports() - 1);
    stream_settings settings = *this;
    if (cancelled->empty())
        for (int port = 0; port < sources; ++port)
            settings.cancelled->push_back(port);
    return settings;
}

} // namespace gr::sparsefusion
