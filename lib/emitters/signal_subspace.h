#pragma once

#include "emitters/response.h"

namespace gr::sparsefusion::events {

/// The directions in which a covariance of noise-scaled channels holds signals, and which emitters
/// those are: R = Σ p a aᴴ + I.
class occupied_subspace
{
public:
    /// `observations` are the independent samples that `covariance` is the mean of. The signals
    /// fill a share `spread` of the band, and so have only that share of them.
    occupied_subspace(spatial_matrix covariance, double observations, double spread,
                      Eigen::Index least_rank = 0);

    /// The largest eigenvalue that noise reaches: the edge of Marchenko and Pastur's law (1967),
    /// with a margin for the floor's error and for chance.
    static double noise_edge(Eigen::Index channels, double observations);

    /// A quick bound: whether all of a covariance's eigenvalues must lie under that edge.
    static bool is_noise(const spatial_matrix& covariance, double observations);

    Eigen::Index rank() const { return d_basis.cols(); }
    bool is_full() const { return rank() == d_covariance.rows(); }

    /// The power of another covariance in the other directions, per direction.
    double power_outside(const spatial_matrix& covariance) const;

    /// Adds the information that it gives on the column of a member with this power: n p (I − E
    /// Eᴴ).
    void add_outside(spatial_matrix& information, double power) const;

    /// Those of the `candidates`, tried in that order, that lie in it and each fill a new
    /// direction: a simultaneous matching pursuit over the known emitters. It works on the whitened
    /// columns Λ^−½ Eᴴ a, so a set that could explain R only by cancelling each other is refused.
    std::vector<size_t> members(const std::vector<response>& emitters,
                                const std::vector<size_t>& candidates) const;

    /// The members, less those that were parted from each other so roughly that this covariance's
    /// samples would do it twice as well, or long ago. Regression cannot mend such a pair.
    std::vector<size_t> well_parted(const std::vector<response>& emitters,
                                    const std::vector<size_t>& members) const;

    /// Orthonormal columns for the directions that those members leave unexplained.
    spatial_matrix remainder(const std::vector<response>& emitters,
                             const std::vector<size_t>& members) const;

    /// The emitters that the columns of W each hear alone. Uncorrelated ones have A ∝ (R − I) W. If
    /// W `is_exact`, their correlation is taken out too: A = (R − I) W (Wᴴ (R − I) W)⁻¹. The errors
    /// are unknown until they have been refined.
    std::vector<response> heard_by(const spatial_matrix& weights, bool is_exact = false) const;

    /// Updates each member by that regression, and returns their powers. The last `newcomers`
    /// members were drawn from this very covariance, and parted on so many observations: on
    /// infinitely many, if their chance correlation does not matter.
    std::vector<double> refine(std::vector<response>& emitters, const std::vector<size_t>& members,
                               size_t newcomers, double parted_on) const;

    /// Tells it how many independent observations the emitters have, as against their band.
    void credit_with(double observations) { d_most_credited = observations; }

private:
    /// The independent observations that two emitters' chance correlation is credited with.
    double credit(double observations) const;

    spatial_matrix d_covariance;
    double d_observations;
    double d_spread, d_most_credited;
    column<double> d_values; ///< of the basis
    spatial_matrix d_basis;
};

} // namespace gr::sparsefusion::events
