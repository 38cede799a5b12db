#pragma once

#include "separation/scratch.h"

#include <algorithm>

namespace gr::sparsefusion {

/// The latest samples of a stream, for estimates that need more than one window.
template <class T>
class sample_history
{
public:
    using Index = Eigen::Index;

    /// Adds a window, and returns all that is remembered, oldest first.
    matrix_view<T> add(const matrix_view<T>& window)
    {
        // Four windows, or two minutes of EEG, but no more than 64 MiB beyond one window.
        constexpr Index windows = 4, fewest = 16384, most_values = 1 << 23;
        if (window.cols() > d_capacity || d_length == 0) {
            d_length = 0;
            d_capacity = std::min(std::max(windows * window.cols(), fewest),
                                  window.cols() + most_values / window.rows());
        }
        auto rows = d_memory(window.rows(), d_capacity);
        const Index kept = std::min(d_length, d_capacity - window.cols());
        for (Index i = 0; i < rows.rows(); ++i) {
            if (kept < d_length)
                std::copy_n(rows.row(i).data() + d_length - kept, kept, rows.row(i).data());
            std::copy_n(window.row(i).data(), window.cols(), rows.row(i).data() + kept);
        }
        d_length = kept + window.cols();
        return rows.leftCols(d_length);
    }

    bool empty() const { return d_length == 0; }
    void clear() { d_length = 0; }

private:
    scratch_rows<T> d_memory;
    Index d_capacity = 0, d_length = 0;
};

} // namespace gr::sparsefusion
