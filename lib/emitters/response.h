#pragma once

#include <gnuradio/sparsefusion/matrix.h>

#include <vector>

// An emitter's column of the mixing matrix, with its uncertainty. Here the channels are scaled so
// that each has noise of power 1.
namespace gr::sparsefusion::events {

using spatial_vector = column<std::complex<double>>;
using spatial_matrix = matrix<std::complex<double>>;

struct response {
    spatial_vector direction = spatial_vector::Ones(1); ///< a, at unit length
    spatial_matrix error = spatial_matrix::Zero(1, 1);  ///< the covariance of a's error

    int64_t blocks = 0; ///< for which it has been followed

    /// The expected squared length of the error, less what only scales a.
    double variance() const;

    /// The χ² test of whether a lies in the span of `basis`'s columns. `blur` is the variance of
    /// the basis's own error, in each dimension.
    bool lies_in(const spatial_matrix& basis, double blur) const;

    /// The χ² test of whether both are one emitter's.
    bool is_like(const response& other) const;

    /// Whether it was found in a crowd or at a block's edge, where it may be further off than its
    /// error says.
    bool is_rough() const;

    /// Whether the two are as close as a rough column and its truth can be, whatever their errors.
    /// A column that is known to have a large `variance` may be further.
    bool is_near(const response& other, double variance = 0) const;

    /// The W for which W · error · Wᴴ = I, with the error that those tests allow.
    spatial_matrix whitening() const;

    /// Becomes the a that minimizes aᴴ · information · a for a given wᴴ a, with the error that goes
    /// with it.
    void minimize(spatial_matrix information, const spatial_vector& weights);

    /// Allows for the motion of one block.
    void age();

    /// Kalman's update with a measurement of a, whose error has covariance `noise`.
    void update(const spatial_vector& measured, const spatial_matrix& noise);
};

/// The weights W = A (Aᴴ A)⁻¹, a column for each of the `members`, that null all the others.
spatial_matrix zero_forcing(const std::vector<response>& emitters,
                            const std::vector<size_t>& members);

/// sin² of the angle between two unit vectors.
double misalignment(const spatial_vector& a, const spatial_vector& b);

/// The covariance of the noise and of the emitters that a beam should reject.
class interference
{
public:
    explicit interference(Eigen::Index channels) : d_channels(channels) {}

    /// Adds p · (a aᴴ + error), so a null is as wide as the column is uncertain.
    void add(const response& emitter, double power);

    struct beam_weights {
        spatial_vector weights; ///< w: the output is wᴴ x, and wᴴ a = 1
        double residual = 1;    ///< the noise and interference in the output
    };

    /// The minimum-variance distortionless response, w = Q⁻¹ a / (aᴴ Q⁻¹ a) (Capon 1969). The
    /// wanted emitter's own `power` leaks through its column's error, and so counts in Q.
    beam_weights beam_for(const response& wanted, double power) const;

private:
    Eigen::Index d_channels;
    spatial_matrix d_covariance; ///< empty while there is only noise
};

/// wᴴ `square` w
double quadratic_form(const spatial_matrix& square, const spatial_vector& weights);

/// Adds factor · v vᴴ.
void add_outer(spatial_matrix& square, const spatial_vector& vector, double factor);

} // namespace gr::sparsefusion::events
