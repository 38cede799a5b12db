#include "support/team.h"

#include <boost/test/unit_test.hpp>
#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <numeric>

namespace gr::sparsefusion {
namespace {

/// The sum of the numbers under count², each added in a piece of a piece.
size_t nested_sum(const team& threads, size_t count)
{
    const auto sum = [](const std::vector<size_t>& values) {
        return std::accumulate(values.begin(), values.end(), size_t(0));
    };
    return sum(threads.map(count, [&](size_t row) {
        return sum(threads.map(count, [&](size_t column) { return row * count + column; }));
    }));
}

} // namespace

BOOST_AUTO_TEST_CASE(a_team_does_each_piece_once_though_pieces_share_out_their_own)
{
    for (const size_t size : { 1, 2, 5 }) {
        const team threads(size);
        errand beside(threads);
        for (size_t count = 0; count < 30; ++count) {
            size_t theirs = 1;
            beside.start([&] { theirs = nested_sum(threads, count); });
            const size_t ours = nested_sum(threads, count);
            beside.wait();
            BOOST_TEST(ours == count * count * (count * count - 1) / 2);
            BOOST_TEST(theirs == ours);
        }
    }
}

BOOST_AUTO_TEST_CASE(an_errand_runs_beside_its_caller_who_then_helps_with_it)
{
    const team threads(2);
    errand beside(threads);
    std::promise<void> started, helped;
    beside.start([&] {
        started.set_value();
        threads.for_each(2, [&](size_t piece) { // the first ends only if another does the second
            piece == 0 ? helped.get_future().wait() : helped.set_value();
        });
    });
    started.get_future().wait();
    beside.wait();
    BOOST_TEST(beside.is_done());
}

BOOST_AUTO_TEST_CASE(a_team_passes_on_exceptions_and_goes_on_working)
{
    const team threads(3);
    const auto fail = [](size_t piece) {
        if (piece % 7 == 6)
            throw std::range_error("a piece failed");
    };
    for (const size_t count : { 7, 100 })
        BOOST_CHECK_THROW(threads.for_each(count, fail), std::range_error);
    errand beside(threads);
    beside.start([&] { fail(6); });
    BOOST_CHECK_THROW(beside.wait(), std::range_error);
    BOOST_TEST(nested_sum(threads, 10) == 4950);
}

BOOST_AUTO_TEST_CASE(the_child_of_a_fork_works_alone_and_can_drop_its_team)
{
    team threads(3);
    BOOST_TEST(nested_sum(threads, 10) == 4950);
    const pid_t child = fork();
    if (child == 0) {
        size_t done = 0;
        threads.for_each(10, [&](size_t piece) { done += piece; });
        threads = {};
        _exit(done == 45 ? 0 : 1);
    }
    int status = 1;
    waitpid(child, &status, 0);
    BOOST_TEST(status == 0);
}

} // namespace gr::sparsefusion
