#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace gr::sparsefusion {

/// Threads that last, for work that comes in pieces of a millisecond or less. Copies share them.
///
/// The caller counts as one of them, and a thread that waits does other pieces meanwhile. So work
/// may share out its own parts in turn. It must hold no lock while it does.
///
/// The child of a fork has only the thread that called it, and works alone.
class team
{
public:
    team() = default; ///< the caller alone

    /// 0 is one per core. The threads start when there is first work for them.
    explicit team(size_t threads);

    /// Calls `work(i)` for each i under `count`, in any order, and passes on an exception.
    void for_each(size_t count, const std::function<void(size_t)>& work) const;

    /// The same, with the results in order.
    template <class Work>
    auto map(size_t count, const Work& work) const
    {
        std::vector<decltype(work(count))> results(count);
        for_each(count, [&](size_t i) { results[i] = work(i); });
        return results;
    }

private:
    friend class errand;
    struct job;
    struct state;

    bool is_shared() const;

    std::shared_ptr<state> d_state;
};

/// One piece of work at a time, which a team does while the caller goes on.
class errand
{
public:
    explicit errand(team threads);
    ~errand(); ///< waits

    /// The last one must have been waited for. A team of one does it at once.
    void start(std::function<void()> work);

    bool is_done() const;

    /// Helps until it is done, and passes on its exception.
    void wait();

private:
    team d_team;
    std::unique_ptr<team::job> d_job;
};

} // namespace gr::sparsefusion
