#include "kernels/line_products.h"

#include "kernels/sample_type.h"

#ifndef HWY_TARGET_INCLUDE
namespace gr::sparsefusion::kernels {

template <class T>
struct lines_job {
    const T* const* a;
    size_t a_count;
    const T* const* b;
    size_t b_count;
    size_t lines;
    T* sums;
    size_t stride;
};

} // namespace gr::sparsefusion::kernels
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/line_products.cc"
#include <hwy/foreach_target.h>

#include "kernels/product_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

/// The sums for A rows from `first_a` and B rows from `first_b`.
template <size_t A, size_t B, class T>
HWY_NOINLINE void line_tile(const lines_job<T> job, size_t first_a, size_t first_b)
{
    const hn::CappedTag<real_of<T>, line_length<real_of<T>>> d;
    for (size_t place = 0; place < line_length<T>; place += hn::Lanes(d) / parts<T>) {
        product_sums<A, B, false, T, decltype(d)> tile;
        for (size_t line = 0; line < job.lines; ++line)
            tile.add(job.a + first_a, job.b + first_b, line * line_length<T> + place);

        SPARSEFUSION_UNROLL
        for (size_t k = 0; k < A * B; ++k) {
            const size_t i = k / B, j = k % B;
            auto sum = tile.real[i][j];
            if constexpr (is_complex<T>)
                sum = hn::Add(hn::OddEven(tile.imag[i][j], sum),
                              hn::Reverse2(d, hn::OddEven(sum, tile.imag[i][j])));
            T* sums = job.sums + ((first_a + i) * job.b_count + first_b + j) * job.stride;
            hn::StoreU(sum, d, lanes_of(sums + place));
        }
    }
}

template <class T>
void line_tiles(const lines_job<T>& job)
{
    for (size_t i = 0; i < job.a_count; i += tile_height<T>)
        for (size_t j = 0; j < job.b_count; j += tile_width<T>)
            with_size<tile_height<T>>(job.a_count - i, [&](auto rows) HWY_ATTR {
                with_size<tile_width<T>>(job.b_count - j, [&](auto columns) HWY_ATTR {
                    line_tile<decltype(rows)::value, decltype(columns)::value>(job, i, j);
                });
            });
}

void run_line_products(const any_sample_type<lines_job>& any)
{
    std::visit([](const auto& job) HWY_ATTR { line_tiles(job); }, any);
}

} // namespace gr::sparsefusion::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::sparsefusion::kernels {

HWY_EXPORT(run_line_products);

template <class T>
void line_products(const T* const* a, size_t a_count, const T* const* b, size_t b_count,
                   size_t lines, T* sums, size_t stride)
{
    const lines_job<T> job{ a, a_count, b, b_count, lines, sums, stride };
    HWY_DYNAMIC_DISPATCH(run_line_products)(job);
}

#define INSTANTIATE(T)                                                                             \
    template void line_products(const T* const*, size_t, const T* const*, size_t, size_t, T*,      \
                                size_t);
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion::kernels
#endif
