#include "model/model_format.h"

#include "classifier/clusters.h"

#include <boost/test/unit_test.hpp>

namespace gr::sparsefusion::testing {

BOOST_AUTO_TEST_CASE(the_version_1_fixture_opens_whole)
{
    const model loaded = model::load(FIXTURES "/version-1.model");
    BOOST_TEST((loaded.view_sizes == std::vector<size_t>{ 2, 1 }));
    BOOST_TEST((loaded.labels() == std::vector<std::string>{ "door", "Türklingel" }));
    BOOST_TEST((loaded.examples.at(1).features == std::vector<double>{ 1.1, 0.1, 5.5 }));
    BOOST_TEST(loaded.examples.at(1).group == "b.cu8");
    BOOST_TEST(loaded.recipe.settings.at("bins") == 64);
}

BOOST_AUTO_TEST_CASE(a_model_that_is_cut_or_has_any_byte_flipped_is_refused)
{
    const std::string bytes = models::encode_model(clusters().taught(2, 1));
    BOOST_TEST(models::encode_model(models::decode_model(bytes)) == bytes);
    for (size_t n = 0; n < bytes.size(); ++n) {
        std::string flipped = bytes;
        flipped[n] ^= 1 << n % 8;
        BOOST_CHECK_THROW(models::decode_model(flipped), std::invalid_argument);
        BOOST_CHECK_THROW(models::decode_model(bytes.substr(0, n)), std::invalid_argument);
    }
}

BOOST_AUTO_TEST_CASE(text_that_is_not_utf_8_is_refused_before_it_is_learnt)
{
    clusters data;
    model taught = data.taught(1, 1);
    for (const char* label : { "T\xfcr", "\xc0\x80", "\xed\xa0\x80", "cut \xe2\x82" })
        BOOST_CHECK_THROW(taught.learn({ data.draw(0).features, label, "" }),
                          std::invalid_argument);
    BOOST_TEST(taught.examples.size() == 1);
}

} // namespace gr::sparsefusion::testing
