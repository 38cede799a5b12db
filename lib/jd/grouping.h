#pragma once

#include <gnuradio/sparsefusion/matrix.h>

#include <vector>

// Clustering rows by their affinities: symmetric, 0 for unrelated rows and near 1 at most.
namespace gr::sparsefusion::jd {

/// Each group lists its rows in rising order.
using grouping = std::vector<std::vector<Eigen::Index>>;

/// Throws std::invalid_argument unless `sizes` is empty, or all are positive and add up to `total`.
/// The message calls them `name`, and what they count `things`.
void check_group_sizes(const char* name, const std::vector<Eigen::Index>& sizes, Eigen::Index total,
                       const char* things);

/// The groups across which affinities fall most steeply, largest first.
grouping find_groups(const matrix<double>& affinities);

/// One group of each size, in that order, with little between them. `energies` are the affinities
/// before each row was scaled.
grouping fill_groups(const matrix<double>& affinities, const matrix<double>& energies,
                     const std::vector<Eigen::Index>& sizes);

} // namespace gr::sparsefusion::jd
