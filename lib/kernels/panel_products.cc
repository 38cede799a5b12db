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
    const std::int16_t* short_panels = nullptr; ///< in place of `panels`
};

} // namespace gr::sparsefusion::kernels
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/panel_products.cc"
#include <hwy/foreach_target.h>

#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

template <class D>
HWY_INLINE hn::Vec<D> load_panel(D d, const hn::TFromD<D>* lanes)
{
    return hn::LoadU(d, lanes);
}

template <class D>
HWY_INLINE hn::Vec<D> load_panel(D d, const std::int16_t* lanes)
{
    const auto whole = hn::PromoteTo(hn::Rebind<std::int32_t, D>(),
                                     hn::LoadU(hn::Rebind<std::int16_t, D>(), lanes));
    if constexpr (std::is_same_v<hn::TFromD<D>, float>)
        return hn::ConvertTo(d, whole);
    else
        return hn::PromoteTo(d, whole);
}

/// Rows rows of the product with one panel of Width columns, Vectors at a time.
template <size_t Rows, size_t Vectors, size_t Width, class T, class Lane>
HWY_NOINLINE void panel_tile(const T* left, size_t depth, const Lane* right, T* products,
                             size_t stride)
{
    const hn::CappedTag<real_of<T>, Width * parts<T>> d;
    const size_t step = hn::Lanes(d) / parts<T>;
    for (size_t j = 0; j < Width; j += Vectors * step) {
        // The real and imaginary parts of `left` have sums of their own, joined at the end.
        constexpr size_t tall = Rows * parts<T>;
        hn::Vec<decltype(d)> sums[tall][Vectors], in[Vectors];
        SPARSEFUSION_UNROLL
        for (size_t n = 0; n < tall * Vectors; ++n)
            sums[n / Vectors][n % Vectors] = hn::Zero(d);

        for (size_t k = 0; k < depth; ++k) {
            SPARSEFUSION_UNROLL
            for (size_t v = 0; v < Vectors; ++v)
                in[v] = load_panel(d, right + (k * Width + j + v * step) * parts<T>);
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
                panel_tile<Rows, (many_registers || Rows == 1 ? 4 : 2), panel<T>>(
                    job.left + i * job.depth, job.depth, lanes_of(job.panels + j * job.depth),
                    job.products + i * job.stride + j, job.stride);
            });
}

template <class T>
void run_job(const panels_job<T>& job)
{
    if (job.short_panels)
        for (size_t j = 0; j < job.columns; j += panel<T>)
            panel_tile<1, 4, panel<T>>(job.left, job.depth,
                                       job.short_panels + j * job.depth * parts<T>,
                                       job.products + j, 0);
    else if (job.columns == 1)
        for (size_t i = 0; i < job.rows; ++i)
            panel_tile<1, 1, 1>(job.left + i * job.depth, job.depth, lanes_of(job.panels),
                                job.products + i * job.stride, 0);
    else
        panel_tiles(job);
}

void run_panels(const any_sample_type<panels_job>& any)
{
    std::visit([](const auto& job) HWY_ATTR { run_job(job); }, any);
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

template <class T>
void short_panel_products(const T* left, size_t depth, const std::int16_t* panels, size_t columns,
                          T* products)
{
    const panels_job<T> job{ left, 1, depth, nullptr, columns, products, 0, panels };
    HWY_DYNAMIC_DISPATCH(run_panels)(job);
}

#define INSTANTIATE(T)                                                                             \
    template void panel_products(const T*, size_t, size_t, const T*, size_t, T*, size_t);          \
    template void short_panel_products(const T*, size_t, const std::int16_t*, size_t, T*);
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion::kernels
#endif
