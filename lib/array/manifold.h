#pragma once

#include <gnuradio/sparsefusion/antenna_array.h>
#include <gnuradio/sparsefusion/matrix.h>

namespace gr::sparsefusion::antennas {

using vector3 = Eigen::Vector3d;
using response_vector = antenna_array::response_vector;

constexpr size_t most_antennas = 64;
constexpr double degree = M_PI / 180;

/// A calibration is trusted within this share of its frequency. Cables that differ by a quarter of
/// a wavelength are then out by under 5°.
constexpr double calibration_reach = 0.05;

/// Radians per metre.
inline double wavenumber(double frequency) { return 2 * M_PI * frequency / 299'792'458.0; }

/// The unit vector towards a source, and back again. Angles are in degrees.
vector3 towards(double azimuth, double elevation);
double azimuth_of(const vector3& direction);

inline auto as_column(const response_vector& values)
{
    return Eigen::VectorXcd::Map(values.data(), values.size());
}

/// |aᴴb|² / (|a|² |b|²): 1 for vectors that differ only in scale and phase.
double match(const response_vector& a, const response_vector& b);

/// Throws std::invalid_argument unless the column has `size` finite values, not all of them zero.
void check_column(const response_vector& column, size_t size);

/// The array manifold: antenna m hears a plane wave from the direction d as
///
///     a_m(d) = g_m(azimuth of d) · exp(j k p_m · d)
///
/// where p_m is its position, k the wavenumber and g_m its calibration.
struct manifold {
    std::vector<antenna_array::point> positions;
    /// A row per antenna: g_m at even steps of azimuth from 0. One column holds for every azimuth,
    /// and none means no calibration.
    matrix<std::complex<double>> gains;
    double calibrated_at = 0; ///< Hz

    /// Throws std::invalid_argument, naming the fault, unless the fields are valid and agree.
    void check() const;

    size_t size() const { return positions.size(); }

    /// The greatest distance between two antennas.
    double span() const;

    void steer(const vector3& direction, double wavenumber, response_vector& response) const;
};

} // namespace gr::sparsefusion::antennas
