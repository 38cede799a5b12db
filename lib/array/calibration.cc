#include "array/calibration.h"

#include "linalg/decompositions.h"
#include "support/require.h"

#include <map>

namespace gr::sparsefusion::antennas {
namespace {

using complex_matrix = matrix<std::complex<double>>;

constexpr size_t most_sightings = 100'000;

/// Patterns are tabulated every 5°.
constexpr int pattern_steps = 72;

/// Fewer bearings cannot vouch for one another. Coupled dipoles' patterns have about three lobes.
constexpr Eigen::Index fewest_pattern_bearings = 8;

/// Patterns must at least halve the squared error of sightings that were left out.
constexpr double least_pattern_gain = 2;

/// The kernels that are tried: widths in degrees, and ridges for errors from −40 dB to 0 dB.
constexpr std::array kernel_widths{ 15.0, 30.0, 60.0 };
constexpr std::array kernel_ridges{ 1e-4, 1e-3, 1e-2, 1e-1, 1.0 };

/// With more than this share of the sightings unexplained, a bearing or a position is wrong.
/// Scattering 10 dB under the direct wave leaves half as much.
constexpr double most_misfit = 0.2;

double common_frequency(const std::vector<sighting>& sightings)
{
    double lowest = HUGE_VAL, highest = 0;
    for (const sighting& seen : sightings) {
        require(std::isfinite(seen.frequency) && seen.frequency > 0, "a sighting's frequency is ",
                seen.frequency, ", but must be above 0");
        lowest = std::min(lowest, seen.frequency);
        highest = std::max(highest, seen.frequency);
    }
    require(highest <= lowest * (1 + 2 * calibration_reach), "the sightings run from ",
            lowest / 1e6, " to ", highest / 1e6,
            " MHz, but a calibration holds for one band; make one for each");
    return (lowest + highest) / 2;
}

/// A row of unit length per sighting: its response, divided by the ideal one.
complex_matrix quotients(const manifold& ideal, const std::vector<sighting>& sightings)
{
    complex_matrix rows(sightings.size(), ideal.size());
    response_vector steering;
    for (size_t s = 0; s < sightings.size(); ++s) {
        const sighting& seen = sightings[s];
        check_column(seen.response, ideal.size());
        require(std::isfinite(seen.azimuth) && std::abs(seen.elevation) <= 90, "a sighting is at ",
                seen.azimuth, "° and ", seen.elevation, "° of elevation, which is no direction");
        ideal.steer(towards(seen.azimuth, seen.elevation), wavenumber(seen.frequency), steering);
        for (size_t m = 0; m < ideal.size(); ++m)
            rows(s, m) = seen.response[m] * std::conj(steering[m]);
        rows.row(s).normalize();
    }
    return rows;
}

/// How the gains depart from the cables' at each bearing.
struct departures {
    std::vector<double> azimuths;
    complex_matrix values; ///< a row for each
};

/// Sightings within a degree are averaged, so that none is predicted from its own repeat.
departures by_bearing(const complex_matrix& rows, const complex_matrix& cables,
                      const std::vector<sighting>& sightings)
{
    std::map<long, std::vector<size_t>> groups;
    for (size_t s = 0; s < sightings.size(); ++s)
        groups[(std::lround(std::fmod(sightings[s].azimuth, 360)) + 360) % 360].push_back(s);
    departures result{ {}, complex_matrix::Zero(groups.size(), rows.cols()) };
    for (const auto& [rounded, members] : groups) {
        double shift = 0;
        for (const size_t s : members) {
            const auto turn = std::polar(1.0, -std::arg(cables.row(0).dot(rows.row(s))));
            result.values.row(result.azimuths.size()) +=
                (turn * rows.row(s) - cables) / static_cast<double>(members.size());
            shift += std::remainder(sightings[s].azimuth - rounded, 360) / members.size();
        }
        result.azimuths.push_back(rounded + shift);
    }
    return result;
}

/// The periodic (von Mises) kernel, with its width in degrees.
complex_matrix azimuth_kernel(const std::vector<double>& rows, const std::vector<double>& columns,
                              double width)
{
    complex_matrix kernel(rows.size(), columns.size());
    for (size_t i = 0; i < rows.size(); ++i)
        for (size_t j = 0; j < columns.size(); ++j)
            kernel(i, j) = std::exp((std::cos((rows[i] - columns[j]) * degree) - 1) /
                                    std::pow(width * degree, 2));
    return kernel;
}

struct pattern_fit {
    double error = HUGE_VAL; ///< squared, per bearing that was left out
    double width = 0;
    complex_matrix coefficients;
};

/// The width and the ridge with the least leave-one-out error. With K the kernel plus the ridge,
/// row i's error is (K⁻¹Y)_i / (K⁻¹)_ii.
pattern_fit fit_patterns(const departures& seen)
{
    pattern_fit best;
    for (const double width : kernel_widths)
        for (const double ridge : kernel_ridges) {
            complex_matrix kernel = azimuth_kernel(seen.azimuths, seen.azimuths, width);
            kernel.diagonal().array() += ridge;
            const complex_matrix precision = inverse(kernel);
            pattern_fit fit{ 0, width, product(precision, seen.values) };
            fit.error = fit.coefficients.rowwise()
                            .squaredNorm()
                            .cwiseQuotient(precision.diagonal().cwiseAbs2())
                            .mean();
            if (fit.error < best.error)
                best = std::move(fit);
        }
    return best;
}

} // namespace

manifold calibrate(const std::vector<antenna_array::point>& positions,
                   const std::vector<sighting>& sightings)
{
    require(!sightings.empty() && sightings.size() <= most_sightings, "there are ",
            sightings.size(), " sightings, but a calibration takes from 1 to ", most_sightings);
    manifold result{ positions, {}, common_frequency(sightings) };
    const complex_matrix rows = quotients(result, sightings);
    const complex_matrix scatter =
        product(complex_matrix(rows.transpose()), complex_matrix(rows.conjugate()));
    complex_matrix cables = hermitian_eigen(scatter).vectors.col(0).transpose();
    cables *= std::polar(1.0, -std::arg(cables(0, 0)));

    const departures seen = by_bearing(rows, cables, sightings);
    double misfit = seen.values.squaredNorm() / seen.values.rows();
    complex_matrix gains = cables;
    if (seen.values.rows() >= fewest_pattern_bearings) {
        const pattern_fit fit = fit_patterns(seen);
        if (least_pattern_gain * fit.error < misfit) {
            std::vector<double> steps(pattern_steps);
            for (int step = 0; step < pattern_steps; ++step)
                steps[step] = 360.0 * step / pattern_steps;
            gains = product(azimuth_kernel(steps, seen.azimuths, fit.width), fit.coefficients);
            gains.rowwise() += cables.row(0);
            misfit = fit.error;
        }
    }
    require(misfit <= most_misfit,
            "no one calibration explains these sightings. Check their bearings, which run "
            "clockwise, the order of the antennas, and the array's size");
    result.gains = gains.transpose() * std::sqrt(positions.size());
    return result;
}

} // namespace gr::sparsefusion::antennas
