#pragma once

#include "classifier/explainer.h"

namespace gr::sparsefusion::classification {

/// Whether a challenger should lead, given the probes that only it names rightly (wins) and those
/// that only the leader does (losses). Fewer wins or more losses must never turn a no into a yes.
using contest_rule = std::function<bool(double wins, double losses)>;

/// A sign test: the challenger must lead by more than this many standard errors.
contest_rule by_a_lead_of(double errors);

/// With few examples most differences are luck, so this is what a change usually needs.
constexpr double clear_lead = 1.5;

/// Keeps the best settings so far, as judged on the same probes.
class contest
{
public:
    /// `rehearsed` must outlive the contest.
    contest(const model& rehearsed, const classifier_settings& favourite);

    const model& rehearsed() const { return d_model; }
    const std::vector<size_t>& classes() const { return d_classes; } ///< per example
    const std::vector<explainer::probe>& probes() const { return d_probes; }
    const classifier_settings& leader() const { return d_leader; }
    size_t mistakes() const { return d_mistakes; } ///< the leader's

    /// The leader's strangeness for each probe that it has a verdict on, in no order.
    const std::vector<double>& strangeness() const { return d_strangeness; }

    /// Whether the leader makes so few mistakes that nothing can clearly beat it.
    bool decided() const { return !by_a_lead_of(clear_lead)(d_mistakes, 0); }

    /// Returns whether the challenger now leads. It meets the leader's mistakes first, and is
    /// dropped as soon as it cannot win, so most challengers cost few probes.
    bool challenge(const classifier_settings& challenger,
                   const contest_rule& rule = by_a_lead_of(clear_lead));

    /// Makes these settings the leader, however they do.
    void appoint(const classifier_settings& leader);

    /// An explainer for the settings. The leader's and the latest are kept, as they are costly.
    std::shared_ptr<const explainer> explainer_for(const classifier_settings& settings);

private:
    const model& d_model;
    std::vector<size_t> d_classes;
    std::vector<explainer::probe> d_probes; ///< those that the leader names wrongly come first
    size_t d_mistakes;
    std::vector<double> d_strangeness;
    classifier_settings d_leader;
    classifier_settings d_latest;
    std::shared_ptr<const explainer> d_leader_explainer;
    std::shared_ptr<const explainer> d_latest_explainer;
};

} // namespace gr::sparsefusion::classification
