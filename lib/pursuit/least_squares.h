#pragma once

#include "support/scalars.h"

#include <gnuradio/sparsefusion/matrix.h>

#include <algorithm>
#include <limits>
#include <vector>

namespace gr::sparsefusion::somp {

/// One view's fit to a growing set of atoms, by Gram-Schmidt on inner products alone. The inner
/// products have T's precision; the fit is kept in double precision.
template <class T>
class least_squares
{
public:
    using number = wide<T>;

    /// A bound on the error in an inner product of unit vectors.
    static constexpr double rounding = 16 * std::numeric_limits<real_of<T>>::epsilon();

    /// Starts with no atoms, for an event with this squared norm in a space of this dimension.
    void start(double energy, size_t dimension)
    {
        d_energy = d_left = energy;
        d_free_dimensions = dimension;
        d_count = 0;
    }

    /// Works out what an atom d would add, given `products(a)` = d_aᴴ d for each atom so far,
    /// `own` = dᴴ d and `correlation` = dᴴ y. Returns whether it explains more than rounding does.
    template <class Products>
    bool propose(const Products& products, double own, number correlation)
    {
        const size_t n = d_count;
        make_room(n + 1);
        number* gram = &d_gram[row(n)];
        number* direction = &d_directions[row(n)];
        for (size_t a = 0; a < n; ++a) {
            gram[a] = products(a);
            direction[a] = 0;
        }
        gram[n] = own;
        direction[n] = 1;
        d_correlations[n] = correlation;

        double pivot = own;
        for (size_t k = 0; k < n; ++k) {
            const number* earlier = &d_directions[row(k)];
            const number overlap = dot(earlier, gram, k + 1);
            const number share = overlap * d_inverse_pivots[k];
            pivot -= std::norm(overlap) * d_inverse_pivots[k];
            for (size_t a = 0; a <= k; ++a)
                direction[a] -= share * earlier[a];
        }

        // Rounding in the inner products reaches the pivot through the direction's weights.
        const double growth = std::real(dot(direction, direction, n + 1));
        const bool independent = d_free_dimensions > 0 && pivot > rounding * growth;
        d_inverse_pivots[n] = independent ? 1 / pivot : 0;
        d_projection = dot(direction, d_correlations.data(), n + 1);
        return independent && std::norm(d_projection) > rounding * rounding * growth * d_energy;
    }

    /// Adds the atom last proposed. One that lies in the span of the others gets a zero.
    void accept()
    {
        const size_t n = d_count++;
        const number step = d_projection * d_inverse_pivots[n];
        d_coefficients[n] = 0;
        for (size_t a = 0; a <= n; ++a)
            d_coefficients[a] += step * d_directions[row(n) + a];
        d_left -= std::norm(d_projection) * d_inverse_pivots[n];
        d_free_dimensions -= d_inverse_pivots[n] > 0;
    }

    number coefficient(size_t a) const { return d_coefficients[a]; }
    number correlation(size_t a) const { return d_correlations[a]; }
    number product(size_t a, size_t b) const { return d_gram[row(b) + a]; } ///< d_aᴴ d_b, a ≤ b
    double energy() const { return d_energy; }

    /// The residual's squared norm. It is a difference, so its error scales with energy().
    double left() const { return std::max(d_left, 0.0); }

private:
    static size_t row(size_t k) { return k * (k + 1) / 2; }

    static number dot(const number* conjugated, const number* plain, size_t count)
    {
        return column<number>::Map(conjugated, count).dot(column<number>::Map(plain, count));
    }

    void make_room(size_t atoms)
    {
        if (atoms <= d_coefficients.size())
            return;
        const size_t room = 2 * atoms;
        d_gram.resize(row(room));
        d_directions.resize(row(room));
        d_inverse_pivots.resize(room);
        d_correlations.resize(room);
        d_coefficients.resize(room);
    }

    std::vector<number> d_gram;           ///< a packed triangle
    std::vector<number> d_directions;     ///< row k: the atoms' weights in orthogonal direction k
    std::vector<double> d_inverse_pivots; ///< one over each direction's squared norm, or zero
    std::vector<number> d_correlations;
    std::vector<number> d_coefficients;
    number d_projection = 0;
    double d_energy = 0;
    double d_left = 0;
    size_t d_free_dimensions = 0;
    size_t d_count = 0;
};

} // namespace gr::sparsefusion::somp
