#include "jd/starts.h"

#include "kernels/inner_products.h"
#include "linalg/decompositions.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion::jd {
namespace {

/// A combination with factors that follow no pattern, so that its eigenvalues are distinct
/// wherever the matrices tell two directions apart.
template <class T>
matrix<T> generic_combination(const stack<T>& matrices)
{
    column<double> factors(matrices.count());
    for (Index k = 0; k < factors.size(); ++k)
        factors[k] = std::sin(double((k + 1) * (k + 1)));
    return matrices.combination(factors);
}

template <class T>
std::optional<matrix<T>> whitener_of(const matrix<T>& hermitian)
{
    const auto factor = cholesky(hermitian);
    if (!factor)
        return std::nullopt;
    constexpr double rounded_pivot = 1e-13; // of the diagonal: only rounding kept it above zero
    const column<double> pivots = factor->diagonal().cwiseAbs2();
    if ((pivots.array() < rounded_pivot * hermitian.diagonal().real().array()).any())
        return std::nullopt;
    return inverse(*factor);
}

/// Searches cos θ · C₀ + sin θ · C₁. A vector on which one trial is not positive rules out half
/// of the circle, that trial included, so the arc that is left halves each time.
template <class T>
std::optional<matrix<T>> pencil_whitener(const stack<T>& pair)
{
    const matrix<T> first = pair.layer(0).normalized();
    const matrix<T> second = pair.layer(1).normalized();
    constexpr int most_trials = 50; // the arc is then down to a double's rounding
    double angle = M_PI / 4, low = -2 * M_PI, high = 2 * M_PI;
    for (int trial = 0; trial < most_trials && low < high; ++trial, angle = (low + high) / 2) {
        const matrix<T> blend = std::cos(angle) * first + std::sin(angle) * second;
        if (auto whitener = whitener_of(blend))
            return whitener;
        const column<T> worst = hermitian_eigen(blend).vectors.rightCols(1);
        const double best = std::atan2(std::real(worst.dot(second.lazyProduct(worst))),
                                       std::real(worst.dot(first.lazyProduct(worst))));
        const double centre = angle + std::remainder(best - angle, 2 * M_PI);
        low = std::max(low, centre - M_PI / 2);
        high = std::min(high, centre + M_PI / 2);
    }
    return std::nullopt;
}

/// Σₖ Cₖ², or the identity if that is zero.
template <class T>
matrix<T> sum_of_squares(const stack<T>& matrices)
{
    const Index size = matrices.size(), row = size * matrices.depth();
    matrix<T> squares(size, size);
    kernels::gram<T>(kernels::row_pointers(matrices.run(0, 0), size, matrices.stride()), size, row,
                     squares.data());
    if (squares.isZero(0))
        squares.setIdentity();
    return squares;
}

} // namespace

template <class T>
matrix<T> unitary_start(const stack<T>& matrices)
{
    return hermitian_eigen(generic_combination(matrices)).vectors.adjoint();
}

template <class T>
std::optional<matrix<T>> definite_whitener(const stack<T>& matrices)
{
    if (matrices.count() == 2)
        return pencil_whitener(matrices);
    return whitener_of(matrices.combination(column<double>::Ones(matrices.count())));
}

template <class T>
matrix<T> balancing_whitener(const stack<T>& matrices)
{
    return hermitian_power(sum_of_squares(matrices), -0.25);
}

template <class T>
matrix<T> exact_balancing_whitener(stack<T> matrices)
{
    matrix<T> whitener = matrix<T>::Identity(matrices.size(), matrices.size());
    constexpr int most_rounds = 40;
    constexpr double balanced = 1e-9; // far below any solver's tolerance
    // Singular matrices cannot be balanced, and would only have their rounding magnified. So powers
    // have a floor, and the condition stays where its square leaves a double two digits.
    constexpr double power_floor = 1e-12, worst_condition = 1e7;
    for (int round = 0; round < most_rounds; ++round) {
        // A quarter would balance one matrix at once; a third converges faster on many.
        const matrix<T> squares = sum_of_squares(matrices);
        if (squares.isIdentity(balanced))
            break;
        const matrix<T> step = hermitian_power(squares, round == 0 ? -0.25 : -1.0 / 3, power_floor);
        const matrix<T> next = product(step, whitener);
        if (round > 0 && next.norm() * inverse(next).norm() > worst_condition)
            break;
        matrices.transform(step);
        whitener = next;
    }
    return whitener;
}

template <class T>
matrix<T> general_start(const stack<T>& matrices, const matrix<T>& whitener)
{
    const matrix<T> whitened = congruence(whitener, generic_combination(matrices));
    return product<T>(hermitian_eigen(whitened).vectors.adjoint(), whitener);
}

#define INSTANTIATE(T)                                                                             \
    template matrix<T> unitary_start(const stack<T>&);                                             \
    template std::optional<matrix<T>> definite_whitener(const stack<T>&);                          \
    template matrix<T> balancing_whitener(const stack<T>&);                                        \
    template matrix<T> exact_balancing_whitener(stack<T>);                                         \
    template matrix<T> general_start(const stack<T>&, const matrix<T>&);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)
#undef INSTANTIATE

} // namespace gr::sparsefusion::jd
