#include "array/direction_finder.h"

#include "support/require.h"

namespace gr::sparsefusion::antennas {
namespace {

/// Neighbours on the grid differ by at most this phase, in radians rms over the antennas, and by
/// this much in a direction cosine, which is fine enough for the antennas' patterns.
constexpr double grid_phase = 0.5, grid_cosine = 0.2;

/// A peak is half a step from the grid in each of up to three axes, and loses the squared phase.
constexpr double grid_loss = 3 * grid_phase * grid_phase / 4;

/// Directions that differ by less than this phase, in radians rms, are on one lobe.
constexpr double lobe_phase = 1.0;

/// Frequencies share a grid while the phase across the array differs by under this many radians.
constexpr double shared_phase = 0.1;

/// Scattering 20 dB under the direct wave moves a match by about 0.03, so a lobe within that of
/// the true one can be taken for it.
constexpr double confusable_match = 0.97;

/// In degrees. A line at the usual half wavelength confuses its two ends, so it is only asked about
/// sources this near to its normal. Sources are tried at steps of the second.
constexpr int line_sector = 60, ambiguity_step = 5;

/// These bound the time of one bearing, and the memory of the grids (32 MB).
constexpr size_t most_lobes = 16, most_ascents = 50, most_kept_weights = 1 << 22;

double degrees_apart(double a, double b) { return std::abs(std::remainder(a - b, 360)); }

} // namespace

direction_finder::direction_finder(manifold array)
    : d_array((array.check(), std::move(array))), d_aperture(d_array.positions),
      d_span(d_array.span())
{
}

double direction_finder::checked_wavenumber(double frequency) const
{
    require(std::isfinite(frequency) && frequency > 0, "the frequency is ", frequency,
            ", but a bearing needs one above 0");
    const double wavelengths = d_span * wavenumber(frequency) / (2 * M_PI);
    require(wavelengths <= most_wavelengths, "at ", frequency / 1e6, " MHz the array spans ",
            std::round(wavelengths), " wavelengths, but may span ", most_wavelengths,
            "; are its positions in metres?");
    return wavenumber(frequency);
}

bearing direction_finder::locate(const response_vector& column, double frequency,
                                 double variance) const
{
    check_column(column, d_array.size());
    require(variance >= 0, "the variance is ", variance, ", but must be at least 0");
    const double k = checked_wavenumber(frequency);
    const peak best = peaks(column, k).front();
    bearing result{ azimuth_of(best.direction), azimuth_error(best, k, variance), {} };
    if (d_aperture.rank() > 1)
        result.elevation = std::asin(std::clamp(best.direction.z(), -1.0, 1.0)) / degree;
    return result;
}

std::optional<std::pair<double, double>> direction_finder::grating_lobe(double frequency) const
{
    const double k = checked_wavenumber(frequency), reach = std::sin(line_sector * degree);
    response_vector heard;
    for (int azimuth = 0; azimuth < 360; azimuth += ambiguity_step) {
        const vector3 cosines = d_aperture.cosines(towards(azimuth, 0));
        if (d_aperture.rank() == 1 && cosines.norm() > reach)
            continue;
        const vector3 source = d_aperture.direction(cosines);
        d_array.steer(source, k, heard);
        for (const peak& rival : peaks(heard, k))
            if (rival.match > confusable_match &&
                phase_distance(rival.direction, source, k) > lobe_phase)
                return std::pair(azimuth_of(source), azimuth_of(rival.direction));
    }
    return std::nullopt;
}

std::shared_ptr<const direction_finder::grid> direction_finder::grid_for(double wavenumber) const
{
    const long key = std::max(1L, std::lround(wavenumber * d_span / shared_phase));
    const std::lock_guard lock(d_mutex);
    if (const auto known = d_grids.find(key); known != d_grids.end())
        return known->second;
    auto made = std::make_shared<const grid>(make_grid(key * shared_phase / d_span));
    if (made->weights.size() * d_grids.size() > most_kept_weights)
        d_grids.clear();
    return d_grids[key] = made;
}

/// A lattice of direction cosines, less the cells that hold no real direction.
direction_finder::grid direction_finder::make_grid(double wavenumber) const
{
    vector3 step = vector3::Zero();
    Eigen::Vector3i reach = Eigen::Vector3i::Zero();
    for (int i = 0; i < d_aperture.rank(); ++i) {
        step[i] = std::min(grid_phase / (wavenumber * d_aperture.extent(i)), grid_cosine);
        reach[i] = static_cast<int>(std::ceil(1 / step[i]));
    }
    grid made;
    response_vector steering;
    const auto consider = [&](const vector3& centre) {
        const vector3 nearest = (centre.cwiseAbs() - step / 2).cwiseMax(0);
        const vector3 furthest = centre.cwiseAbs() + step / 2;
        if (nearest.squaredNorm() > 1 || (d_aperture.rank() == 3 && furthest.squaredNorm() < 1))
            return;
        d_array.steer(made.directions.emplace_back(d_aperture.direction(centre)), wavenumber,
                      steering);
        const double length = as_column(steering).norm();
        for (const auto& value : steering)
            made.weights.emplace_back(length > 0 ? std::conj(value) / length : 0);
    };
    for (int a = -reach[0]; a <= reach[0]; ++a)
        for (int b = -reach[1]; b <= reach[1]; ++b)
            for (int c = -reach[2]; c <= reach[2]; ++c)
                consider(step.cwiseProduct(vector3(a, b, c)));
    return made;
}

/// The peaks of the lobes that could be the highest, with the highest first.
std::vector<direction_finder::peak> direction_finder::peaks(const response_vector& column,
                                                            double wavenumber) const
{
    const auto coarse = grid_for(wavenumber);
    const Eigen::VectorXcf unit = as_column(column).normalized().cast<std::complex<float>>();

    std::vector<std::pair<float, size_t>> starts;
    float highest = 0;
    for (size_t point = 0; point < coarse->directions.size(); ++point) {
        const auto weights =
            Eigen::VectorXcf::Map(&coarse->weights[point * unit.size()], unit.size());
        const float power = std::norm(weights.cwiseProduct(unit).sum());
        highest = std::max(highest, power);
        if (power >= (1 - grid_loss) * highest)
            starts.emplace_back(power, point);
    }
    std::sort(starts.rbegin(), starts.rend());

    std::vector<peak> found;
    for (const auto& [power, point] : starts) {
        if (power < (1 - grid_loss) * highest || found.size() == most_lobes)
            break;
        const vector3& start = coarse->directions[point];
        if (std::none_of(found.begin(), found.end(), [&](const peak& known) {
                return phase_distance(known.direction, start, wavenumber) < lobe_phase;
            }))
            found.push_back(climb(start, column, wavenumber));
    }
    std::stable_sort(found.begin(), found.end(),
                     [](const peak& a, const peak& b) { return a.match > b.match; });
    return found;
}

/// Fisher scoring with a step that halves when it overshoots. Near a peak the logarithm of the
/// match falls by Σ (k e_i δ_i)², where e_i is the extent and δ_i the error in the cosine.
direction_finder::peak direction_finder::climb(const vector3& start, const response_vector& column,
                                               double wavenumber) const
{
    constexpr double nudge = 1e-6, tolerance = 1e-4; // of a direction cosine; 0.006°
    response_vector steering;
    const auto match_at = [&](const vector3& direction) {
        d_array.steer(direction, wavenumber, steering);
        return match(steering, column);
    };
    peak top{ start, match_at(start) };
    for (size_t round = 0; round < most_ascents && top.match > 0; ++round) {
        vector3 step = vector3::Zero();
        for (int i = 0; i < d_aperture.rank(); ++i) {
            const double rise = match_at(top.direction + nudge * d_aperture.axis(i)) - top.match;
            step[i] =
                rise / (nudge * top.match * 2 * std::pow(wavenumber * d_aperture.extent(i), 2));
        }
        for (const vector3 cosines = d_aperture.cosines(top.direction);; step /= 2) {
            const vector3 next = d_aperture.direction(cosines + step);
            if (!((next - top.direction).norm() > tolerance && step.norm() > nudge * nudge))
                return top;
            if (const double there = match_at(next); there > top.match) {
                top = { next, there };
                break;
            }
        }
    }
    return top;
}

/// The rms difference of two directions' phases over the antennas, before any wrapping.
double direction_finder::phase_distance(const vector3& a, const vector3& b, double wavenumber) const
{
    double total = 0;
    for (int i = 0; i < d_aperture.rank(); ++i)
        total += std::pow((a - b).dot(d_aperture.axis(i)) * d_aperture.extent(i), 2);
    return wavenumber * std::sqrt(total);
}

/// The Cramér-Rao bound on each direction cosine, σ / (k e_i), carried to the azimuth by the
/// unscented transform (Julier and Uhlmann 1997), which still holds at a line's ends.
///
/// σ² is the variance of one of the column's 2 (m − 1) free real numbers. The misfit holds those
/// that the direction did not absorb, and so also measures scattering and a poor calibration.
double direction_finder::azimuth_error(const peak& best, double wavenumber, double variance) const
{
    const double numbers = 2.0 * (d_array.size() - 1), fitted = std::min(d_aperture.rank(), 2);
    const double sigma = std::sqrt(
        std::max(std::min(variance, 1.0) / numbers, (1 - best.match) / (numbers - fitted)));
    const vector3 cosines = d_aperture.cosines(best.direction);
    const double azimuth = azimuth_of(best.direction);
    double total = 0;
    for (int i = 0; i < d_aperture.rank(); ++i)
        for (const double sign : { -1, 1 }) {
            const vector3 moved =
                cosines + vector3::Unit(i) * sign * sigma / (wavenumber * d_aperture.extent(i));
            total += std::pow(degrees_apart(azimuth_of(d_aperture.direction(moved)), azimuth), 2);
        }
    return std::sqrt(total / 2);
}

} // namespace gr::sparsefusion::antennas
