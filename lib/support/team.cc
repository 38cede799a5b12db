#include "support/team.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <utility>

namespace gr::sparsefusion {
namespace {

/// Every new job wakes them all, and no stage of a stream has pieces enough for more.
constexpr size_t largest_team = 16;

} // namespace

struct team::job {
    job(size_t count, std::function<void(size_t)> work) : count(count), work(std::move(work)) {}

    const size_t count;
    const std::function<void(size_t)> work;
    std::atomic<size_t> next{ 0 };
    std::atomic<bool> is_done{ false };
    size_t threads_in_it = 0;
    std::exception_ptr error;
};

struct team::state {
    explicit state(size_t size) : size(size) {}

    const size_t size;
    const pid_t process = getpid();
    std::atomic<bool> is_ending{ false };
    std::mutex mutex; ///< guards the rest, and the jobs' members that are not atomic
    std::condition_variable changed;
    std::vector<job*> open; ///< those with pieces left, the latest last
    std::vector<std::thread> workers;

    ~state()
    {
        {
            const std::lock_guard lock(mutex);
            is_ending = true;
        }
        changed.notify_all();
        for (std::thread& worker : workers)
            worker.join();
    }

    void offer(job& offered)
    {
        {
            const std::lock_guard lock(mutex);
            while (workers.size() < std::min(size - 1, offered.count))
                workers.emplace_back([this] { work_until(is_ending, nullptr); });
            open.push_back(&offered);
        }
        changed.notify_all();
    }

    /// Does the pieces of its `own` job first, and then those of the latest.
    void work_until(const std::atomic<bool>& is_over, job* own)
    {
        std::unique_lock lock(mutex);
        while (!is_over) {
            if (open.empty())
                changed.wait(lock);
            else
                work_on(own && own->next < own->count ? *own : *open.back(), is_over, lock);
        }
    }

    void work_on(job& taken, const std::atomic<bool>& is_over, std::unique_lock<std::mutex>& lock)
    {
        ++taken.threads_in_it;
        lock.unlock();
        std::exception_ptr error;
        try {
            for (size_t piece = 0; !is_over && (piece = taken.next++) < taken.count;) {
                if (piece + 1 == taken.count)
                    close(taken);
                taken.work(piece);
            }
        } catch (...) {
            error = std::current_exception();
        }
        lock.lock();
        if (error)
            taken.error = std::move(error);
        if (--taken.threads_in_it == 0 && taken.next >= taken.count) {
            taken.is_done = true;
            changed.notify_all();
        }
    }

    void close(job& exhausted)
    {
        const std::lock_guard lock(mutex);
        open.erase(std::find(open.begin(), open.end(), &exhausted));
    }

    void finish(job& own)
    {
        work_until(own.is_done, &own);
        if (own.error)
            std::rethrow_exception(own.error);
    }
};

team::team(size_t threads)
{
    const size_t size =
        std::min<size_t>(threads > 0 ? threads : std::thread::hardware_concurrency(), largest_team);
    if (size > 1)
        d_state.reset(new state(size), [](const state* ended) {
            if (ended->process == getpid()) // a fork's child would wait for threads that it lacks
                delete ended;
        });
}

bool team::is_shared() const { return d_state && d_state->process == getpid(); }

void team::for_each(size_t count, const std::function<void(size_t)>& work) const
{
    if (count < 2 || !is_shared()) {
        for (size_t piece = 0; piece < count; ++piece)
            work(piece);
        return;
    }
    job shared(count, std::cref(work));
    d_state->offer(shared);
    d_state->finish(shared);
}

errand::errand(team threads) : d_team(std::move(threads)) {}

errand::~errand()
{
    if (d_job && d_team.is_shared())
        d_team.d_state->work_until(d_job->is_done, d_job.get());
}

void errand::start(std::function<void()> work)
{
    if (!d_team.is_shared())
        return work();
    auto started = std::make_unique<team::job>(1, [work = std::move(work)](size_t) { work(); });
    d_team.d_state->offer(*started);
    d_job = std::move(started);
}

bool errand::is_done() const { return !d_job || d_job->is_done; }

void errand::wait()
{
    if (!is_done() && !d_team.is_shared())
        throw std::runtime_error("the process forked while other threads were at work on this");
    if (const auto ended = std::move(d_job); ended && d_team.is_shared())
        d_team.d_state->finish(*ended);
}

} // namespace gr::sparsefusion
