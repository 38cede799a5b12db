#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace gr::sparsefusion {

/// Cuts `count` items into batches and shares them among `threads` (0: one per core). Each
/// thread calls `make_worker()` once, and the result as `worker(first, count)` for each batch.
template <class MakeWorker>
void in_batches(size_t count, size_t batch, size_t threads, const MakeWorker& make_worker)
{
    std::atomic<size_t> next{ 0 };
    const auto work = [&] {
        auto worker = make_worker();
        for (size_t first = next.fetch_add(batch); first < count; first = next.fetch_add(batch))
            worker(first, std::min(batch, count - first));
    };
    constexpr size_t most_threads = 256;
    const size_t wanted = threads ? threads : std::thread::hardware_concurrency();
    std::vector<std::future<void>> helpers;
    for (size_t n = 1; n < std::min(wanted, most_threads) && n * batch < count; ++n)
        helpers.push_back(std::async(std::launch::async, work));
    work();
    for (auto& helper : helpers)
        helper.get();
}

} // namespace gr::sparsefusion
