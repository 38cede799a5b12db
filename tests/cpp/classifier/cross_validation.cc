#include "classifier/cross_validation.h"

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
    validation best;
    best.cases = leave_group_out(taught);
    const auto challenge = [&](const classifier_settings& settings, double lead) {
        return race(
            truths(taught), settings, explainer::make(taught, settings), best,
            [&](double wins, double losses, size_t) { return mcnemar(wins, losses) > lead; });
    };
    const auto drawn = [&] {
        const double weight = 0.25 * (random() % 5), width = 1 + 7 * (random() % 2);
        return classifier_settings{ 1 + random() % 6,  kernel_type(random() % 3),
                                    random() % 2 == 0, { weight, 1 - weight },
                                    { width, width },  0.5 + random() % 3 };
    };
    best = challenge(drawn(), -HUGE_VAL).value_or(best);
    int changes = 0;
    for (int round = 0; round < 60; ++round) {
        const auto challenger = drawn();
        const auto theirs = all_hits(taught, challenger), ours = all_hits(taught, best.settings);
        double wins = 0, losses = 0;
        for (size_t n = 0; n < ours.size(); ++n) {
            wins += theirs[n] && !ours[n];
            losses += ours[n] && !theirs[n];
        }
        BOOST_TEST(best.mistakes == size_t(std::count(ours.begin(), ours.end(), false)));
        const double lead = 1.5 * (round % 3 - 1);
        const auto won = challenge(challenger, lead);
        BOOST_TEST(won.has_value() ==
                   (wins - losses > lead * std::sqrt(std::max(wins + losses, 1.0))));
        changes += won.has_value();
        best = won.value_or(best);
    }
    BOOST_TEST((changes > 5 && changes < 55));
}

} // namespace gr::sparsefusion::testing
