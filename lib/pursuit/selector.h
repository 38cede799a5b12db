#pragma once

#include "kernels/atom_scores.h"
#include "support/buffer.h"

#include <optional>
#include <vector>

namespace gr::sparsefusion::somp {

/// Finds the atom with the top score, among those that have not been ruled out.
template <class T>
class selector
{
public:
    selector(size_t atoms, double p);

    /// Multiplies an atom's scores, until allow_all(). A gain other than 0 needs p = 1.
    void set_gain(size_t atom, real_of<T> gain);
    real_of<T> gain(size_t atom) const { return d_gains[atom * parts]; }
    void rule_out(size_t atom) { set_gain(atom, 0); }
    void allow_all();

    /// The terms come in sets of `set_size`. An atom's score is the sum, over sets, of the p-norm
    /// of its weighted magnitudes. Ties go to the lower index. Empty when no atom scores above 0.
    std::optional<size_t> best(const std::vector<kernels::score_term<T>>& terms, size_t set_size);

    /// Up to `count` atoms with the highest sums of weighted magnitudes above 0, best first.
    std::vector<size_t> leaders(const std::vector<kernels::score_term<T>>& terms, size_t count);

private:
    static constexpr size_t parts = is_complex<T> ? 2 : 1;

    double exact_score(const std::vector<kernels::score_term<T>>& terms, size_t set_size,
                       size_t atom);

    size_t d_atoms;
    double d_p;
    std::vector<size_t> d_changed;
    buffer<real_of<T>> d_gains;
    buffer<real_of<T>> d_scores;
    std::vector<double> d_magnitudes;
};

} // namespace gr::sparsefusion::somp
