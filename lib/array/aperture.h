#pragma once

#include "array/manifold.h"

namespace gr::sparsefusion::antennas {

/// The principal axes of an array's positions. Phases measure a direction's component, or direction
/// cosine, along each axis in which the array extends, the more finely the further it does.
class aperture
{
public:
    /// Throws std::invalid_argument for a vertical line, which has no azimuth.
    explicit aperture(const std::vector<antenna_array::point>& positions);

    /// The axes that are measured: 1 for a line, 2 for a flat array, or 3.
    int rank() const { return d_rank; }

    /// The longest first. The first that is not measured points to the side that is reported.
    const vector3& axis(int index) const { return d_axes[index]; }

    /// The positions' standard deviation along an axis, in metres.
    double extent(int index) const { return d_extents[index]; }

    vector3 cosines(const vector3& direction) const;

    /// The unit vector whose phases differ least from those of these measured cosines.
    vector3 direction(const vector3& cosines) const;

private:
    vector3 onto_unit_sphere(const vector3& cosines) const;

    std::array<vector3, 3> d_axes;
    vector3 d_extents;
    int d_rank;
};

} // namespace gr::sparsefusion::antennas
