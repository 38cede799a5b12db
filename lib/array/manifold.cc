#include "array/manifold.h"

#include "support/require.h"

namespace gr::sparsefusion::antennas {

vector3 towards(double azimuth, double elevation)
{
    const double level = std::cos(elevation * degree);
    return { std::cos(azimuth * degree) * level, -std::sin(azimuth * degree) * level,
             std::sin(elevation * degree) };
}

double azimuth_of(const vector3& direction)
{
    return std::fmod(std::atan2(-direction.y(), direction.x()) / degree + 360, 360);
}

double match(const response_vector& a, const response_vector& b)
{
    const auto x = as_column(a), y = as_column(b);
    const double powers = x.squaredNorm() * y.squaredNorm();
    return powers > 0 ? std::norm(x.dot(y)) / powers : 0;
}

void check_column(const response_vector& column, size_t size)
{
    require(column.size() == size, "the response has ", column.size(),
            " values, but the array has ", size, " antennas");
    require(std::isnormal(match(column, column)), "the response must be finite and not all zero");
}

void manifold::check() const
{
    require(size() >= 2 && size() <= most_antennas, "the array has ", size(),
            " antennas, but must have from 2 to ", most_antennas);
    for (size_t m = 0; m < size(); ++m) {
        require(vector3(positions[m].data()).allFinite(), "the position of antenna ", m,
                " is not finite");
        for (size_t other = 0; other < m; ++other)
            require(positions[other] != positions[m], "antennas ", other, " and ", m,
                    " have the same position");
    }
    if (gains.size() == 0)
        return;
    require(static_cast<size_t>(gains.rows()) == size(), "the calibration is of ", gains.rows(),
            " antennas, but there are ", size(), " positions");
    require(gains.allFinite() && gains.colwise().squaredNorm().minCoeff() > 0,
            "the calibration's gains must be finite and not all zero");
    require(std::isfinite(calibrated_at) && calibrated_at > 0, "the calibration's frequency is ",
            calibrated_at, ", but must be above 0");
}

double manifold::span() const
{
    double greatest = 0;
    for (const auto& a : positions)
        for (const auto& b : positions)
            greatest = std::max(greatest, (vector3(a.data()) - vector3(b.data())).norm());
    return greatest;
}

void manifold::steer(const vector3& direction, double wavenumber, response_vector& response) const
{
    response.resize(size());
    for (size_t m = 0; m < size(); ++m)
        response[m] = std::polar(1.0, wavenumber * direction.dot(vector3(positions[m].data())));
    const Eigen::Index steps = gains.cols();
    if (steps == 0)
        return;
    const double place = steps == 1 ? 0 : azimuth_of(direction) / 360 * steps;
    const auto before = static_cast<Eigen::Index>(place);
    const double part = place - before;
    for (size_t m = 0; m < size(); ++m)
        response[m] *=
            (1 - part) * gains(m, before % steps) + part * gains(m, (before + 1) % steps);
}

} // namespace gr::sparsefusion::antennas
