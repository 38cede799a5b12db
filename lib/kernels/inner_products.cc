#include "kernels/inner_products.h"

#include "kernels/sample_type.h"

#include <algorithm>
#include <numeric>

#ifndef HWY_TARGET_INCLUDE
namespace gr::sparsefusion::kernels {

template <class T>
struct products_job {
    const T* const* a;
    size_t a_count;
    const T* const* b;
    size_t b_count;
    size_t length;
    wide<T>* sums;
    bool upper_half; ///< a is b, and the caller mirrors the result
    wide<T>* totals; ///< null unless upper_half
};

} // namespace gr::sparsefusion::kernels
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/inner_products.cc"
#include <hwy/foreach_target.h>

#include "kernels/product_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

template <class T, class D>
HWY_INLINE wide<T> sum_of_samples(D d, hn::Vec<D> v)
{
    if constexpr (is_complex<T>)
        return { hn::GetLane(hn::SumOfLanes(d, hn::OddEven(hn::Zero(d), v))),
                 hn::GetLane(hn::SumOfLanes(d, hn::OddEven(v, hn::Zero(d)))) };
    else
        return hn::GetLane(hn::SumOfLanes(d, v));
}

/// Adds the products of A rows with B rows, over samples [begin, end), which fill whole vectors.
template <size_t A, size_t B, bool Triangle, class T>
HWY_NOINLINE void product_tile(const T* const* a, const T* const* b, size_t begin, size_t end,
                               wide<T>* sums, size_t stride, wide<T>* totals = nullptr)
{
    const hn::ScalableTag<real_of<T>> d;
    product_sums<A, B, Triangle, T, decltype(d)> tile;
    hn::Vec<decltype(d)> total[A];
    SPARSEFUSION_UNROLL
    for (size_t i = 0; i < A; ++i)
        total[i] = hn::Zero(d);

    for (size_t t = begin; t < end; t += hn::Lanes(d) / parts<T>) {
        tile.add(a, b, t);
        SPARSEFUSION_UNROLL
        for (size_t i = 0; i < (Triangle ? A : 0); ++i)
            total[i] = hn::Add(total[i], tile.left[i]);
    }

    SPARSEFUSION_UNROLL
    for (size_t j = 0; j < B; ++j) {
        SPARSEFUSION_UNROLL
        for (size_t i = 0; i < (Triangle ? j + 1 : A); ++i) {
            double* sum = lanes_of(sums + i * stride + j);
            sum[0] += hn::GetLane(hn::SumOfLanes(d, tile.real[i][j]));
            if constexpr (is_complex<T>)
                sum[1] += hn::GetLane(hn::SumOfLanes(d, tile.imag[i][j]));
        }
        if (Triangle && totals)
            totals[j] += sum_of_samples<T>(d, total[j % A]);
    }
}

template <class T>
void product_tiles(const products_job<T>& job, size_t begin, size_t end)
{
    constexpr size_t tall = tile_height<T>;
    for (size_t i = 0; i < job.a_count; i += tall) {
        wide<T>* sums = job.sums + i * job.b_count;
        with_size<tall>(job.a_count - i, [&](auto rows) HWY_ATTR {
            constexpr size_t A = decltype(rows)::value, broad = tile_width<T, A>;
            if (job.upper_half)
                product_tile<A, A, true>(job.a + i, job.a + i, begin, end, sums + i, job.b_count,
                                         job.totals ? job.totals + i : nullptr);
            for (size_t j = job.upper_half ? i + A : 0; j < job.b_count; j += broad)
                with_size<broad>(job.b_count - j, [&](auto columns) HWY_ATTR {
                    product_tile<A, decltype(columns)::value, false>(job.a + i, job.b + j, begin,
                                                                     end, sums + j, job.b_count);
                });
        });
    }
}

template <class T>
void products(const products_job<T>& job)
{
    // A run is short enough for the rows to stay in cache, and for a float sum to stay exact
    // to about 1e-7.
    const size_t run = (job.a_count + job.b_count > 32 ? 4096 : 8192) / sizeof(T);
    const size_t step = hn::Lanes(hn::ScalableTag<real_of<T>>()) / parts<T>;
    const size_t whole = job.length - job.length % step;
    std::fill_n(job.sums, job.a_count * job.b_count, 0.0);
    for (size_t i = 0; job.totals && i < job.a_count; ++i)
        job.totals[i] = std::accumulate(job.a[i] + whole, job.a[i] + job.length, wide<T>(),
                                        std::plus<wide<T>>());
    for (size_t begin = 0; begin < whole; begin += run)
        product_tiles(job, begin, std::min(begin + run, whole));
    if (whole == job.length)
        return;
    for (size_t i = 0; i < job.a_count; ++i)
        for (size_t j = job.upper_half ? i : 0; j < job.b_count; ++j)
            for (size_t t = whole; t < job.length; ++t)
                job.sums[i * job.b_count + j] +=
                    wide<T>(job.a[i][t]) * conjugate(wide<T>(job.b[j][t]));
}

void run_products(const any_sample_type<products_job>& any)
{
    std::visit([](const auto& job) HWY_ATTR { products(job); }, any);
}

} // namespace gr::sparsefusion::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::sparsefusion::kernels {

HWY_EXPORT(run_products);

template <class T>
void inner_products(const T* const* a, size_t a_count, const T* const* b, size_t b_count,
                    size_t length, wide<T>* sums)
{
    const products_job<T> job{ a, a_count, b, b_count, length, sums, false, nullptr };
    HWY_DYNAMIC_DISPATCH(run_products)(job);
}

template <class T>
void gram(const T* const* rows, size_t count, size_t length, wide<T>* sums, wide<T>* totals)
{
    const products_job<T> job{ rows, count, rows, count, length, sums, true, totals };
    HWY_DYNAMIC_DISPATCH(run_products)(job);
    for (size_t i = 0; i < count; ++i)
        for (size_t j = 0; j < i; ++j)
            sums[i * count + j] = conjugate(sums[j * count + i]);
}

#define INSTANTIATE(T)                                                                             \
    template void inner_products(const T* const*, size_t, const T* const*, size_t, size_t,         \
                                 wide<T>*);                                                        \
    template void gram(const T* const*, size_t, size_t, wide<T>*, wide<T>*);
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion::kernels
#endif
