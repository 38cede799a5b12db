#include "classifier/contest.h"

#include "classifier/rehearsal.h"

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

/// Per example, whether it is named rightly when all the probes are tried.
std::vector<bool> all_hits(const model& taught, const classifier_settings& settings)
{
    const auto probes = classification::known_probes(taught);
    std::vector<bool> hits(probes.size());
    classification::explainer::make(taught, settings)
        ->rehearse(probes, settings, [&](size_t n, const verdict& result) {
            hits[probes[n].example] = classification::names(result, probes[n].example % 3);
            return true;
        });
    return hits;
}

} // namespace

BOOST_AUTO_TEST_CASE(a_contest_that_stops_early_decides_as_a_full_count_does)
{
    const model taught = overlapping_classes();
    std::mt19937 random(2);
    const auto drawn = [&] {
        const double weight = 0.25 * (random() % 5), width = 1 + 7 * (random() % 2);
        return classifier_settings{ 1 + random() % 6,  kernel_type(random() % 3),
                                    random() % 2 == 0, { weight, 1 - weight },
                                    { width, width },  0.5 + random() % 3 };
    };
    classification::contest best(taught, drawn());
    int changes = 0;
    for (int round = 0; round < 60; ++round) {
        const auto challenger = drawn();
        const auto theirs = all_hits(taught, challenger), ours = all_hits(taught, best.leader());
        double wins = 0, losses = 0;
        for (size_t n = 0; n < ours.size(); ++n) {
            wins += theirs[n] && !ours[n];
            losses += ours[n] && !theirs[n];
        }
        BOOST_TEST(best.mistakes() == size_t(std::count(ours.begin(), ours.end(), false)));
        const double bar = 1.5 * (round % 3 - 1);
        const bool won = best.challenge(challenger, classification::by_a_lead_of(bar));
        BOOST_TEST(won == (wins - losses > bar * std::sqrt(std::max(wins + losses, 1.0))));
        changes += won;
    }
    BOOST_TEST((changes > 5 && changes < 55));
}

} // namespace gr::sparsefusion::testing
