#pragma once

#include <gnuradio/sparsefusion/api.h>
#include <gnuradio/sparsefusion/classifier.h>
#include <gnuradio/sync_block.h>

namespace gr::sparsefusion {

/// Names events from the user's own views, such as one vector per sensor.
///
/// Events arrive as one stream of float or complex vectors per view, or on the port `views`; the
/// streams may be left unconnected. A message is a PDU or its data alone: a vector with the views
/// side by side, or a tuple of views with nil for a missing one. A view that is not finite is
/// missing too.
///
/// Each event gets a dictionary on `events`, with `id`, `label` (nil for a stranger), `score`,
/// `examples` (those that explained it), and `sample` for a stream's item or a PDU's own entries.
/// `enrol` teaches, corrects and saves the model, as signal_classifier's does.
///
/// With a series_model a view is one sensor's raw series. Those of a message may have any length.
class SPARSEFUSION_API somp_classifier : virtual public gr::sync_block
{
public:
    using sptr = std::shared_ptr<somp_classifier>;

    /// `model` is a file, or empty to start with no examples. `view_sizes` and `is_complex` may be
    /// left out if there is a file, and must agree with it otherwise. `strangers` defaults to the
    /// file's choice, or to true.
    static sptr make(const std::string& model, const std::vector<size_t>& view_sizes = {},
                     std::optional<bool> is_complex = {}, std::optional<bool> strangers = {});

    static sptr make(const classifier& model);

    /// The model with all that has been enrolled. Any thread may call this.
    virtual sparsefusion::model taught() const = 0;
};

} // namespace gr::sparsefusion
