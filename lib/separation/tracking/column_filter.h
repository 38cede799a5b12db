#pragma once

#include <gnuradio/sparsefusion/matrix.h>

#include <vector>

namespace gr::sparsefusion {

/// Added to the diagonal of Aᴴ A, which keeps the weights finite should two columns meet.
constexpr double gram_loading = 1e-6;

/// What a block says of the errors in the columns that it was separated with.
struct column_errors {
    /// Column j should become aⱼ + Σᵢ leaks(i, j) aᵢ + outside.col(j). The diagonal is zero.
    matrix<std::complex<double>> leaks, outside;
    /// What is left of each error's variance after that, laid out as column_filter::variances.
    matrix<double> variances;
};

/// A Kalman filter for the columns of a mixing matrix that moves. Each column has unit length and
/// a velocity, which white noise accelerates (the constant-velocity model).
///
/// The error along each other column, and that outside their span, is filtered on its own. So a
/// strong source's leak into a weak one, which a few samples show, is followed quickly, while what
/// the samples hardly show is averaged for long.
class column_filter
{
public:
    using W = std::complex<double>;
    using Index = Eigen::Index;

    explicit column_filter(Index channels) : d_columns(channels, 0), d_velocities(channels, 0) {}

    /// A, and its change per sample.
    const matrix<W>& columns() const { return d_columns; }
    const matrix<W>& velocities() const { return d_velocities; }

    /// The pseudo-inverse of A, and its change per sample.
    const matrix<W>& weights() const { return d_weights; }
    const matrix<W>& weight_slopes() const { return d_slopes; }

    /// Entry (i, j) is the variance of column j's error as row i of the weights reads it, over that
    /// row's squared length. Entry (j, j) is that along each direction outside the span.
    const matrix<double>& variances() const { return d_position; }

    /// The longest step, in samples, over which a straight line still predicts column j.
    double reach(Index j) const;

    void add(const column<W>& direction);
    void remove(Index j);

    /// Adds `share` of column j to column i, before j is removed, and takes i as new.
    void absorb(Index i, Index j, W share);

    /// Moves on by so many samples, or back.
    void predict(double samples);

    /// Corrects the columns alone, so that the same block can be measured again.
    void refine(const column_errors& errors);

    /// Takes those columns as new whose errors no motion explains. Returns their indices.
    std::vector<Index> restart_lost_columns(const column_errors& errors);

    /// Takes a block's last measurement.
    void correct(const column_errors& errors);

private:
    void restart(Index j);
    void normalize();
    void adapt_agility();

    matrix<W> d_columns, d_velocities, d_weights, d_slopes, d_innovations, d_last_innovations;
    matrix<W> d_square;                             ///< working memory
    matrix<W> d_inverse_gram;                       ///< (Aᴴ A)⁻¹
    matrix<double> d_position, d_cross, d_velocity; ///< each error's 2 × 2 covariance
    column<double> d_agility; ///< by how much each velocity's variance grows per sample
    double d_direction = 1;   ///< of the last step in time
};

} // namespace gr::sparsefusion
