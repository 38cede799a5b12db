#include "array/aperture.h"

#include "linalg/decompositions.h"
#include "support/require.h"

namespace gr::sparsefusion::antennas {
namespace {

/// An extent under this share of the longest is taken for an error of the tape measure. Believed,
/// it would let noise choose between front and back.
constexpr double flatness = 0.02;

/// Of a normal and its opposite: the upward one, or the forward one, or the one to the right.
vector3 facing_the_sources(const vector3& normal)
{
    const double lean = std::abs(normal.z()) > M_SQRT1_2  ? normal.z()
                        : std::abs(normal.x()) > flatness ? normal.x()
                                                          : -normal.y();
    return std::copysign(1.0, lean) * normal;
}

} // namespace

aperture::aperture(const std::vector<antenna_array::point>& positions)
{
    vector3 centre = vector3::Zero();
    for (const auto& position : positions)
        centre += vector3(position.data()) / positions.size();
    Eigen::Matrix3d scatter = Eigen::Matrix3d::Zero();
    for (const auto& position : positions) {
        const vector3 arm = vector3(position.data()) - centre;
        scatter += arm * arm.transpose() / positions.size();
    }
    const eigensystem<double> principal = hermitian_eigen(matrix<double>(scatter));
    for (int i = 0; i < 3; ++i) {
        d_axes[i] = principal.vectors.col(i);
        d_extents[i] = std::sqrt(std::max(principal.values[i], 0.0));
    }
    d_rank = (d_extents.array() > flatness * d_extents[0]).count();
    if (d_rank == 1) {
        const vector3 across(d_axes[0].y(), -d_axes[0].x(), 0);
        require(across.norm() > flatness,
                "the antennas stand above one another, so they cannot tell an azimuth");
        d_axes[1] = across.normalized();
    }
    if (d_rank < 3)
        d_axes[d_rank] = facing_the_sources(d_axes[d_rank]);
}

vector3 aperture::cosines(const vector3& direction) const
{
    vector3 result = vector3::Zero();
    for (int i = 0; i < d_rank; ++i)
        result[i] = direction.dot(d_axes[i]);
    return result;
}

vector3 aperture::direction(const vector3& cosines) const
{
    vector3 unit = cosines;
    if (d_rank < 3 && cosines.squaredNorm() <= 1)
        unit[d_rank] = std::sqrt(1 - cosines.squaredNorm());
    else
        unit = onto_unit_sphere(cosines);
    return unit[0] * d_axes[0] + unit[1] * d_axes[1] + unit[2] * d_axes[2];
}

/// Minimizes Σ w_i (u_i − c_i)² over unit vectors u, where w_i is the squared extent. The solution
/// is u_i = w_i c_i / (w_i + λ), and Newton's method on 1/|u| = 1 finds λ from below (Moré and
/// Sorensen 1983).
vector3 aperture::onto_unit_sphere(const vector3& cosines) const
{
    constexpr double tolerance = 1e-9; // of the length
    constexpr int most_rounds = 50;    // a safeguard, since it converges quadratically
    const vector3 weights = (d_extents / d_extents[0]).cwiseAbs2();
    vector3 pulls = vector3::Zero(), unit = vector3::Zero();
    double multiplier = -HUGE_VAL;
    for (int i = 0; i < d_rank; ++i) {
        pulls[i] = weights[i] * (cosines[i] + std::copysign(tolerance, cosines[i]));
        multiplier = std::max(multiplier, std::abs(pulls[i]) - weights[i]);
    }
    for (int round = 0; round < most_rounds; ++round) {
        double slope = 0;
        for (int i = 0; i < d_rank; ++i) {
            unit[i] = pulls[i] / (weights[i] + multiplier);
            slope += unit[i] * unit[i] / (weights[i] + multiplier);
        }
        const double length = unit.norm();
        if (length - 1 < tolerance)
            break;
        multiplier += (length - 1) * length * length / slope;
    }
    return unit.normalized();
}

} // namespace gr::sparsefusion::antennas
