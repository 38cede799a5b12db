#pragma once

#include <gnuradio/sparsefusion/api.h>
#include <gnuradio/sparsefusion/classifier.h>

#include <functional>
#include <future>
#include <mutex>

namespace gr::sparsefusion {

/// A classifier that learns and is corrected while a stream runs. Any thread may call any method.
///
/// A small model knows of a change on return. A large one is fitted on another thread, so that the
/// caller's stream does not stall.
class SPARSEFUSION_API live_classifier
{
public:
    /// It may be applied again after an undo, so it must own what it refers to.
    using change = std::function<void(model&)>;

    explicit live_classifier(classifier start);
    explicit live_classifier(model taught) : live_classifier(classifier(std::move(taught))) {}
    ~live_classifier();

    /// The latest classifier. Never waits for a fit.
    classifier current() const;

    /// The classifier that knows every change so far. Waits for a fit under way.
    classifier settled() const;

    /// Checks and adds an example.
    void learn(example added);

    /// Changes the model, as by model::teach, rename or merge. One that throws changes nothing.
    void edit(change made);

    /// Takes back the latest change that still stands. Throws std::invalid_argument if none does.
    void undo();

private:
    void replay();
    void refit();
    void fit_until_current();
    void publish(classifier fitted);

    const classifier d_start;

    mutable std::mutex d_editing; ///< guards the four below
    model d_model;                ///< d_start's, after d_changes
    std::vector<change> d_changes;
    size_t d_unfitted = 0;           ///< the changes and undos that d_current does not know of
    std::shared_future<void> d_fits; ///< ready once that is 0

    mutable std::mutex d_publishing;
    classifier d_current;
};

} // namespace gr::sparsefusion
