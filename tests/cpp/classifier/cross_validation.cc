#include "classifier/cross_validation.h"
#include "classifier/strangers.h"

#include <boost/test/unit_test.hpp>

#include <random>

namespace gr::sparsefusion::testing {
namespace {

model overlapping_classes()
{
    std::mt19937 random(1);
    model taught;
    taught.view_sizes = { 2, 2 };
    for (int n = 0; n < 90; ++n) {
        std::vector<double> features(4);
        for (double& feature : features)
            feature = std::normal_distribution<double>()(random);
        features[n % 3] += 1.5;
        taught.learn({ features, std::to_string(n % 3), "" });
    }
    return taught;
}

/// Per example, whether it is named rightly when all the held-out examples are tried.
std::vector<bool> all_hits(const model& taught, const classifier_settings& settings)
{
    const auto cases = classification::leave_group_out(taught);
    std::vector<bool> hits(cases.size());
    classification::explainer::make(taught, settings)
        ->explain_held_out(cases, settings, [&](size_t n, const verdict& result) {
            hits[cases[n].example] =
                !result.support.empty() && result.nearest == cases[n].example % 3;
            return true;
        });
    return hits;
}

} // namespace

BOOST_AUTO_TEST_CASE(a_validation_that_stops_early_decides_as_a_full_count_does)
{
    using namespace classification;
    const model taught = overlapping_classes();
    std::mt19937 random(2);
    auto cases = leave_group_out(taught);
    const auto drawn = [&] {
        const double weight = 0.25 * (random() % 5), width = 1 + 7 * (random() % 2);
        return classifier_settings{ 1 + random() % 6,  kernel_type(random() % 3),
                                    random() % 2 == 0, { weight, 1 - weight },
                                    { width, width },  0.5 + random() % 3 };
    };
    int stops = 0;
    for (int round = 0; round < 60; ++round) {
        const auto settings = drawn();
        const auto hits = all_hits(taught, settings);
        const size_t mistakes = std::count(hits.begin(), hits.end(), false),
                     enough = 20 + round / 2;
        const validation tried =
            validate(taught, settings, explainer::make(taught, settings), cases, enough);
        BOOST_TEST(tried.mistakes == std::min(mistakes, enough));
        BOOST_TEST(tried.lost == tried.mistakes);
        for (size_t n = 0; n < tried.verdicts.size(); ++n)
            BOOST_TEST(hits[tried.cases[n].example] == (n >= tried.mistakes));
        stops += tried.verdicts.size() < cases.size();
        cases = tried.cases;
    }
    BOOST_TEST((stops > 5 && stops < 55));
}

BOOST_AUTO_TEST_CASE(confusion_is_the_share_of_pairs_in_the_wrong_order)
{
    const auto as_strange_as = [](const std::vector<double>& values) {
        std::vector<verdict> verdicts(values.size());
        for (size_t n = 0; n < values.size(); ++n)
            verdicts[n].strangeness = values[n];
        return verdicts;
    };
    const auto known = as_strange_as({ 0.1, 0.5 });
    BOOST_TEST(classification::confusion(known, as_strange_as({ 0.6, 0.9 })) == 0);
    BOOST_TEST(classification::confusion(known, as_strange_as({ 0.3, 0.9 })) == 0.25);
    BOOST_TEST(classification::confusion(known, {}) == 0);
}

} // namespace gr::sparsefusion::testing
