#include "classifier/contest.h"

#include "classifier/rehearsal.h"

#include <cmath>

namespace gr::sparsefusion::classification {
namespace {

bool share_an_explainer(const classifier_settings& a, const classifier_settings& b)
{
    return a.kernel == b.kernel && a.standardize == b.standardize && a.widths == b.widths;
}

} // namespace

contest_rule by_a_lead_of(double errors)
{
    return [errors](double wins, double losses) {
        return wins - losses > errors * std::sqrt(std::max(wins + losses, 1.0));
    };
}

contest::contest(const model& rehearsed, const classifier_settings& favourite)
    : d_model(rehearsed), d_classes(class_numbers(rehearsed)), d_probes(known_probes(rehearsed)),
      d_mistakes(d_probes.size())
{
    appoint(favourite);
}

void contest::appoint(const classifier_settings& leader)
{
    challenge(leader, [](double, double) { return true; });
}

std::shared_ptr<const explainer> contest::explainer_for(const classifier_settings& settings)
{
    if (d_leader_explainer && share_an_explainer(settings, d_leader))
        return d_leader_explainer;
    if (!d_latest_explainer || !share_an_explainer(settings, d_latest)) {
        d_latest_explainer.reset(); // first, so that its memory serves again
        d_latest_explainer = explainer::make(d_model, settings);
        d_latest = settings;
    }
    return d_latest_explainer;
}

bool contest::challenge(const classifier_settings& challenger, const contest_rule& rule)
{
    // The best outcome that is still possible, which each mistake makes worse.
    double wins = d_mistakes, losses = 0;
    if (!rule(wins, losses))
        return false;
    std::vector<explainer::probe> wrong, right;
    std::vector<double> strangeness;
    auto tried = explainer_for(challenger);
    tried->rehearse(d_probes, challenger, [&](size_t n, const verdict& result) {
        const bool named = names(result, d_classes[d_probes[n].example]);
        (named ? right : wrong).push_back(d_probes[n]);
        if (!result.support.empty())
            strangeness.push_back(result.strangeness);
        wins -= !named && n < d_mistakes;
        losses += !named && n >= d_mistakes;
        return rule(wins, losses);
    });
    if (!rule(wins, losses))
        return false;
    d_leader = challenger;
    d_leader_explainer = std::move(tried);
    d_strangeness = std::move(strangeness);
    d_mistakes = wrong.size();
    d_probes = std::move(wrong);
    d_probes.insert(d_probes.end(), right.begin(), right.end());
    return true;
}

} // namespace gr::sparsefusion::classification
