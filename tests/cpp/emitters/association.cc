#include "emitters/association.h"
#include "separation/alignment/lag_vote.h"

#include <boost/test/unit_test.hpp>

namespace gr::sparsefusion::testing {

using events::relation;
using events::span;

/// A block at the end of a second of two antennas, and tracks to set in it.
struct planted_band {
    static constexpr int bins = 1024;
    static constexpr span throughout{ 0, 1'000'000 };
    events::spectrogram past{ 2, bins, 8, 4 };
    events::block now{ past, { 1e6, 1e3, {}, 1 }, {}, throughout, throughout, {}, {}, {} };

    /// A flat spectrum, whose column makes that angle with the first antenna's.
    static events::track flat(const span& band, float density, const span& when, double angle = 0)
    {
        events::fragment piece;
        piece.when = piece.counted = when;
        piece.shape = { band, events::row_array::Constant(band.length(), density) };
        piece.place = events::occupancy(piece.shape);
        piece.power = piece.level = piece.shape.total();
        piece.heard = { Eigen::Vector2cd(std::cos(angle), std::sin(angle)),
                        events::spatial_matrix::Zero(2, 2) };
        events::track result;
        result.add(piece, bins);
        return result;
    }
};

BOOST_FIXTURE_TEST_SUITE(association, planted_band)

BOOST_AUTO_TEST_CASE(neighbours_from_one_mast_are_two_only_if_a_valley_parts_them)
{
    const events::track lower = flat({ 100, 200 }, 1, throughout);
    const auto relation_to = [&](const span& band) {
        return events::relation_of(now, lower, flat(band, 1, throughout), false);
    };
    BOOST_TEST((relation_to({ 200, 280 }) == relation::part));
    BOOST_TEST((relation_to({ 210, 290 }) == relation::none));
}

BOOST_AUTO_TEST_CASE(a_sideband_from_the_same_direction_is_keyed_with_its_carrier)
{
    const span when{ 200'000, 500'000 };
    const events::track carrier = flat({ 100, 106 }, 70, when);
    const auto relation_to = [&](const span& time) {
        return events::relation_of(now, carrier, flat({ 120, 160 }, 1, time), false);
    };
    BOOST_TEST((relation_to(when) == relation::part));
    BOOST_TEST((relation_to({ 300'000, 400'000 }) == relation::none));
}

BOOST_AUTO_TEST_CASE(a_rough_column_is_near_within_its_variance)
{
    const events::response known = flat({ 0, 8 }, 1, throughout).heard,
                           off = flat({ 0, 8 }, 1, throughout, 0.4).heard,
                           far = flat({ 0, 8 }, 1, throughout, 0.8).heard;
    BOOST_TEST(!known.is_near(off));
    BOOST_TEST(known.is_near(off, 0.1));
    BOOST_TEST(!known.is_near(far, 0.9));
}

BOOST_AUTO_TEST_CASE(fitted_delays_count_only_where_the_vote_saw_them)
{
    const std::vector<lag_estimate> vote{ {}, { 0, 0.6, 0.1 }, { 0, -0.2, 0.1 } };
    BOOST_TEST(bears_out(vote, { 0, 0.5, 0 }));
    BOOST_TEST(!bears_out(vote, { 0, 0, 0.3 }));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace gr::sparsefusion::testing
