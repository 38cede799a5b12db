#include "clusters.h"
#include "kernels/instruction_sets.h"

#include <gnuradio/sparsefusion/live_classifier.h>

#include <thread>

namespace gr::sparsefusion::testing {

BOOST_AUTO_TEST_CASE(known_classes_are_named_and_strangers_refused)
{
    for (const unsigned each : { 1, 3, 20 }) {
        clusters data;
        const classifier fitted(data.taught(5, each));
        int named = 0, refused = 0;
        for (unsigned n = 0; n < 100; ++n) {
            const example known = data.draw(n % 5);
            named += fitted.classify(known.features).label == known.label;
            refused += !fitted.classify(data.draw(5 + n).features).label;
        }
        BOOST_TEST(named >= 97);
        BOOST_TEST(refused >= (each == 1 ? 60 : 90));
    }
}

BOOST_AUTO_TEST_CASE(one_example_explains_its_gaussian_squared_on_every_instruction_set)
{
    model taught;
    taught.view_sizes = { 2 };
    taught.learn({ { 1, 2 }, "a", "" });
    taught.options.widths = { 4 };
    taught.options.ridge = 0;
    on_every_instruction_set([&] {
        const verdict result = classifier(taught).classify({ 2, 3 });
        BOOST_TEST(std::abs(result.residuals[0] - (1 - std::exp(-2 * 2.0 / 4))) < 1e-6);
    });
}

BOOST_AUTO_TEST_CASE(an_empty_model_knows_nothing)
{
    clusters data;
    const verdict result = classifier(data.taught(0, 0)).classify(data.draw(0).features);
    BOOST_TEST(!result.label);
    BOOST_TEST(result.score == 0);
}

BOOST_AUTO_TEST_CASE(near_copies_in_one_group_do_not_tighten_the_threshold)
{
    clusters data;
    model grouped = data.taught(0, 0);
    for (unsigned recording = 0; recording < 4; ++recording) {
        example copy = data.draw(0);
        copy.group = std::to_string(recording);
        for (int n = 0; n < 5; ++n) {
            copy.features[n] += 1e-3;
            grouped.learn(copy);
        }
    }
    model ungrouped = grouped;
    for (auto& copy : ungrouped.examples)
        copy.group.clear();
    const auto fresh = data.draw(0).features;
    BOOST_TEST(classifier(grouped).classify(fresh).label.has_value());
    BOOST_TEST(!classifier(ungrouped).classify(fresh).label);
}

BOOST_AUTO_TEST_CASE(the_threshold_keeps_to_its_bounds)
{
    model taught = clusters().taught(3, 3);
    taught.options.least_threshold = 0.97;
    BOOST_TEST(classifier(taught).taught().settings.value_or(classifier_settings()).threshold ==
               0.97);
}

BOOST_AUTO_TEST_CASE(a_model_too_large_for_gram_matrices_still_names)
{
    clusters data;
    model taught = data.taught(3, 2000);
    taught.settings = classifier(data.taught(3, 5)).taught().settings;
    const classifier fitted(taught);
    for (unsigned kind = 0; kind < 3; ++kind)
        BOOST_TEST(fitted.classify(data.draw(kind).features).nearest == kind);
}

BOOST_AUTO_TEST_CASE(a_small_live_classifier_learns_at_once)
{
    clusters data;
    live_classifier live(data.taught(2, 3));
    live.learn(data.draw(7));
    BOOST_TEST((live.current().classify(data.draw(7).features).label == "class 7"));
    BOOST_CHECK_THROW(live.learn({ { 1, 2 }, "too short", "" }), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(one_limited_view_makes_a_stranger)
{
    model taught = clusters().taught(3, 3);
    taught.options.weights = { 1e-3, 1 };
    auto event = taught.examples[0].features;
    event[0] += 50;
    BOOST_TEST(classifier(taught).classify(event).label.has_value());
    taught.options.view_limits = { 0.6, 1 };
    const verdict result = classifier(taught).classify(event);
    BOOST_TEST((!result.label && result.example == 0));
    BOOST_TEST((result.example_residuals.at(0) > 0.99 && result.example_residuals.at(1) < 0.01));
}

BOOST_AUTO_TEST_CASE(every_change_to_a_live_classifier_can_be_undone)
{
    for (const unsigned each : { 2, 30 }) { // fitted at once, and on another thread
        live_classifier live(clusters().taught(2, each));
        live.edit([](model& taught) { taught.rename("class 0", "bell"); });
        live.edit([](model& taught) { taught.remove_label("class 1"); });
        BOOST_CHECK_THROW(live.edit([](model& taught) {
            taught.remove_label("bell");
            taught.remove_label("absent");
        }),
                          std::invalid_argument);
        BOOST_TEST((live.settled().labels() == std::vector<std::string>{ "bell" }));
        live.undo();
        BOOST_TEST((live.settled().labels() == std::vector<std::string>{ "bell", "class 1" }));
        live.undo();
        BOOST_TEST(live.settled().labels().front() == "class 0");
        BOOST_CHECK_THROW(live.undo(), std::invalid_argument);
    }
}

BOOST_AUTO_TEST_CASE(a_live_classifier_loses_no_example_from_any_thread)
{
    live_classifier live(clusters().taught(2, 20));
    const auto teach = [&](unsigned kind) {
        clusters data;
        for (int n = 0; n < 30; ++n) {
            live.learn(data.draw(kind));
            live.current().classify(data.draw(0).features);
        }
    };
    std::thread other(teach, 5);
    teach(6);
    other.join();
    BOOST_TEST(live.settled().taught().examples.size() == 100);
    BOOST_TEST((live.current().classify(clusters().draw(5).features).label == "class 5"));
}

} // namespace gr::sparsefusion::testing
