#include "emitters/signal_subspace.h"

#include "linalg/decompositions.h"

namespace gr::sparsefusion::events {
namespace {

/// As a ratio to the noise: what the floor's error, and noise that is not quite independent, add to
/// an eigenvalue.
constexpr double noise_margin = 0.6;

/// Whitening makes the columns of uncorrelated emitters orthogonal, so this share of a member's
/// energy must lie outside the others' span. Two keyed carriers on one frequency still have 0.75.
constexpr double least_own_share = 0.35;

/// Eigenvalues this power ratio (45 dB) under the largest are its receivers' imperfections.
constexpr double spatial_range = 3e4;

/// The most independent observations that two emitters' chance correlation is credited with, since
/// narrow signals have fewer than their band. A newcomer gives no sign of that correlation.
constexpr double most_credited = 300, most_credited_to_newcomers = 50;

/// A column's error may reach this many times its variance.
constexpr double fault_allowance = 6;

/// As a ratio to the noise. Less is no evidence of a column at all.
constexpr double least_member_power = 0.01;

/// In blocks, some 30 s. Emitters that are always on together drift into mixtures of each other.
constexpr int64_t longest_unparted = 1024;

/// With fewer observations than this, joint diagonalization does far worse than their number says.
constexpr double few_for_parting = 60;

/// Takes the `taken` orthonormal vectors out of `vector`.
void deflate(spatial_vector& vector, const std::vector<spatial_vector>& taken)
{
    for (const spatial_vector& other : taken)
        vector -= other * other.dot(vector);
}

} // namespace

double occupied_subspace::noise_edge(Eigen::Index channels, double observations)
{
    return std::pow(1 + std::sqrt(channels / observations), 2) + noise_margin;
}

occupied_subspace::occupied_subspace(spatial_matrix covariance, double observations, double spread,
                                     Eigen::Index least_rank)
    : d_covariance(std::move(covariance)), d_observations(observations), d_spread(spread),
      d_most_credited(most_credited)
{
    const auto axes = hermitian_eigen(d_covariance);
    const double least =
        std::max(noise_edge(d_covariance.rows(), observations), axes.values[0] / spatial_range);
    const Eigen::Index rank = std::max((axes.values.array() > least).count(), least_rank);
    d_values = axes.values.head(rank);
    d_basis = axes.vectors.leftCols(rank);
}

bool occupied_subspace::is_noise(const spatial_matrix& covariance, double observations)
{
    const Eigen::Index channels = covariance.rows();
    const double excess =
        covariance.squaredNorm() - 2 * covariance.trace().real() + channels; // ‖R − I‖²
    return excess < std::pow(noise_edge(channels, observations) - 1, 2);
}

double occupied_subspace::power_outside(const spatial_matrix& covariance) const
{
    double power = covariance.trace().real() * (1 - 1 / spatial_range);
    for (Eigen::Index i = 0; i < rank(); ++i)
        power -= quadratic_form(covariance, d_basis.col(i));
    return power / static_cast<double>(covariance.rows() - rank());
}

void occupied_subspace::add_outside(spatial_matrix& information, double power) const
{
    information.diagonal().array() += d_observations * power;
    for (Eigen::Index i = 0; i < rank(); ++i)
        add_outer(information, d_basis.col(i), -d_observations * power);
}

std::vector<size_t> occupied_subspace::members(const std::vector<response>& emitters,
                                               const std::vector<size_t>& candidates) const
{
    std::vector<size_t> chosen;
    std::vector<spatial_vector> taken; // whitened
    for (const size_t candidate : candidates) {
        if (static_cast<Eigen::Index>(chosen.size()) == rank())
            break;
        const response& emitter = emitters[candidate];
        spatial_vector inside = d_basis.adjoint().lazyProduct(emitter.direction);
        // An eigenvector's error is λ / (n (λ − 1)²) in each direction of the noise (Anderson
        // 1963).
        const double blur =
            (inside.array().abs2() * d_values.array() / (d_values.array() - 1).square().max(1e-6))
                .sum() /
            d_observations;
        inside = (inside.array() * d_values.array().rsqrt()).matrix().normalized();
        deflate(inside, taken);
        const auto is_its_twin = [&](size_t other) { return emitter.is_like(emitters[other]); };
        if (inside.squaredNorm() > least_own_share && emitter.lies_in(d_basis, blur) &&
            std::none_of(chosen.begin(), chosen.end(), is_its_twin)) {
            taken.emplace_back(inside.normalized());
            chosen.push_back(candidate);
        }
    }
    return chosen;
}

double occupied_subspace::credit(double observations) const
{
    return std::clamp(observations * d_spread / 2, 1.0, d_most_credited);
}

std::vector<size_t> occupied_subspace::well_parted(const std::vector<response>& emitters,
                                                   const std::vector<size_t>& members) const
{
    if (members.size() < 2)
        return members;
    const spatial_matrix weights = zero_forcing(emitters, members);
    // The product of the crosstalks both ways does not depend on their powers.
    const auto crosstalk = [&](size_t from, size_t to) {
        return quadratic_form(emitters[members[from]].error,
                              weights.col(static_cast<Eigen::Index>(to)));
    };
    const auto is_old = [&](size_t member) { return emitters[member].blocks > longest_unparted; };
    std::vector<size_t> kept;
    for (size_t k = 0; k < members.size(); ++k) {
        double worst = 0;
        for (size_t j = 0; j < members.size(); ++j)
            worst = std::max(worst, j != k ? std::sqrt(crosstalk(j, k) * crosstalk(k, j)) : 0);
        if (worst * credit(d_observations) < 2 &&
            !(is_old(members[k]) && std::count_if(members.begin(), members.end(), is_old) > 1))
            kept.push_back(members[k]);
    }
    return kept;
}

spatial_matrix occupied_subspace::remainder(const std::vector<response>& emitters,
                                            const std::vector<size_t>& members) const
{
    std::vector<spatial_vector> taken;
    for (const size_t member : members) {
        spatial_vector inside = d_basis.adjoint().lazyProduct(emitters[member].direction);
        deflate(inside, taken);
        taken.emplace_back(inside.normalized());
    }
    spatial_matrix result(d_basis.rows(), rank() - members.size());
    for (Eigen::Index column = 0; column < result.cols(); ++column) {
        spatial_vector longest = spatial_vector::Zero(rank());
        for (Eigen::Index axis = 0; axis < rank(); ++axis) {
            spatial_vector rest = spatial_vector::Unit(rank(), axis);
            deflate(rest, taken);
            if (rest.squaredNorm() > longest.squaredNorm())
                longest = rest;
        }
        taken.emplace_back(longest.normalized());
        result.col(column) = d_basis.lazyProduct(taken.back());
    }
    return result;
}

std::vector<response> occupied_subspace::heard_by(const spatial_matrix& weights,
                                                  bool is_exact) const
{
    if (weights.cols() == 0)
        return {};
    spatial_matrix columns = d_covariance.lazyProduct(weights) - weights;
    if (is_exact)
        columns =
            product(columns, inverse(product<std::complex<double>>(weights.adjoint(), columns)));
    std::vector<response> result;
    for (const auto& each : columns.colwise())
        result.push_back({ each.normalized(), spatial_matrix::Identity(each.size(), each.size()) });
    return result;
}

std::vector<double> occupied_subspace::refine(std::vector<response>& emitters,
                                              const std::vector<size_t>& members, size_t newcomers,
                                              double parted_on) const
{
    const auto count = static_cast<Eigen::Index>(members.size());
    const Eigen::Index channels = d_covariance.rows();
    if (count == 0)
        return {};
    const spatial_matrix weights = zero_forcing(emitters, members);
    const spatial_matrix heard = d_covariance.lazyProduct(weights) - weights;
    const spatial_matrix signals = weights.adjoint().lazyProduct(heard);

    std::vector<response> before;
    for (size_t k = 0; k < members.size() && count > 1; ++k)
        before.emplace_back(emitters[members[k]]).error *= k + newcomers < members.size();
    std::vector<double> powers(count);
    for (Eigen::Index k = 0; k < count; ++k)
        powers[k] = signals(k, k).real() > least_member_power ? signals(k, k).real() : 0;
    for (Eigen::Index k = 0; k < count; ++k) {
        if (powers[k] == 0)
            continue;
        const double output = powers[k] + weights.col(k).squaredNorm();
        spatial_matrix noise = spatial_matrix::Identity(channels, channels) / d_observations;
        for (Eigen::Index j = 0; j < count; ++j) {
            if (j == k || powers[j] == 0)
                continue;
            const bool has_newcomer =
                std::max(j, k) + static_cast<Eigen::Index>(newcomers) >= count;
            const bool were_parted = std::min(j, k) + static_cast<Eigen::Index>(newcomers) >= count;
            if (were_parted && std::isinf(parted_on))
                continue;
            const double credited =
                were_parted
                    ? credit(parted_on) * credit(parted_on) / (credit(parted_on) + few_for_parting)
                : has_newcomer ? std::min(credit(d_observations), most_credited_to_newcomers)
                               : credit(d_observations);
            // The part of j that is correlated with k is chance, or the fault of either's column.
            const double shared = std::min(std::norm(signals(j, k)) / powers[k], powers[j]);
            const double by_other =
                powers[j] * powers[j] / output * quadratic_form(before[j].error, weights.col(k));
            const double by_own = powers[k] * quadratic_form(before[k].error, weights.col(j));
            add_outer(noise, before[j].direction,
                      (powers[j] - shared) / credited +
                          std::max(by_other, shared - fault_allowance * by_own));
        }
        noise *= output / powers[k] / powers[k];
        if (k + static_cast<Eigen::Index>(newcomers) >= count)
            emitters[members[k]].error = noise;
        else
            emitters[members[k]].update(heard.col(k) / powers[k], noise);
    }
    return powers;
}

} // namespace gr::sparsefusion::events
