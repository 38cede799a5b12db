#include "kernels/atom_scores.h"

#include "kernels/sample_type.h"

#include <algorithm>
#include <limits>

#ifndef HWY_TARGET_INCLUDE
namespace gr::sparsefusion::kernels {

template <class T>
struct scores_job {
    const score_term<T>* terms;
    size_t term_count;
    pooling pool;
    const real_of<T>* gains;
    size_t length;
    real_of<T>* scores;
};

} // namespace gr::sparsefusion::kernels
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/atom_scores.cc"
#include <hwy/foreach_target.h>

#include "kernels/tiles-inl.h"

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

constexpr size_t score_vectors = 4;

/// A term's magnitudes, for the vectors from lane `at` on.
template <class D, class T>
HWY_INLINE void term_magnitudes(D d, const score_term<T>& term, size_t at, hn::Vec<D>* sums)
{
    hn::Vec<D> turned[score_vectors]; // what the factors' imaginary parts add, less the unit
    SPARSEFUSION_UNROLL
    for (size_t v = 0; v < score_vectors; ++v) {
        sums[v] = hn::LoadU(d, lanes_of(term.start) + at + v * hn::Lanes(d));
        turned[v] = hn::Zero(d);
    }
    for (size_t k = 0; k < term.row_count; ++k) {
        const auto* factor = lanes_of(term.factors + k);
        SPARSEFUSION_UNROLL
        for (size_t v = 0; v < score_vectors; ++v) {
            const auto row = hn::LoadU(d, lanes_of(term.rows[k]) + at + v * hn::Lanes(d));
            sums[v] = hn::MulAdd(hn::Set(d, factor[0]), row, sums[v]);
            if constexpr (is_complex<T>)
                turned[v] = hn::MulAdd(hn::Set(d, factor[1]), row, turned[v]);
        }
    }
    SPARSEFUSION_UNROLL
    for (size_t v = 0; v < score_vectors; ++v)
        if constexpr (is_complex<T>) {
            const auto value = hn::Add(sums[v], times_i(d, turned[v]));
            const auto squares = hn::Mul(value, value);
            // Through Max, since a product that is fused into this sum would tell the parts apart.
            const auto swapped = hn::Reverse2(d, squares);
            sums[v] = hn::Sqrt(hn::Add(hn::Max(squares, swapped), hn::Min(squares, swapped)));
        } else {
            sums[v] = hn::Abs(sums[v]);
        }
}

/// Pools one term into the scores, which the first term starts.
template <pooling Pool, class T>
HWY_INLINE void pool_term(const scores_job<T>& job, size_t q)
{
    const hn::ScalableTag<real_of<T>> d;
    const score_term<T> term = job.terms[q];
    const auto weight = hn::Set(d, term.weight);
    // Only a term's last row is new to the cache, so the next term's is fetched meanwhile.
    const score_term<T>& next = job.terms[std::min(q + 1, job.term_count - 1)];
    const auto* coming = lanes_of(next.row_count ? next.rows[next.row_count - 1] : next.start);
    for (size_t at = 0; at < job.length * parts<T>; at += score_vectors * hn::Lanes(d)) {
        hn::Vec<decltype(d)> magnitudes[score_vectors];
        term_magnitudes(d, term, at, magnitudes);
        SPARSEFUSION_UNROLL
        for (size_t v = 0; v < score_vectors; ++v) {
            const size_t lane = at + v * hn::Lanes(d);
            __builtin_prefetch(coming + lane, 0, 2);
            const auto weighted = hn::Mul(weight, magnitudes[v]);
            auto score = q == 0 ? hn::Zero(d) : hn::LoadU(d, job.scores + lane);
            if constexpr (Pool == pooling::sum)
                score = hn::Add(score, weighted);
            else if constexpr (Pool == pooling::sum_of_squares)
                score = hn::MulAdd(weighted, weighted, score);
            else
                score = hn::Max(score, weighted);
            hn::StoreU(score, d, job.scores + lane);
        }
    }
}

template <pooling Pool, class T>
HWY_NOINLINE size_t pooled_scores(const scores_job<T> job)
{
    if (job.term_count == 0)
        std::fill_n(job.scores, job.length * parts<T>, 0);
    for (size_t q = 0; q < job.term_count; ++q)
        pool_term<Pool>(job, q);

    const hn::ScalableTag<real_of<T>> d;
    const size_t lanes = job.length * parts<T>;
    auto top = hn::Set(d, std::numeric_limits<real_of<T>>::lowest());
    for (size_t at = 0; at < lanes; at += hn::Lanes(d)) {
        const auto score = hn::Mul(hn::LoadU(d, job.scores + at), hn::LoadU(d, job.gains + at));
        hn::StoreU(score, d, job.scores + at);
        top = hn::Max(top, score);
    }
    top = hn::MaxOfLanes(d, top);
    for (size_t at = 0; at < lanes; at += hn::Lanes(d))
        if (const auto lane = hn::FindFirstTrue(d, hn::Eq(hn::LoadU(d, job.scores + at), top));
            lane >= 0)
            return (at + lane) / parts<T>;
    return 0;
}

size_t run_scores(const any_sample_type<scores_job>& any)
{
    return std::visit(
        [](const auto& job) HWY_ATTR {
            if (job.pool == pooling::sum)
                return pooled_scores<pooling::sum>(job);
            if (job.pool == pooling::sum_of_squares)
                return pooled_scores<pooling::sum_of_squares>(job);
            return pooled_scores<pooling::largest>(job);
        },
        any);
}

void run_gaussians(float* products, float own, const float* others, size_t length)
{
    const hn::ScalableTag<float> d;
    auto top = hn::Set(d, std::numeric_limits<float>::lowest());
    for (size_t j = 0; j < length; j += hn::Lanes(d)) {
        const auto nearness =
            hn::MulSub(hn::Set(d, 2.0f), hn::LoadU(d, products + j), hn::LoadU(d, others + j));
        hn::StoreU(nearness, d, products + j);
        top = hn::Max(top, nearness);
    }
    top = hn::MaxOfLanes(d, top);

    constexpr float furthest_nearest = 8, furthest = 20; // squared distances, as the header says
    const auto gap = hn::Set(d, std::min(own - hn::GetLane(top), furthest_nearest));
    const auto least = hn::Set(d, -furthest);
    for (size_t j = 0; j < length; j += hn::Lanes(d)) {
        const auto power = hn::Sub(hn::Sub(hn::LoadU(d, products + j), top), gap);
        const auto value = hn::Exp(d, hn::Max(least, hn::Min(power, hn::Zero(d))));
        hn::StoreU(hn::IfThenElseZero(hn::Gt(power, least), value), d, products + j);
    }
}

} // namespace gr::sparsefusion::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::sparsefusion::kernels {

HWY_EXPORT(run_scores);
HWY_EXPORT(run_gaussians);

template <class T>
size_t score_atoms(const score_term<T>* terms, size_t term_count, pooling pool,
                   const real_of<T>* gains, size_t length, real_of<T>* scores)
{
    const scores_job<T> job{ terms, term_count, pool, gains, length, scores };
    return HWY_DYNAMIC_DISPATCH(run_scores)(job);
}

void gaussians(float* products, float own, const float* others, size_t length)
{
    HWY_DYNAMIC_DISPATCH(run_gaussians)(products, own, others, length);
}

#define INSTANTIATE(T)                                                                             \
    template size_t score_atoms(const score_term<T>*, size_t, pooling, const real_of<T>*, size_t,  \
                                real_of<T>*);
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion::kernels
#endif
