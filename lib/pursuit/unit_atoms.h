#pragma once

#include "pursuit/dictionary.h"
#include "pursuit/norms.h"
#include "support/require.h"

#include <gnuradio/sparsefusion/matrix.h>

namespace gr::sparsefusion::somp {

/// Writes values / divisor, also where the divisor is too small to have an inverse.
template <class T>
void divide(const T* values, size_t count, double divisor, T* quotients)
{
    const Eigen::Map<const column<T>> from(values, count);
    Eigen::Map<column<T>> to(quotients, count);
    if (std::isnormal(real_of<T>(1 / divisor)))
        to = from * real_of<T>(1 / divisor);
    else
        to = from.unaryExpr([&](T value) { return T(wide<T>(value) / divisor); });
}

/// One view's atoms at unit length, with their Gram matrix if that is wanted.
template <class T>
class unit_atoms
{
public:
    unit_atoms(const matrix_view<T>& given, size_t view, bool keep_gram)
        : d_atoms(given.rows(), given.cols()), d_rows(given.cols() * (keep_gram ? given.rows() : 1))
    {
        for (size_t j = 0; j < d_atoms.atoms(); ++j) {
            const double length = safe_norm(given.row(j).data(), size());
            require(std::isfinite(length), "atom ", j, " of dictionaries[", view,
                    "] holds NaN or infinity; all values must be finite");
            d_lengths.push_back(length > 0 ? length : 1);
            d_squares.push_back(length > 0);
            T* row = &d_rows[keep_gram ? j * size() : 0];
            divide(given.row(j).data(), size(), d_lengths[j], row);
            d_atoms.set(j, row);
        }
        if (keep_gram) {
            d_gram.resize(d_atoms.atoms() * stride());
            d_atoms.correlate(d_rows.data(), d_atoms.atoms(), d_gram.data(), stride());
        }
    }

    const dictionary<T>& atoms() const { return d_atoms; }
    size_t size() const { return d_atoms.size(); }
    size_t stride() const { return padded<T>(d_atoms.atoms()); }
    bool has_gram() const { return !d_gram.empty(); }

    double given_length(size_t atom) const { return d_lengths[atom]; }
    const double* squares() const { return d_squares.data(); } ///< 1, or 0 for an atom of zeros

    /// These need the Gram matrix.
    const T* gram_row(size_t atom) const { return &d_gram[atom * stride()]; }
    const T* row(size_t atom) const { return &d_rows[atom * size()]; }

private:
    dictionary<T> d_atoms;
    buffer<T> d_rows;
    buffer<T> d_gram;
    std::vector<double> d_lengths;
    std::vector<double> d_squares;
};

} // namespace gr::sparsefusion::somp
