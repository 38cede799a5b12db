#include "kernels/rotations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rotations.cc"
#include <hwy/foreach_target.h>

#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::sparsefusion::kernels::HWY_NAMESPACE {

using doubles = hn::CappedTag<double, 8>;
using lanes = hn::Vec<doubles>;

template <class T>
void moments(const T* pp, const T* qq, const T* pq, size_t depth, double* sums)
{
    const doubles d;
    // Imaginary parts collect in the odd lanes, and a diagonal has none.
    auto gaps = hn::Zero(d), mixed = gaps, squares = gaps, crossed = gaps;
    for (size_t k = 0; k < depth * parts<T>; k += hn::Lanes(d)) {
        auto gap = hn::Sub(hn::LoadU(d, lanes_of(pp) + k), hn::LoadU(d, lanes_of(qq) + k));
        const auto off = hn::LoadU(d, lanes_of(pq) + k);
        if constexpr (is_complex<T>) {
            gap = hn::DupEven(gap);
            crossed = hn::MulAdd(off, hn::Reverse2(d, off), crossed);
        }
        gaps = hn::MulAdd(gap, gap, gaps);
        mixed = hn::MulAdd(gap, off, mixed);
        squares = hn::MulAdd(off, off, squares);
    }
    const auto total = [d](lanes v) HWY_ATTR { return hn::GetLane(hn::SumOfLanes(d, v)); };
    const auto real = [&](lanes v) HWY_ATTR {
        return total(is_complex<T> ? hn::OddEven(hn::Zero(d), v) : v);
    };
    sums[0] = real(gaps);
    sums[1] = 2 * real(mixed);
    sums[2] = 4 * real(squares);
    if constexpr (is_complex<T>) {
        sums[3] = 2 * total(hn::OddEven(mixed, hn::Zero(d)));
        sums[4] = 2 * total(crossed);
        sums[5] = 4 * total(hn::OddEven(squares, hn::Zero(d)));
    }
}

template <class T>
HWY_INLINE lanes conjugated(lanes v)
{
    return is_complex<T> ? hn::OddEven(hn::Neg(v), v) : v;
}

/// (a, b) ← (cosine a + sine b, cosine b − conj(sine) a)
template <class T>
HWY_INLINE void turn(lanes& a, lanes& b, double cosine, T sine)
{
    const doubles d;
    const auto c = hn::Set(d, cosine), s = hn::Set(d, std::real(sine));
    auto first = hn::MulAdd(s, b, hn::Mul(c, a)), second = hn::NegMulAdd(s, a, hn::Mul(c, b));
    if constexpr (is_complex<T>) {
        const auto imaginary = hn::OddEven(hn::Set(d, sine.imag()), hn::Set(d, -sine.imag()));
        first = hn::MulAdd(imaginary, hn::Reverse2(d, b), first);
        second = hn::MulAdd(imaginary, hn::Reverse2(d, a), second);
    }
    a = first;
    b = second;
}

/// Turns two runs. With Mirrored, `b` holds the conjugates of the values meant.
template <bool Mirrored, class T>
HWY_INLINE void turn_runs(T* a, T* b, size_t length, double cosine, T sine)
{
    const doubles d;
    for (size_t k = 0; k < length * parts<T>; k += hn::Lanes(d)) {
        auto first = hn::LoadU(d, lanes_of(a) + k), second = hn::LoadU(d, lanes_of(b) + k);
        second = Mirrored ? conjugated<T>(second) : second;
        turn(first, second, cosine, sine);
        hn::StoreU(first, d, lanes_of(a) + k);
        hn::StoreU(Mirrored ? conjugated<T>(second) : second, d, lanes_of(b) + k);
    }
}

template <class T>
void rotate(T* entries, size_t size, size_t stride, size_t depth, size_t p, size_t q, double cosine,
            T sine)
{
    const doubles d;
    const auto at = [=](size_t i, size_t j) HWY_ATTR { return entries + i * stride + j * depth; };
    double *pp = lanes_of(at(p, p)), *pq = lanes_of(at(p, q)), *qq = lanes_of(at(q, q));
    for (size_t k = 0; k < depth * parts<T>; k += hn::Lanes(d)) {
        auto top = hn::LoadU(d, pp + k), right = hn::LoadU(d, pq + k);
        auto left = conjugated<T>(right), bottom = hn::LoadU(d, qq + k);
        turn(top, left, cosine, sine);
        turn(right, bottom, cosine, sine);
        turn(top, right, cosine, conjugate(sine));
        turn(left, bottom, cosine, conjugate(sine));
        hn::StoreU(top, d, pp + k);
        hn::StoreU(right, d, pq + k);
        hn::StoreU(bottom, d, qq + k);
    }
    for (size_t r = 0; r < p; ++r)
        turn_runs<false>(at(r, p), at(r, q), depth, cosine, conjugate(sine));
    for (size_t r = p + 1; r < q; ++r)
        turn_runs<true>(at(p, r), at(r, q), depth, cosine, sine);
    turn_runs<false>(at(p, q + 1), at(q, q + 1), (size - q - 1) * depth, cosine, sine);
}

// Highway dispatches to plain functions, and these are too brief for a visit to a variant.
void real_moments(const double* pp, const double* qq, const double* pq, size_t depth, double* sums)
{
    moments(pp, qq, pq, depth, sums);
}

void complex_moments(const std::complex<double>* pp, const std::complex<double>* qq,
                     const std::complex<double>* pq, size_t depth, double* sums)
{
    moments(pp, qq, pq, depth, sums);
}

void rotate_real(double* entries, size_t size, size_t stride, size_t depth, size_t p, size_t q,
                 double cosine, double sine)
{
    rotate(entries, size, stride, depth, p, q, cosine, sine);
}

void rotate_complex(std::complex<double>* entries, size_t size, size_t stride, size_t depth,
                    size_t p, size_t q, double cosine, std::complex<double> sine)
{
    rotate(entries, size, stride, depth, p, q, cosine, sine);
}

} // namespace gr::sparsefusion::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::sparsefusion::kernels {

HWY_EXPORT(real_moments);
HWY_EXPORT(complex_moments);
HWY_EXPORT(rotate_real);
HWY_EXPORT(rotate_complex);

template <class T>
std::array<double, 6> plane_moments(const T* entries, size_t stride, size_t depth, size_t p,
                                    size_t q)
{
    const auto at = [=](size_t i, size_t j) { return entries + i * stride + j * depth; };
    std::array<double, 6> sums{};
    if constexpr (is_complex<T>)
        HWY_DYNAMIC_DISPATCH(complex_moments)(at(p, p), at(q, q), at(p, q), depth, sums.data());
    else
        HWY_DYNAMIC_DISPATCH(real_moments)(at(p, p), at(q, q), at(p, q), depth, sums.data());
    return sums;
}

template <class T>
void rotate_plane(T* entries, size_t size, size_t stride, size_t depth, size_t p, size_t q,
                  double cosine, T sine)
{
    if constexpr (is_complex<T>)
        HWY_DYNAMIC_DISPATCH(rotate_complex)(entries, size, stride, depth, p, q, cosine, sine);
    else
        HWY_DYNAMIC_DISPATCH(rotate_real)(entries, size, stride, depth, p, q, cosine, sine);
}

#define INSTANTIATE(T)                                                                             \
    template std::array<double, 6> plane_moments(const T*, size_t, size_t, size_t, size_t);        \
    template void rotate_plane(T*, size_t, size_t, size_t, size_t, size_t, double, T);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)
#undef INSTANTIATE

} // namespace gr::sparsefusion::kernels
#endif
