#include <gnuradio/sparsefusion/antenna_array.h>

#include "array/calibration.h"
#include "array/direction_finder.h"
#include "array/geometry_file.h"
#include "array/position_table.h"
#include "support/files.h"
#include "support/require.h"

#include <system_error>

namespace gr::sparsefusion {
namespace {

constexpr size_t most_geometry_bytes = 64 << 20; // SigMF metadata may hold many annotations

void check_shape(int count, const char* dimension, double metres)
{
    require(count >= 2 && static_cast<size_t>(count) <= antennas::most_antennas, "there are ",
            count, " channels, but an array needs from 2 to ", antennas::most_antennas);
    require(std::isfinite(metres) && metres > 0, "the ", dimension, " is ", metres,
            ", but must be above 0");
}

} // namespace

struct antenna_array::state : antennas::direction_finder {
    using direction_finder::direction_finder;
};

antenna_array::antenna_array(std::vector<point> positions)
    : d_state(std::make_shared<state>(antennas::manifold{ std::move(positions), {}, 0 }))
{
}

antenna_array antenna_array::circle(int antennas, double radius)
{
    check_shape(antennas, "radius", radius);
    require(antennas > 2, "a circle needs 3 antennas or more; two are a line");
    std::vector<point> positions;
    for (int m = 0; m < antennas; ++m) {
        const antennas::vector3 place = radius * antennas::towards(360.0 * m / antennas, 0);
        positions.push_back({ place.x(), place.y(), 0 });
    }
    return antenna_array(std::move(positions));
}

antenna_array antenna_array::line(int antennas, double spacing)
{
    check_shape(antennas, "spacing", spacing);
    std::vector<point> positions(antennas);
    for (int m = 0; m < antennas; ++m)
        positions[m] = { 0, ((antennas - 1) / 2.0 - m) * spacing, 0 };
    return antenna_array(std::move(positions));
}

antenna_array antenna_array::parse(const std::string& description, int antennas)
{
    const std::string shape = description.substr(0, description.find(':'));
    if (shape != "circle" && shape != "line") {
        std::error_code unreadable;
        require(std::filesystem::exists(description, unreadable) || unreadable, "the array '",
                description,
                "' is no file, nor like circle:0.2 (its radius) or line:17cm (its spacing)");
        antenna_array loaded = load(description);
        loaded.check_channels(antennas);
        return loaded;
    }
    const auto size = antennas::read_length(description.substr(description.find(':') + 1));
    require(size.has_value(), "the array is '", description,
            "', but must be like circle:0.2 (its radius) or line:17cm (its spacing), or a file");
    return shape == "circle" ? circle(antennas, *size) : line(antennas, *size);
}

antenna_array antenna_array::load(const std::string& path)
try {
    return from_text(read_file(path, most_geometry_bytes));
} catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot read the geometry " + path);
} catch (const std::invalid_argument& error) {
    throw std::invalid_argument("cannot read the geometry " + path + ": " + error.what());
}

antenna_array antenna_array::from_text(const std::string& text)
{
    return antenna_array(std::make_shared<const state>(antennas::decode_geometry(text)));
}

void antenna_array::save(const std::string& path) const
try {
    replace_file(path, to_text());
} catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot write the geometry " + path);
}

std::string antenna_array::to_text() const { return antennas::encode_geometry(d_state->array()); }

const std::vector<antenna_array::point>& antenna_array::positions() const
{
    return d_state->array().positions;
}

void antenna_array::check_channels(size_t channels) const
{
    require(positions().size() == channels, "the geometry has ", positions().size(),
            " antennas, but the stream has ", channels, channels == 1 ? " channel" : " channels");
}

antenna_array::response_vector antenna_array::response(double frequency, double azimuth,
                                                       double elevation) const
{
    require(std::isfinite(frequency + azimuth + elevation),
            "the frequency, azimuth and elevation must be finite");
    response_vector steering;
    d_state->array().steer(antennas::towards(azimuth, elevation), antennas::wavenumber(frequency),
                           steering);
    return steering;
}

bearing antenna_array::locate(const response_vector& column, double frequency,
                              double variance) const
{
    return d_state->locate(column, frequency, variance);
}

std::optional<std::string> antenna_array::ambiguity(double frequency) const
{
    const double calibrated_at = d_state->array().calibrated_at;
    std::ostringstream words;
    if (const auto twins = d_state->grating_lobe(frequency))
        words << "bearings are ambiguous at " << frequency / 1e6
              << " MHz, where the antennas are too far apart: a signal from "
              << std::lround(twins->first) % 360 << "° looks like one from "
              << std::lround(twins->second) % 360 << "°";
    else if (calibrated_at > 0 &&
             std::abs(frequency / calibrated_at - 1) > antennas::calibration_reach)
        words << "the array was calibrated at " << calibrated_at / 1e6 << " MHz, so bearings at "
              << frequency / 1e6 << " MHz may be wrong";
    else
        return std::nullopt;
    return words.str();
}

antenna_array antenna_array::calibrated(const std::vector<sighting>& sightings) const
{
    return antenna_array(
        std::make_shared<const state>(antennas::calibrate(positions(), sightings)));
}

std::string antenna_array::calibration() const
{
    const Eigen::Index steps = d_state->array().gains.cols();
    return steps == 0   ? "nothing"
           : steps == 1 ? "the cables' gains and phases"
                        : "the cables' gains and phases, and the antennas' patterns";
}

} // namespace gr::sparsefusion
