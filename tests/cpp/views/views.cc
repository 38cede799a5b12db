#include "views/lines.h"
#include "views/modulation.h"
#include "views/namer.h"
#include "views/symbol_clock.h"

#include <boost/test/unit_test.hpp>

#include <random>

namespace gr::sparsefusion::testing {
namespace {

using namespace views;

constexpr double heard_rate = 100e3;

template <class Wave>
baseband heard(size_t length, unsigned seed, const Wave& wave)
{
    std::mt19937 random(seed);
    std::normal_distribution<float> noise(0, 0.05);
    baseband signal{ {}, heard_rate, heard_rate, 0.005 };
    for (size_t t = 0; t < length; ++t) {
        const float q = noise(random), i = noise(random); // compilers order arguments differently
        signal.values.push_back(wave(t, random) + sample(i, q));
    }
    return signal;
}

baseband fsk(size_t samples_each, int tones, unsigned seed)
{
    double tone = 0, phase = 0;
    return heard(2000, seed, [&](size_t t, std::mt19937& random) {
        tone = t % samples_each ? tone : 2.0 * (random() % tones) / (tones - 1) - 1;
        return sample(std::polar(1.0, phase += 0.7 * tone));
    });
}

baseband keyed(size_t samples_each, unsigned seed)
{
    bool is_long = false;
    return heard(2000, seed, [&](size_t t, std::mt19937& random) {
        is_long = t % samples_each ? is_long : random() % 2 == 0;
        return sample(3 * (t % samples_each) < (is_long ? 2 : 1) * samples_each);
    });
}

} // namespace

BOOST_AUTO_TEST_CASE(a_planted_line_is_found_to_a_twentieth_of_a_bin_and_noise_has_none)
{
    for (const double frequency : { 0.0317, 0.1254, 0.4 }) {
        const line_detector lines(heard(900, 1, [&](size_t t, auto&) {
                                      return sample(std::polar(0.04, 2 * M_PI * frequency * t + 1));
                                  }).values);
        const line found = lines.refined(lines.strongest(0.01, 0.5).value_or(0));
        BOOST_TEST(std::abs(found.frequency - frequency) < 0.05 / 900);
        BOOST_TEST(std::abs(found.amplitude - std::polar(0.04, 1.0)) < 0.01);
    }
    for (unsigned seed = 0; seed < 10; ++seed)
        BOOST_TEST(!line_detector(heard(900, seed, [](size_t, auto&) { return sample(); }).values)
                        .strongest(0.01, 0.5));
}

BOOST_AUTO_TEST_CASE(fsk_shows_its_symbol_rate_and_its_number_of_tones)
{
    for (const int tones : { 2, 4 }) {
        const modulation found = measure_modulation(prepared(fsk(8, tones, 2)));
        BOOST_TEST(std::abs(found.symbol_rate.value_or(0) / (heard_rate / 8) - 1) < 0.002);
        const double kurtosis = found.inside.value_or(modulation::interior()).tones;
        BOOST_TEST(std::abs(kurtosis - (tones == 2 ? 1 : 1.64)) < 0.2);
    }
}

BOOST_AUTO_TEST_CASE(a_slow_chirp_has_a_symbol_rate_and_a_siren_has_none)
{
    constexpr size_t length = 8192, sweep = 6000;
    const auto swept = [](const auto& frequency_at) {
        double phase = 0;
        return measure_modulation(prepared(heard(length, 5, [&](size_t t, auto&) {
            phase += 2 * M_PI * frequency_at(t);
            return sample(std::polar(1.0, phase));
        })));
    };
    const modulation chirp = swept([](size_t t) { return 0.5 * (t % sweep) / sweep - 0.25; });
    BOOST_TEST((chirp.clock == clock_type::chirp));
    for (const double start : { -1.5, -1.25, -1.0 })
        BOOST_TEST(!swept([&](size_t t) {
                        return 0.25 * std::sin(start + 2.5 * t / length);
                    }).symbol_rate);
}

BOOST_AUTO_TEST_CASE(keying_has_a_rate_only_if_its_edges_keep_to_one)
{
    std::mt19937 random(3);
    std::vector<run> regular, irregular;
    for (double n = 0, at = 0; n < 40; n += 1 + random() % 3) {
        regular.push_back({ 50 * n, 50 * n + 20 });
        at += std::uniform_real_distribution<double>(40, 200)(random);
        irregular.push_back({ at, at + 20 });
    }
    BOOST_TEST(keying_rate(regular, 2).value_or(0) == 1 / 50.0, boost::test_tools::tolerance(1e-9));
    BOOST_TEST(!keying_rate(irregular, 2));
}

BOOST_AUTO_TEST_CASE(any_samples_give_views_that_a_model_takes)
{
    model taught = empty_model(heard_rate);
    BOOST_TEST(taught.feature_count() == models::radio_feature_count);
    for (const size_t length : { 1, 2, 7, 66, 67, 130, 700, 4100 })
        for (const float level : { 0.0F, 1.0F })
            for (const double noise : { 0.0, 0.3, 1e3 }) {
                baseband signal{ samples(length, level), heard_rate, heard_rate / (1 + length % 3),
                                 noise };
                if (noise > 0)
                    signal.values =
                        heard(length, 4, [&](size_t, auto&) { return sample(level); }).values;
                taught.learn({ describe(signal), "any", "" });
                BOOST_TEST(std::isfinite(taught.examples.back().features.back()));
            }
}

BOOST_AUTO_TEST_CASE(like_strangers_share_a_kind_which_is_named_at_once)
{
    namer names(classifier(open_model("")));
    const auto verdict_on = [&](const baseband& signal) {
        signal_verdict judged = names.judge(signal);
        names.record(judged);
        return judged;
    };
    for (unsigned seed = 0; seed < 3; ++seed) {
        BOOST_TEST((verdict_on(fsk(8, 2, seed)).kind == 0));
        BOOST_TEST((verdict_on(fsk(10, 2, seed)).kind == 1));
        BOOST_TEST((verdict_on(keyed(30, seed)).kind == 2));
    }
    BOOST_CHECK_THROW(names.teaching()->teach_kind("meter", 3), std::invalid_argument);
    names.teaching()->teach_kind("meter", 0);
    const signal_verdict known = verdict_on(fsk(8, 2, 9)), cousin = verdict_on(fsk(10, 2, 9));
    BOOST_TEST((known.label == "meter" && !known.kind && known.disagreeing.empty()));
    BOOST_TEST((!cousin.label && cousin.nearest == "meter" && cousin.kind == 1));
    BOOST_TEST(cousin.disagreeing.at(0) == "symbol rate");
}

BOOST_AUTO_TEST_CASE(what_is_taught_on_top_of_the_starter_model_comes_first_and_keeps_it)
{
    namer names(classifier(open_model("common")));
    signal_verdict first = names.judge(keyed(30, 1));
    BOOST_TEST((first.label == "on-off keying"));
    names.record(first);
    names.teaching()->teach("doorbell");
    const namer reopened(classifier(names.teaching()->classifier().settled().taught()));
    BOOST_TEST((reopened.judge(keyed(30, 2)).label == "doorbell"));
    BOOST_TEST((reopened.judge(fsk(8, 2, 2)).label == "FSK"));
}

} // namespace gr::sparsefusion::testing
