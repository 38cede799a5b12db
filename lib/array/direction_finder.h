#pragma once

#include "array/aperture.h"

#include <map>
#include <mutex>

namespace gr::sparsefusion::antennas {

/// Finds the plane wave that best explains a mixing column r: the direction d that maximizes
/// |a(d)ᴴr|² / |a(d)|², which is the maximum-likelihood estimate when r's errors are white (Van
/// Trees 2002). A coarse grid finds the lobes, and an ascent from each finds its peak. Threads may
/// share one.
class direction_finder
{
public:
    /// The widest array, in wavelengths. The grid grows with the square of it.
    static constexpr double most_wavelengths = 64;

    explicit direction_finder(manifold array);

    const manifold& array() const { return d_array; }

    bearing locate(const response_vector& column, double frequency, double variance) const;

    /// The azimuths of two directions that the array would confuse, if there are any.
    std::optional<std::pair<double, double>> grating_lobe(double frequency) const;

private:
    struct peak {
        vector3 direction;
        double match;
    };

    /// Directions that cover every lobe, with their steering vectors, conjugated and at unit
    /// length.
    struct grid {
        std::vector<vector3> directions;
        std::vector<std::complex<float>> weights;
    };

    double checked_wavenumber(double frequency) const;
    std::shared_ptr<const grid> grid_for(double wavenumber) const;
    grid make_grid(double wavenumber) const;
    std::vector<peak> peaks(const response_vector& column, double wavenumber) const;
    peak climb(const vector3& start, const response_vector& column, double wavenumber) const;
    double phase_distance(const vector3& a, const vector3& b, double wavenumber) const;
    double azimuth_error(const peak& best, double wavenumber, double variance) const;

    manifold d_array;
    aperture d_aperture;
    double d_span;
    mutable std::mutex d_mutex;
    mutable std::map<long, std::shared_ptr<const grid>> d_grids; ///< by rounded wavenumber
};

} // namespace gr::sparsefusion::antennas
