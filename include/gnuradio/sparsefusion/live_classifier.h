#pragma once

#include <gnuradio/sparsefusion/api.h>
#include <gnuradio/sparsefusion/classifier.h>

#include <future>
#include <mutex>

namespace gr::sparsefusion {

/// A classifier that learns while a stream runs. Any thread may call any method.
class SPARSEFUSION_API live_classifier
{
public:
    explicit live_classifier(classifier start);
    explicit live_classifier(model taught) : live_classifier(classifier(std::move(taught))) {}
    ~live_classifier();

    /// The latest classifier. Never waits for a fit.
    classifier current() const;

    /// The classifier that knows every example given so far. Waits for a fit under way.
    classifier settled() const;

    /// Checks and adds an example. A small model knows it on return; a large one is fitted on
    /// another thread, so that the caller's stream does not stall.
    void learn(example added);

private:
    void fit_pending();

    mutable std::mutex d_mutex;
    classifier d_current;
    std::vector<example> d_pending;  ///< given, but not yet in d_current
    std::shared_future<void> d_fits; ///< ready once d_pending is empty
};

} // namespace gr::sparsefusion
