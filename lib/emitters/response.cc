#include "emitters/response.h"

#include "detection/cusum.h"

namespace gr::sparsefusion::events {
namespace {

using entry = std::complex<double>;

/// A variance per dimension, for what the model leaves out: unlike filters, and motion. With five
/// antennas the tests then part columns whose sin² is over 0.007, some 3° of bearing.
constexpr double model_error = 5e-4;

/// A variance per dimension and block: a bearing that turns by some 5° a second.
constexpr double motion_per_block = 1e-5;

/// In standard normal deviations. The tests turn away 2 true columns in 10,000.
constexpr double gate_deviations = 3.5;

/// The variance from which a column is rough, and the most sin² of the angle by which it is off.
constexpr double rough_variance = 0.01, rough_misalignment = 0.1;

/// sin² of an angle. With five antennas, under 1% of unrelated columns are nearer.
constexpr double farthest_near = 0.3;

/// The information in every direction before anything is heard: a variance far above a unit
/// column's.
constexpr double least_information = 1e-3;

/// A variance so large that a measured column's length and phase count for nothing.
constexpr double free_scale = 100;

/// Replaces `right` by L⁻¹ · right, and the lower triangle of `square` by L, where L Lᴴ = square.
/// Eigen's blocked routines take four times as long at these sizes, and this runs per packet.
void whiten(spatial_matrix& square, spatial_matrix& right)
{
    const Eigen::Index size = square.rows(), columns = right.cols();
    for (Eigen::Index i = 0; i < size; ++i) {
        for (Eigen::Index j = 0; j <= i; ++j) {
            entry rest = square(i, j);
            for (Eigen::Index k = 0; k < j; ++k)
                rest -= square(i, k) * std::conj(square(j, k));
            square(i, j) = j < i ? rest * (1 / square(j, j).real())
                                 : std::sqrt(std::max(rest.real(), 1e-14 * square(i, i).real()));
        }
        const double scale = 1 / square(i, i).real();
        for (Eigen::Index column = 0; column < columns; ++column) {
            entry rest = right(i, column);
            for (Eigen::Index k = 0; k < i; ++k)
                rest -= square(i, k) * right(k, column);
            right(i, column) = rest * scale;
        }
    }
}

/// Replaces `right` by L⁻ᴴ · right. After `whiten`, that solves L Lᴴ X = right.
void finish_solving(const spatial_matrix& root, spatial_matrix& right)
{
    for (Eigen::Index i = root.rows() - 1; i >= 0; --i)
        for (Eigen::Index column = 0; column < right.cols(); ++column) {
            entry rest = right(i, column);
            for (Eigen::Index k = i + 1; k < root.rows(); ++k)
                rest -= std::conj(root(k, i)) * right(k, column);
            right(i, column) = rest * (1 / root(i, i).real());
        }
}

/// Whether `vector` is a combination of `basis`'s columns plus an error of that covariance.
bool passes_gate(const spatial_vector& vector, const spatial_matrix& basis, spatial_matrix error,
                 double blur)
{
    const Eigen::Index rank = basis.cols();
    const auto freedom = static_cast<double>(basis.rows() - rank);
    if (freedom <= 0)
        return true;
    spatial_matrix columns(basis.rows(), rank + 1);
    columns << basis, vector;
    error.diagonal().array() += model_error + blur;
    whiten(error, columns);
    for (Eigen::Index i = 0; i < rank; ++i) { // Gram and Schmidt
        const double energy = columns.col(i).squaredNorm();
        for (Eigen::Index j = i + 1; j <= rank; ++j)
            columns.col(j) -= columns.col(i) * (columns.col(i).dot(columns.col(j)) / energy);
    }
    return columns.col(rank).squaredNorm() < freedom * gamma_quantile(freedom, gate_deviations);
}

} // namespace

double quadratic_form(const spatial_matrix& square, const spatial_vector& weights)
{
    entry total = 0;
    for (Eigen::Index i = 0; i < weights.size(); ++i)
        for (Eigen::Index j = 0; j < weights.size(); ++j)
            total += std::conj(weights[i]) * square(i, j) * weights[j];
    return total.real();
}

void add_outer(spatial_matrix& square, const spatial_vector& vector, double factor)
{
    for (Eigen::Index i = 0; i < vector.size(); ++i)
        for (Eigen::Index j = 0; j < vector.size(); ++j)
            square(i, j) += factor * vector[i] * std::conj(vector[j]);
}

double misalignment(const spatial_vector& a, const spatial_vector& b)
{
    return 1 - std::norm(a.dot(b));
}

double response::variance() const
{
    return std::max(error.trace().real() - quadratic_form(error, direction), 0.0);
}

bool response::lies_in(const spatial_matrix& basis, double blur) const
{
    return passes_gate(direction, basis, error, blur);
}

bool response::is_like(const response& other) const
{
    return misalignment(direction, other.direction) < model_error ||
           (passes_gate(direction, other.direction, error + other.error, 0) &&
            passes_gate(other.direction, direction, error + other.error, 0));
}

bool response::is_rough() const { return variance() > rough_variance; }

bool response::is_near(const response& other, double variance) const
{
    return misalignment(direction, other.direction) <
           std::min(rough_misalignment + variance, farthest_near);
}

spatial_matrix response::whitening() const
{
    spatial_matrix result = spatial_matrix::Identity(error.rows(), error.rows());
    spatial_matrix allowed = error + model_error * result;
    whiten(allowed, result);
    return result;
}

void response::minimize(spatial_matrix information, const spatial_vector& weights)
{
    const Eigen::Index size = direction.size();
    information.diagonal().array() += least_information;
    spatial_matrix root = spatial_matrix::Identity(size, size);
    whiten(information, root);
    error = root.adjoint().lazyProduct(root);
    const spatial_vector unscaled = error.lazyProduct(weights);
    const double gain = weights.dot(unscaled).real();
    add_outer(error, unscaled, -1 / gain);
    direction = unscaled.normalized();
}

spatial_matrix zero_forcing(const std::vector<response>& emitters,
                            const std::vector<size_t>& members)
{
    const auto count = static_cast<Eigen::Index>(members.size());
    spatial_matrix rows(count, emitters[members[0]].direction.size());
    for (Eigen::Index k = 0; k < count; ++k)
        rows.row(k) = emitters[members[k]].direction.adjoint();
    spatial_matrix root = rows.lazyProduct(rows.adjoint());
    whiten(root, rows);
    finish_solving(root, rows);
    return rows.adjoint();
}

void response::age()
{
    // Not along the column itself: no measurement would take that variance out again.
    error.diagonal().array() += motion_per_block;
    add_outer(error, direction, -motion_per_block);
    ++blocks;
}

/// With S = error + noise = L Lᴴ and G = L⁻¹ error: a += Gᴴ L⁻¹ (measured − a), error −= Gᴴ G.
void response::update(const spatial_vector& measured, const spatial_matrix& noise)
{
    const Eigen::Index size = direction.size();
    spatial_matrix innovation = error + noise, gain(size, size + 1);
    add_outer(innovation, measured, free_scale);
    gain << error, measured - direction;
    whiten(innovation, gain);
    for (Eigen::Index k = 0; k < size; ++k)
        for (Eigen::Index i = 0; i < size; ++i) {
            const entry factor = std::conj(gain(k, i));
            direction[i] += factor * gain(k, size);
            for (Eigen::Index j = 0; j < size; ++j)
                error(i, j) -= factor * gain(k, j);
        }
    const double energy = direction.squaredNorm();
    direction *= 1 / std::sqrt(energy);
    // Rounding must not leave a negative variance.
    error = ((error + error.adjoint()) * (0.5 / energy)).eval();
    error.diagonal() = error.diagonal().real().cwiseMax(0).array() + 1e-12;
}

void interference::add(const response& emitter, double power)
{
    if (d_covariance.size() == 0)
        d_covariance.setIdentity(d_channels, d_channels);
    d_covariance += power / std::max(emitter.variance(), 1.0) * emitter.error;
    add_outer(d_covariance, emitter.direction, power);
}

interference::beam_weights interference::beam_for(const response& wanted, double power) const
{
    if (d_covariance.size() == 0)
        return { wanted.direction };
    spatial_matrix root = d_covariance + power * wanted.error, whitened = wanted.direction;
    whiten(root, whitened);
    whitened *= 1 / whitened.squaredNorm();
    finish_solving(root, whitened);
    spatial_vector weights = whitened;
    const double residual = std::max(quadratic_form(d_covariance, weights), 1.0);
    if (!std::isfinite(residual)) // columns so nearly parallel that rounding decides
        return { wanted.direction, quadratic_form(d_covariance, wanted.direction) };
    return { std::move(weights), residual };
}

} // namespace gr::sparsefusion::events
