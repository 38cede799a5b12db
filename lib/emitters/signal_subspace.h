#pragma once

#include "emitters/response.h"

namespace gr::sparsefusion::events {

/// The directions in which a covariance of noise-scaled channels holds signals, and which emitters
/// those are: R = Σ p a aᴴ + I.
class occupied_subspace
{
public:
    /// `observations` are the independent samples that `covariance` is the mean of.
    occupied_subspace(spatial_matrix covariance, double observations, Eigen::Index least_rank = 0);

    /// The largest eigenvalue that noise reaches: the edge of Marchenko and Pastur's law (1967),
    /// with a margin for the floor's error and for chance.
    static double noise_edge(Eigen::Index channels, double observations);

    Eigen::Index rank() const { return d_basis.cols(); }
    bool is_full() const { return rank() == d_covariance.rows(); }

    /// The power of another covariance in the other directions, per direction.
    double power_outside(const spatial_matrix& covariance) const;

    /// Those of the `candidates`, tried in that order, that lie in it and each fill a new
    /// direction: a simultaneous matching pursuit over the known emitters.
    std::vector<size_t> members(const std::vector<response>& emitters,
                                const std::vector<size_t>& candidates) const;

    /// Orthonormal columns for the directions that those members leave unexplained.
    spatial_matrix remainder(const std::vector<response>& emitters,
                             const std::vector<size_t>& members) const;

    /// The emitter that the weights w hear alone. Others are uncorrelated with it, so a ∝ (R − I)
    /// w. Its error is unknown until it has been refined.
    response heard_by(const spatial_vector& weights) const;

    /// Updates each member by that regression, and returns their powers. The last `newcomers`
    /// members were drawn from this very covariance, and parted on so many observations.
    std::vector<double> refine(std::vector<response>& emitters, const std::vector<size_t>& members,
                               size_t newcomers, double parted_on) const;

private:
    spatial_vector signal_part(const spatial_vector& weights) const;

    spatial_matrix d_covariance;
    double d_observations;
    column<double> d_values; ///< of the basis
    spatial_matrix d_basis;
    double d_threshold;
};

} // namespace gr::sparsefusion::events
