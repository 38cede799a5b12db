#include "heap.h"
#include "jd/decompositions.h"
#include "kernels/row_pointers.h"
#include "keyed_sources.h"
#include "separation/alignment/interpolation.h"
#include "separation/stream/stream_separator.h"

namespace gr::sparsefusion::testing {
namespace {

/// A new mixing in every window, and by turns a skew, a pause, a bad sample and silence.
template <class T>
matrix<T> restless_scene(std::mt19937& random, Eigen::Index channels, Eigen::Index window,
                         int windows)
{
    matrix<T> scene(channels, window * windows);
    for (int n = 0; n < windows; ++n) {
        std::vector<double> delays(channels);
        delays[1] = n % 5 == 0 ? 1.5 : 0;
        auto part = scene.middleCols(n * window, window);
        part = remove_delays<T>(two_keyed_sources<T>(random, channels, window), delays);
        if (n % 5 == 1)
            part.leftCols(window / 2) *= 0.01F;
        if (n % 5 == 2)
            part(0, random() % window) = NAN;
        if (n % 5 == 3)
            part.setZero();
    }
    return scene;
}

/// Plays `scene` as a whole stream, in which most windows must be solved.
template <class T>
size_t requests_to_play(stream_separator<T>& separator, const matrix<T>& scene)
{
    matrix<T> outputs(3, 1000);
    const size_t before = heap_requests();
    int solved = 0;
    const Eigen::Index length = scene.cols();
    for (Eigen::Index in = 0, out = 0; out < length;) {
        const Eigen::Index taken =
            separator.write(kernels::rows_of(scene.rightCols(length - in)), length - in);
        in += taken;
        if (taken > 0 && in == length)
            separator.cut();
        solved += separator.solve();
        out += separator.read(kernels::rows_of(outputs), outputs.cols());
    }
    const size_t requests = heap_requests() - before;
    BOOST_TEST(solved >= 16);
    return requests;
}

} // namespace

BOOST_AUTO_TEST_SUITE(memory, *if_heap_is_counted())

BOOST_AUTO_TEST_CASE_TEMPLATE(a_running_separator_leaves_the_heap_alone, T, narrow_types)
{
    constexpr Eigen::Index window = 2048;
    std::mt19937 random(1);
    for (const char* name : { "auto", "amuse", "sobi", "fobi", "jade", "nonstationary", "sparse" })
        for (const int sources : { 0, 3 }) {
            stream_separator<T> separator(3 + sources, sources, parse_method(name), window, true);
            const matrix<T> scene = restless_scene<T>(random, 3 + sources, window, 20);
            const matrix<T> unseen = restless_scene<T>(random, 3 + sources, window, 20);
            BOOST_TEST_CONTEXT(name << " with sources " << sources)
            {
                BOOST_TEST(requests_to_play(separator, scene) > 0U);
                BOOST_TEST(requests_to_play(separator, unseen) == 0U);
            }
        }
}

BOOST_AUTO_TEST_CASE(a_pool_reuses_memory_and_its_blocks_may_outlive_it)
{
    const matrix<double> twice = 2 * matrix<double>::Identity(9, 9);
    matrix<double> kept;
    std::array<size_t, 3> requests{};
    {
        memory_pool pool;
        const memory_pool::scope pooled(pool);
        for (size_t& count : requests) {
            const size_t before = heap_requests();
            log_determinant(twice);
            count = heap_requests() - before;
        }
        kept = inverse(twice);
    }
    BOOST_TEST((requests[0] > 0 && requests[1] == 0 && requests[2] == 0));
    BOOST_TEST(kept.isApprox(twice / 4));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace gr::sparsefusion::testing
