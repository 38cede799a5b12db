#include "emitters/polish.h"

#include "kernels/inner_products.h"
#include "linalg/decompositions.h"
#include "support/row_pointers.h"

#include <array>

namespace gr::sparsefusion::events {
namespace {

/// Each pass's least variance, as a share of the output's mean. It falls as the columns improve, so
/// that crosstalk is not taken for a pulse.
constexpr std::array variance_floors{ 0.3F, 0.1F, 0.03F };

/// An envelope that is steadier than this has no gaps, and its variance is held nearly constant.
constexpr float least_keyed_kurtosis = 1.3F, steady_floor = 3;

/// Variances that were fitted to the same values overstate what those know, by about this factor.
constexpr double overstatement = 2;

/// A variance along a known column itself, so large that its length and phase are left free.
constexpr double unknown_scale = 1e3;

using segment = scene::segment;

/// Adds a segment's crosstalk terms to its members' quadratic forms, and updates their powers.
void add_crosstalk(const scene& resolved, segment& part, float floor_share, double oversampling,
                   std::vector<spatial_matrix>& forms, std::vector<spatial_vector>& readers)
{
    const auto count = static_cast<Eigen::Index>(part.members.size());
    const Eigen::Index length = part.values.length();
    const spatial_matrix weights = zero_forcing(resolved.emitters, part.members);
    const matrix<sample> outputs = resolved.outputs(weights, part.values);
    matrix<sample> weighted(count, length);
    plane_array power = outputs.array().abs2(), precision(count, length);
    for (Eigen::Index k = 0; k < count; ++k) {
        readers[part.members[k]] += weights.col(k) / weights.col(k).squaredNorm();
        const auto noise = static_cast<float>(weights.col(k).squaredNorm());
        const float mean = power.row(k).mean();
        part.powers[k] = std::max(mean - noise, 0.0F);
        const bool is_keyed = power.row(k).square().mean() > least_keyed_kurtosis * mean * mean;
        precision.row(k) =
            (power.row(k) + (noise + (is_keyed ? floor_share : steady_floor) * mean)).inverse();
        weighted.row(k) = outputs.row(k).array() * precision.row(k);
    }
    spatial_matrix products(count, count);
    kernels::inner_products<sample>(kernels::rows_of(weighted), count, kernels::rows_of(outputs),
                                    count, length, products.data());
    for (Eigen::Index k = 0; k < count; ++k)
        for (Eigen::Index j = 0; j < count; ++j)
            if (j != k) {
                const double curvature = (power.row(j) * precision.row(k)).sum();
                add_outer(forms[part.members[j]],
                          weights.col(k) - weights.col(j) * std::conj(products(k, j) / curvature),
                          curvature / oversampling / overstatement);
            }
}

} // namespace

void polish_columns(scene& resolved, const std::vector<std::optional<occupied_subspace>>& subspaces,
                    const std::vector<response>& known)
{
    const Eigen::Index channels = resolved.rows.rows();
    std::vector<spatial_matrix> fixed(resolved.emitters.size());
    for (const segment& part : resolved.segments)
        for (const size_t k : part.members)
            if (part.members.size() > 1 && fixed[k].size() == 0)
                fixed[k].setZero(channels, channels);
    for (size_t k = 0; k < known.size(); ++k)
        if (fixed[k].size() > 0) {
            spatial_matrix error = known[k].error;
            add_outer(error, known[k].direction, unknown_scale);
            fixed[k] = inverse(error);
        }
    for (size_t index = 0; index < subspaces.size(); ++index) {
        const segment& part = resolved.segments[index];
        for (size_t i = 0; i < part.members.size(); ++i)
            if (spatial_matrix& form = fixed[part.members[i]]; form.size() > 0)
                subspaces[index]->add_outside(form, part.powers[i]);
    }

    const double oversampling = resolved.filter->oversampling();
    for (const float floor_share : variance_floors) {
        std::vector<spatial_matrix> forms = fixed;
        std::vector<spatial_vector> readers(forms.size(), spatial_vector::Zero(channels));
        for (segment& part : resolved.segments)
            if (part.members.size() > 1)
                add_crosstalk(resolved, part, floor_share, oversampling, forms, readers);
        for (size_t k = 0; k < forms.size(); ++k)
            if (forms[k].size() > 0)
                resolved.emitters[k].minimize(forms[k], readers[k]);
    }
}

} // namespace gr::sparsefusion::events
