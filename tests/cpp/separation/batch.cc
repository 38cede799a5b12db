#include "random.h"
#include "separation/rows.h"

#include <gnuradio/sparsefusion/separation.h>

#include <boost/test/unit_test.hpp>

using namespace gr::sparsefusion;

namespace {

/// Heavy-tailed sources, each with an echo of its own length, in a random mixture.
template <class T>
struct echoing_mixture {
    echoing_mixture(Eigen::Index sources, Eigen::Index channel_count, Eigen::Index samples)
        : channels(channel_count, samples)
    {
        std::mt19937 random(samples);
        matrix<T> rows = testing::gaussian<T>(random, sources, samples);
        rows = rows.cwiseProduct(rows.cwiseAbs());
        for (Eigen::Index i = 0; i < sources; ++i)
            for (Eigen::Index t = i + 1; t < samples; ++t)
                rows(i, t) += real_of<T>(0.7) * rows(i, t - i - 1);
        mixing = testing::gaussian<wide<T>>(random, channel_count, sources);
        apply_matrix<T>(mixing, rows, channels);
    }

    matrix<T> channels;
    matrix<wide<T>> mixing;
};

} // namespace

BOOST_AUTO_TEST_SUITE(whole_recordings)

BOOST_AUTO_TEST_CASE_TEMPLATE(are_separated_and_rebuilt, T, testing::sample_types)
{
    for (const auto& [sources, samples] : { std::pair(3, 17001), std::pair(9, 4003) }) {
        const echoing_mixture<T> mixture(sources, sources + 1, samples);
        const auto found = separate<T>(mixture.channels);
        BOOST_TEST_REQUIRE(found.unmixing.rows() == sources);
        BOOST_TEST(amari_index(found.unmixing, mixture.mixing) < 0.02);
        BOOST_TEST(
            found.channels_of(found.sources_of(mixture.channels)).isApprox(mixture.channels, 1e-4));
        BOOST_TEST(found.sources_of(found.without(mixture.channels, { 1 })).row(1).isZero(1e-3));
    }
}

BOOST_AUTO_TEST_CASE(give_the_same_bits_on_any_number_of_threads)
{
    const echoing_mixture<float> mixture(2, 2, 70001);
    for (const char* name : { "auto", "sobi", "fobi", "jade", "nonstationary", "sparse" }) {
        separation_options options;
        options.condition = parse_method(name);
        const auto alone = separate<float>(mixture.channels, options);
        options.threads = 2;
        BOOST_TEST((separate<float>(mixture.channels, options).unmixing == alone.unmixing), name);
    }
}

BOOST_AUTO_TEST_CASE(may_hold_noise_groups_or_nothing)
{
    std::mt19937 random(1);
    echoing_mixture<float> mixture(3, 6, 5000);
    mixture.channels += 0.1 * testing::gaussian<float>(random, 6, 5000);
    separation_options options;
    options.sources = 3;
    BOOST_TEST(separate<float>(mixture.channels, options).noise.mean() == 0.01,
               boost::test_tools::tolerance(0.2));
    options.groups.emplace();
    BOOST_TEST(separate<float>(mixture.channels, options).group_sizes.size() == 3U);
    BOOST_TEST(separate<float>(matrix<float>::Ones(3, 200)).unmixing.rows() == 0);
}

BOOST_AUTO_TEST_SUITE_END()
