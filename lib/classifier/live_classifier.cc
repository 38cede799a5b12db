#include <gnuradio/sparsefusion/live_classifier.h>

#include "model/model_checks.h"

namespace gr::sparsefusion {
namespace {

classifier with_examples(const classifier& earlier, const std::vector<example>& added)
{
    model taught = earlier.taught();
    for (const auto& example : added)
        taught.learn(example);
    return classifier(std::move(taught));
}

/// Whether a fit takes no more than a few milliseconds, which a stream's buffers absorb.
bool fits_at_once(const model& taught)
{
    return taught.examples.size() < 48 && taught.examples.size() * taught.feature_count() < 50'000;
}

} // namespace

live_classifier::live_classifier(classifier start) : d_current(std::move(start)) {}

live_classifier::~live_classifier()
{
    if (d_fits.valid())
        d_fits.wait();
}

classifier live_classifier::current() const
{
    const std::lock_guard lock(d_mutex);
    return d_current;
}

classifier live_classifier::settled() const
{
    std::unique_lock lock(d_mutex);
    const auto fits = d_fits;
    lock.unlock();
    if (fits.valid())
        fits.get();
    return current();
}

void live_classifier::learn(example added)
{
    const std::lock_guard lock(d_mutex);
    models::check_example(d_current.taught(), added);
    models::check_example_count(d_current.taught(),
                                d_current.taught().examples.size() + d_pending.size() + 1);
    if (d_pending.empty() && fits_at_once(d_current.taught())) {
        d_current = with_examples(d_current, { std::move(added) });
        return;
    }
    d_pending.push_back(std::move(added));
    // A fit under way takes up new examples itself. One that failed left its examples pending.
    if (d_pending.size() == 1 ||
        d_fits.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
        d_fits = std::async(std::launch::async, [this] { fit_pending(); });
}

void live_classifier::fit_pending()
{
    std::unique_lock lock(d_mutex);
    while (!d_pending.empty()) {
        const auto earlier = d_current;
        const auto added = d_pending;
        lock.unlock();
        auto later = with_examples(earlier, added);
        lock.lock();
        d_current = std::move(later);
        d_pending.erase(d_pending.begin(), d_pending.begin() + added.size());
    }
}

} // namespace gr::sparsefusion
