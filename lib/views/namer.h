#pragma once

#include "classifier/teacher.h"
#include "views/views.h"

#include <gnuradio/sparsefusion/signal_verdict.h>

namespace gr::sparsefusion::views {

/// Names transmissions, groups the strangers among them, and can be taught.
class SPARSEFUSION_API namer
{
public:
    /// Throws std::invalid_argument unless it is a radio model.
    explicit namer(const classifier& start);

    /// All but the id and the kind. This is the costly part, and many threads may call it at once.
    signal_verdict judge(const events::baseband& signal) const;

    /// Gives a verdict its id and kind, and takes its features. Call it in the events' order.
    void record(signal_verdict& judged);

    const std::shared_ptr<classification::teacher>& teaching() const { return d_teacher; }

private:
    std::optional<classifier> d_starter; ///< names what the taught examples do not
    std::shared_ptr<classification::teacher> d_teacher;
};

} // namespace gr::sparsefusion::views
