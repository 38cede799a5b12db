#pragma once

#include <gnuradio/sparsefusion/api.h>

#include <array>
#include <complex>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gr::sparsefusion {

/// Where a signal comes from, in degrees.
struct bearing {
    double azimuth = 0;       ///< clockwise from the boresight, from 0 to 360
    double azimuth_error = 0; ///< one standard deviation
    /// Above the horizon. A line cannot tell it, and takes it for 0.
    std::optional<double> elevation;
};

/// How an array heard a transmitter whose direction is known.
struct sighting {
    double azimuth = 0;   ///< degrees
    double frequency = 0; ///< Hz
    std::vector<std::complex<double>> response;
    double elevation = 0;
};

/// The positions of a receiver's antennas, with their calibration if they have one.
///
/// The frame is that of SigMF's spatial extension: x is the boresight, y is to its left and z is
/// up, in metres. An array never changes, is cheap to copy, and may be used from many threads.
class SPARSEFUSION_API antenna_array
{
public:
    using point = std::array<double, 3>;
    using response_vector = std::vector<std::complex<double>>;

    /// From 2 to 64 antennas, in the order of the channels.
    explicit antenna_array(std::vector<point> positions);

    /// The first antenna is on the boresight, and the others follow clockwise.
    static antenna_array circle(int antennas, double radius);

    /// Across the boresight, from left to right.
    static antenna_array line(int antennas, double spacing);

    /// "circle:RADIUS" or "line:SPACING", in metres or with "cm" or "mm", or else a file to load.
    static antenna_array parse(const std::string& description, int antennas);

    /// Reads what save() writes, SigMF metadata with `spatial:element_geometry`, or a table with a
    /// row of x, y and perhaps z for each antenna.
    static antenna_array load(const std::string& path);
    static antenna_array from_text(const std::string& text);

    /// Writes JSON, and replaces the file atomically.
    void save(const std::string& path) const;
    std::string to_text() const;

    const std::vector<point>& positions() const;

    /// Throws std::invalid_argument unless there is an antenna for each channel.
    void check_channels(size_t channels) const;

    /// The steering vector: how the channels hear a plane wave.
    response_vector response(double frequency, double azimuth, double elevation = 0) const;

    /// The direction whose steering vector best matches a mixing column of any scale and phase.
    /// A line reports the half in front of it, and a flat array the half above it.
    ///
    /// `variance` is the expected squared error of the column at unit length, if that is known.
    /// The bearing's error follows from it, or from the misfit if that is greater.
    bearing locate(const response_vector& column, double frequency, double variance = 0) const;

    /// Why bearings at this frequency may be wrong: two directions look alike, or the calibration
    /// was made at another frequency. Throws std::invalid_argument if there can be none at all.
    std::optional<std::string> ambiguity(double frequency) const;

    /// The same positions, corrected by these sightings at about one frequency. One sighting gives
    /// the cables' gains and phases. Enough of them, from enough directions, give the patterns too.
    antenna_array calibrated(const std::vector<sighting>& sightings) const;

    /// What the calibration corrects, in words.
    std::string calibration() const;

private:
    struct state;
    explicit antenna_array(std::shared_ptr<const state> made) : d_state(std::move(made)) {}

    std::shared_ptr<const state> d_state;
};

} // namespace gr::sparsefusion
