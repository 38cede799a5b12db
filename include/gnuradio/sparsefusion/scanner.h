#pragma once

#include <gnuradio/block.h>
#include <gnuradio/sparsefusion/antenna_array.h>
#include <gnuradio/sparsefusion/classifier.h>

namespace gr::sparsefusion {

/// Finds every transmission in a band, separates those that meet, and gives each an emitter's
/// number, a bearing and a name.
///
/// Verdicts leave on the message port `events` as dictionaries, and on `signals` as PDUs with the
/// transmission's clean samples. The port `enrol` teaches it while it runs.
class SPARSEFUSION_API scanner : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<scanner>;

    /// \param sample_rate in Hz
    /// \param channels coherent ones, from 1 to 64
    /// \param model a model file, "common", or "" to start with no examples
    /// \param array "circle:RADIUS", "line:SPACING" or a geometry file; "" gives no bearings
    /// \param frequency of the stream's centre, in Hz; 0 takes it from rx_freq tags
    /// \param pause the seconds of silence that end an event; 0 goes by its bandwidth
    /// \param interval the seconds per event of a signal that goes on
    /// \param live whether to leave out the weakest signals rather than hold up the stream
    /// \param threads 0 is one per core; the events do not depend on it
    static sptr make(double sample_rate, int channels = 1, const std::string& model = "",
                     const std::string& array = "", double frequency = 0, double pause = 0,
                     double interval = 1.0, bool live = false, size_t threads = 0);

    /// The same, from a classifier and an array that many blocks may share.
    static sptr make(double sample_rate, int channels, const classifier& model,
                     const std::optional<antenna_array>& array = {}, double frequency = 0,
                     double pause = 0, double interval = 1.0, bool live = false,
                     size_t threads = 0);

    /// A change of either ends the events under way. Any thread may call them.
    virtual void set_sample_rate(double sample_rate) = 0;
    virtual void set_frequency(double frequency) = 0;

    /// The model with all that the block has been taught. Any thread may call it.
    virtual model taught() const = 0;
};

} // namespace gr::sparsefusion
