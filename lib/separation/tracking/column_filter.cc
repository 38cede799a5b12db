#include "separation/tracking/column_filter.h"

#include "separation/tracking/small_inverse.h"

namespace gr::sparsefusion {
namespace {

/// A new column's variance, and that of its velocity: a tenth of a radian in 256 samples.
constexpr double new_position = 0.1, new_velocity = 1.5e-7;

/// Agilities, in rad² per sample³. A new column's suits Rayleigh fading with a Doppler spread of
/// 10⁻⁴ of the sample rate, and the limits one of 3 · 10⁻⁴ and of 10⁻⁶.
constexpr double new_agility = 2.4e-11, most_agility = 6e-10, least_agility = 2e-17;

/// The share of a velocity that outlasts a step, so that what no sample shows comes to rest.
constexpr double velocity_kept = 0.97;

/// Within its reach a column turns by at most so many radians, and its prediction gains at most
/// this variance.
constexpr double longest_turn = 0.35, most_surprise = 8e-3;

/// Nepers by which an agility changes in one step, if the innovations point the same way; and the
/// cosine between them that leaves it as it is.
constexpr double adaptation = 0.4;
constexpr double settled_cosine = 0.08;

/// A correction of this squared length (33°) in one step is no motion, but another source.
constexpr double lost_column = 0.3;

template <class Matrix>
void erase_column(Matrix& values, Eigen::Index j)
{
    const Eigen::Index after = values.cols() - 1 - j;
    values.middleCols(j, after) = values.rightCols(after).eval();
    values.conservativeResize(Eigen::NoChange, values.cols() - 1);
}

template <class Matrix>
void erase_row(Matrix& values, Eigen::Index i)
{
    const Eigen::Index after = values.rows() - 1 - i;
    values.middleRows(i, after) = values.bottomRows(after).eval();
    values.conservativeResize(values.rows() - 1, Eigen::NoChange);
}

} // namespace

double column_filter::reach(Index j) const
{
    return std::min(std::cbrt(most_surprise / d_agility[j]),
                    longest_turn / (d_velocities.col(j).norm() + 1e-30));
}

void column_filter::add(const column<W>& direction)
{
    const Index count = d_columns.cols();
    for (matrix<W>* each : { &d_columns, &d_velocities, &d_last_innovations })
        each->conservativeResizeLike(matrix<W>::Zero(direction.size(), count + 1));
    d_columns.col(count) = direction;
    d_agility.conservativeResizeLike(column<double>::Constant(count + 1, new_agility));
    for (matrix<double>* each : { &d_position, &d_cross, &d_velocity }) {
        each->conservativeResizeLike(matrix<double>::Zero(count + 1, count + 1));
        each->row(count) = each->diagonal().transpose().eval(); // it was outside the span
    }
    d_position.row(count).array() += new_position / 10; // and the new source leaked into them
    restart(count);
    normalize();
}

void column_filter::restart(Index j)
{
    d_velocities.col(j).setZero();
    d_position.col(j).setConstant(new_position);
    d_cross.col(j).setZero();
    d_velocity.col(j).setConstant(new_velocity);
    d_agility[j] = std::max(d_agility[j], new_agility);
}

std::vector<Eigen::Index> column_filter::restart_lost_columns(const column_errors& errors)
{
    std::vector<Index> lost;
    for (Index j = 0; j < d_columns.cols(); ++j)
        if ((d_columns.lazyProduct(errors.leaks.col(j)) + errors.outside.col(j)).squaredNorm() >
            lost_column) {
            restart(j);
            lost.push_back(j);
        }
    return lost;
}

void column_filter::absorb(Index i, Index j, W share)
{
    d_columns.col(i) += d_columns.col(j) * share;
    restart(i);
}

void column_filter::remove(Index j)
{
    for (matrix<W>* each : { &d_columns, &d_velocities, &d_last_innovations })
        erase_column(*each, j);
    for (matrix<double>* each : { &d_position, &d_cross, &d_velocity }) {
        erase_column(*each, j);
        erase_row(*each, j);
    }
    erase_row(d_agility, j);
    normalize();
}

void column_filter::predict(double samples)
{
    if (samples * d_direction < 0) {
        d_direction = -d_direction;
        d_cross = -d_cross;
    }
    d_velocities *= velocity_kept;
    d_columns += samples * d_velocities;
    for (Index j = 0; j < d_agility.size(); ++j) {
        const double gained = d_agility[j] * std::abs(samples); // by the velocity's variance
        auto position = d_position.col(j).array(), cross = d_cross.col(j).array(),
             velocity = d_velocity.col(j).array();
        position += samples * (2 * cross + samples * (velocity + gained / 3));
        cross += samples * (velocity + gained / 2);
        velocity += gained;
    }
    normalize();
}

void column_filter::refine(const column_errors& errors)
{
    d_columns += (d_columns.lazyProduct(errors.leaks) + errors.outside).eval();
    normalize();
}

void column_filter::correct(const column_errors& errors)
{
    d_innovations = errors.outside + d_columns.lazyProduct(errors.leaks);
    d_cross.array() /= d_position.array(); // for now, the velocities' Kalman gains
    d_square = errors.leaks.cwiseProduct(d_cross);
    d_velocities +=
        d_columns.lazyProduct(d_square) + errors.outside * d_cross.diagonal().asDiagonal();
    d_columns += d_innovations;
    d_velocity.array() -= d_cross.array().square() * (d_position - errors.variances).array();
    d_position = errors.variances;
    d_cross.array() *= d_position.array();
    adapt_agility();
    normalize();
}

// A filter that is tuned right has white innovations (Mehra 1970). One that lags is corrected the
// same way again and again, and one that follows noise to and fro.
void column_filter::adapt_agility()
{
    for (Index j = 0; j < d_innovations.cols(); ++j) {
        const auto now = d_innovations.col(j);
        const auto last = d_last_innovations.col(j);
        const double cosine =
            2 * std::real(now.dot(last)) / (now.squaredNorm() + last.squaredNorm() + 1e-30);
        d_agility[j] = std::clamp(d_agility[j] * std::exp(adaptation * (cosine - settled_cosine)),
                                  least_agility, most_agility);
    }
    d_last_innovations = d_innovations;
}

// A column's length and phase belong to its source's waveform, so its velocity changes neither.
void column_filter::normalize()
{
    for (Index j = 0; j < d_columns.cols(); ++j) {
        const double scale = 1 / d_columns.col(j).norm();
        d_columns.col(j) *= scale;
        d_velocities.col(j) *= scale;
        d_velocities.col(j) -= d_columns.col(j) * d_columns.col(j).dot(d_velocities.col(j));
    }
    d_inverse_gram = d_columns.adjoint().lazyProduct(d_columns);
    d_inverse_gram.diagonal().array() += gram_loading;
    invert_definite(d_inverse_gram);
    d_weights = d_inverse_gram.lazyProduct(d_columns.adjoint());

    // The derivative of a pseudo-inverse: −A⁺ A′ A⁺ + (Aᴴ A)⁻¹ A′ᴴ (I − A A⁺).
    d_slopes = d_inverse_gram.lazyProduct(d_velocities.adjoint());
    d_square = d_weights.lazyProduct(d_velocities) + d_slopes.lazyProduct(d_columns);
    d_slopes -= d_square.lazyProduct(d_weights);
}

} // namespace gr::sparsefusion
