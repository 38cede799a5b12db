#pragma once

#include "detection/series.h"

#include <Eigen/Core>

// Views of series as Eigen's arrays, for arithmetic on all their values at once.
namespace gr::sparsefusion::events {

using row_array = Eigen::Array<float, 1, Eigen::Dynamic>;
using plane_array = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline Eigen::Map<row_array> as_array(series& values)
{
    return { values.data(), static_cast<Eigen::Index>(values.size()) };
}

inline Eigen::Map<const row_array> as_array(const series& values)
{
    return { values.data(), static_cast<Eigen::Index>(values.size()) };
}

/// The mean of `count` rows from `first`.
inline row_array mean_of_rows(const plane_array& plane, Eigen::Index first, Eigen::Index count)
{
    row_array total = plane.row(first);
    for (Eigen::Index row = first + 1; row < first + count; ++row)
        total += plane.row(row);
    return total / static_cast<float>(count);
}

/// The mean of each `width` adjacent values. What is left over at the end is dropped.
inline row_array pooled(const row_array& values, Eigen::Index width)
{
    const Eigen::Index count = values.size() / width;
    const auto means = [&](const auto& groups) -> row_array {
        return groups.colwise().sum() * (1 / static_cast<float>(width));
    };
    // Eigen sums short columns several times as fast if it knows their length.
    if (width == 4)
        return means(Eigen::Array4Xf::Map(values.data(), 4, count));
    if (width == 8)
        return means(Eigen::Array<float, 8, Eigen::Dynamic>::Map(values.data(), 8, count));
    return width == 1 ? values : means(Eigen::ArrayXXf::Map(values.data(), width, count));
}

} // namespace gr::sparsefusion::events
