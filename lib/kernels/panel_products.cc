#include "kernels/panel_products.h"

#include "kernels/sample_type.h"

#ifndef HWY_TARGET_INCLUDE
namespace gr::sparsefusion::kernels {

template <class T>
struct panels_job {
    const T* left;
    size_t rows;
    size_t depth;
    const T* panels;
    size_t columns;
    T* products;
    size_t stride;
};

} // namespace gr::sparsefusion::kernels
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/panel_products.cc"
#include <hwy/foreach_target.h>

#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

/// Rows rows of the product with one panel, Vectors at a time.
template <size_t Rows, size_t Vectors, class T>
HWY_NOINLINE void panel_tile(const T* left, size_t depth, const real_of<T>* right, T* products,
                             size_t stride)
{
    const hn::ScalableTag<real_of<T>> d;
    const size_t step = hn::Lanes(d) / parts<T>;
    for (size_t j = 0; j < panel<T>; j += Vectors * step) {
        // The real and imaginary parts of `left` have sums of their own, joined at the end.
        constexpr size_t tall = Rows * parts<T>;
        hn::Vec<decltype(d)> sums[tall][Vectors], in[Vectors];
        SPARSEFUSION_UNROLL
        for (size_t n = 0; n < tall * Vectors; ++n)
            sums[n / Vectors][n % Vectors] = hn::Zero(d);

        for (size_t k = 0; k < depth; ++k) {
            SPARSEFUSION_UNROLL
            for (size_t v = 0; v < Vectors; ++v)
                in[v] = hn::LoadU(d, right + (k * panel<T> + j + v * step) * parts<T>);
            SPARSEFUSION_UNROLL
            for (size_t i = 0; i < tall; ++i) {
                const auto factor =
                    hn::Set(d, lanes_of(left + i / parts<T> * depth + k)[i % parts<T>]);
                SPARSEFUSION_UNROLL
                for (size_t v = 0; v < Vectors; ++v)
                    sums[i][v] = hn::MulAdd(factor, in[v], sums[i][v]);
            }
        }

        SPARSEFUSION_UNROLL
        for (size_t n = 0; n < Rows * Vectors; ++n) {
            const size_t i = n / Vectors, v = n % Vectors;
            auto sum = sums[i * parts<T>][v];
            if constexpr (is_complex<T>)
                sum = hn::Add(sum, times_i(d, sums[2 * i + 1][v]));
            hn::StoreU(sum, d, lanes_of(products + i * stride + j + v * step));
        }
    }
}

template <class T>
void panel_tiles(const panels_job<T>& job)
{
    constexpr size_t tall = 6 / parts<T>;
    for (size_t j = 0; j < job.columns; j += panel<T>)
        for (size_t i = 0; i < job.rows; i += tall)
            with_size<tall>(job.rows - i, [&](auto rows) HWY_ATTR {
                constexpr size_t Rows = decltype(rows)::value;
                panel_tile<Rows, (many_registers || Rows == 1 ? 4 : 2)>(
                    job.left + i * job.depth, job.depth, lanes_of(job.panels + j * job.depth),
                    job.products + i * job.stride + j, job.stride);
            });
}

void run_panels(const any_sample_type<panels_job>& any)
{
    std::visit([](const auto& job) HWY_ATTR { panel_tiles(job); }, any);
}

} // namespace gr::sparsefusion::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::sparsefusion::kernels {

HWY_EXPORT(run_panels);

template <class T>
void panel_products(const T* left, size_t rows, size_t depth, const T* panels, size_t columns,
                    T* products, size_t stride)
{
    const panels_job<T> job{ left, rows, depth, panels, columns, products, stride };
    HWY_DYNAMIC_DISPATCH(run_panels)(job);
}

#define INSTANTIATE(T)                                                                             \
    template void panel_products(const T*, size_t, size_t, const T*, size_t, T*, size_t);
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion::kernels
#endif
