#pragma once

#include <gnuradio/block.h>
#include <gnuradio/sparsefusion/api.h>

namespace gr::sparsefusion {

/// Plays the PDUs on its port `signals` one after another as one stream, for a decoder: each
/// centred, levelled and resampled, with quiet gaps between. With no events it sends nothing.
///
/// A dictionary on the port `select` replaces the choice with its `label` and `source`.
class SPARSEFUSION_API event_player : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<event_player>;

    /// \param sample_rate of the output, in Hz
    /// \param label plays only events of this name; "unknown" is strangers, and "" is all
    /// \param source plays only this emitter; -1 is all
    static sptr make(double sample_rate = 250e3, const std::string& label = "",
                     int64_t source = -1);

    /// These hold for the events to come. Any thread may call them.
    virtual void set_label(const std::string& label) = 0;
    virtual void set_source(int64_t source) = 0;
};

} // namespace gr::sparsefusion
