#include <gnuradio/sparsefusion/live_classifier.h>

#include "support/require.h"

namespace gr::sparsefusion {
namespace {

/// Whether a fit takes no more than a few milliseconds, which a stream's buffers absorb.
bool fits_at_once(const model& taught)
{
    constexpr size_t most_examples = 48, most_numbers = 50'000;
    return taught.examples.size() <= most_examples &&
           taught.examples.size() * taught.feature_count() <= most_numbers;
}

} // namespace

live_classifier::live_classifier(classifier start)
    : d_start(start), d_model(start.taught()), d_current(std::move(start))
{
}

live_classifier::~live_classifier()
{
    if (d_fits.valid())
        d_fits.wait();
}

classifier live_classifier::current() const
{
    const std::lock_guard lock(d_publishing);
    return d_current;
}

void live_classifier::publish(classifier fitted)
{
    const std::lock_guard lock(d_publishing);
    d_current = std::move(fitted);
}

classifier live_classifier::settled() const
{
    std::unique_lock lock(d_editing);
    const auto fits = d_fits;
    lock.unlock();
    if (fits.valid())
        fits.get();
    return current();
}

void live_classifier::learn(example added)
{
    edit([added = std::move(added)](model& taught) { taught.learn(added); });
}

void live_classifier::edit(change made)
{
    const std::lock_guard lock(d_editing);
    try {
        made(d_model);
    } catch (...) {
        replay();
        throw;
    }
    d_changes.push_back(std::move(made));
    refit();
}

void live_classifier::undo()
{
    const std::lock_guard lock(d_editing);
    require(!d_changes.empty(), "there is no change to undo");
    d_changes.pop_back();
    replay();
    refit();
}

void live_classifier::replay()
{
    d_model = d_start.taught();
    for (const change& made : d_changes)
        made(d_model);
}

void live_classifier::refit()
{
    if (d_unfitted == 0 && fits_at_once(d_model))
        return publish(classifier(d_model));
    // A fit under way takes up later changes itself. One that failed has left its own unfitted.
    if (d_unfitted++ == 0 || d_fits.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
        d_fits = std::async(std::launch::async, [this] { fit_until_current(); });
}

void live_classifier::fit_until_current()
{
    std::unique_lock lock(d_editing);
    while (const size_t taken = d_unfitted) {
        model latest = d_model;
        lock.unlock();
        publish(classifier(std::move(latest)));
        lock.lock();
        d_unfitted -= taken;
    }
}

} // namespace gr::sparsefusion
