#pragma once

#include <vector>

#include <array>
#include <cstddef>

namespace gr::sparsefusion::kernels {

/// Evenly spaced rows, as the kernels take them. Up to 64 of them are held in place.
template <class T>
class row_pointers
{
public:
    row_pointers(T* first, std::ptrdiff_t count, std::ptrdiff_t stride)
        : d_many(count > few ? count : 0), d_rows(count > few ? d_many.data() : d_few.data())
    {
        for (std::ptrdiff_t i = 0; i < count; ++i)
            d_rows[i] = first + i * stride;
    }

    row_pointers(const row_pointers&) = delete;
    row_pointers& operator=(const row_pointers&) = delete;

    operator T* const*() const { return d_rows; }

private:
    static constexpr std::ptrdiff_t few = 64;
    std::array<T*, few> d_few;
    std::vector<T*> d_many;
    T** d_rows;
};

/// The rows of a row-major Eigen matrix, block or map.
template <class Rows>
auto rows_of(Rows&& rows)
{
    return row_pointers(rows.data(), rows.rows(), rows.outerStride());
}

} // namespace gr::sparsefusion::kernels
