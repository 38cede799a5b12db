#include "pursuit/selector.h"

#include "pursuit/dictionary.h"

#include <algorithm>
#include <cmath>

namespace gr::sparsefusion::somp {
namespace {

double p_norm(const std::vector<double>& magnitudes, double p)
{
    const double largest = *std::max_element(magnitudes.begin(), magnitudes.end());
    if (largest == 0 || std::isinf(p))
        return largest;
    double sum = 0;
    for (const double magnitude : magnitudes)
        sum += p == 2 ? std::norm(magnitude / largest) : std::pow(magnitude / largest, p);
    return largest * (p == 2 ? std::sqrt(sum) : std::pow(sum, 1 / p));
}

} // namespace

template <class T>
selector<T>::selector(size_t atoms, double p)
    : d_atoms(atoms), d_p(p), d_gains(padded<T>(atoms) * parts, 1), d_scores(d_gains.size())
{
}

template <class T>
void selector<T>::set_gain(size_t atom, real_of<T> gain)
{
    std::fill_n(&d_gains[atom * parts], parts, gain);
    d_changed.push_back(atom);
}

template <class T>
void selector<T>::allow_all()
{
    for (const size_t atom : d_changed)
        std::fill_n(&d_gains[atom * parts], parts, 1);
    d_changed.clear();
}

template <class T>
double selector<T>::exact_score(const std::vector<kernels::score_term<T>>& terms, size_t set_size,
                                size_t atom)
{
    double score = 0;
    for (const auto& term : terms) {
        wide<T> correlation = term.start[atom];
        for (size_t k = 0; k < term.row_count; ++k)
            correlation += wide<T>(term.factors[k] * term.rows[k][atom]);
        d_magnitudes.push_back(term.weight * std::sqrt(std::norm(correlation)));
        if (d_magnitudes.size() == set_size) {
            score += p_norm(d_magnitudes, d_p);
            d_magnitudes.clear();
        }
    }
    return score;
}

template <class T>
std::optional<size_t> selector<T>::best(const std::vector<kernels::score_term<T>>& terms,
                                        size_t set_size)
{
    using kernels::pooling;
    const bool one_set = set_size == terms.size();
    const pooling pool = !one_set || d_p < 2 ? pooling::sum
                         : std::isinf(d_p)   ? pooling::largest
                                             : pooling::sum_of_squares;
    size_t best = kernels::score_atoms(terms.data(), terms.size(), pool, d_gains.data(),
                                       padded<T>(d_atoms), d_scores.data());
    if (!(d_scores[best * parts] > 0)) // as the padding's are
        return std::nullopt;
    if (d_p == 1 || (one_set && (d_p == 2 || std::isinf(d_p))))
        return best;

    // The kernel's norm was an upper bound, so only atoms that pass it need their powers taken.
    const auto bound_for = [&](double score) {
        constexpr double less_rounding = 0.9999; // of the kernel's float sums
        return less_rounding * (pool == pooling::sum ? score : score * score);
    };
    double top = exact_score(terms, set_size, best);
    for (size_t atom = 0; atom < d_atoms; ++atom) {
        if (d_gains[atom * parts] == 0 || d_scores[atom * parts] < bound_for(top))
            continue;
        const double score = exact_score(terms, set_size, atom);
        if (score > top || (score == top && atom < best)) {
            top = score;
            best = atom;
        }
    }
    return best;
}

template <class T>
std::vector<size_t> selector<T>::leaders(const std::vector<kernels::score_term<T>>& terms,
                                         size_t count)
{
    kernels::score_atoms(terms.data(), terms.size(), kernels::pooling::sum, d_gains.data(),
                         padded<T>(d_atoms), d_scores.data());
    const auto score = [&](size_t atom) { return d_scores[atom * parts]; };
    const auto better = [&](size_t a, size_t b) {
        return std::pair(score(a), b) > std::pair(score(b), a);
    };
    std::vector<size_t> listed;
    for (size_t atom = 0; atom < d_atoms; ++atom)
        if (score(atom) > 0)
            listed.push_back(atom);
    count = std::min(count, listed.size());
    std::partial_sort(listed.begin(), listed.begin() + count, listed.end(), better);
    listed.resize(count);
    return listed;
}

#define INSTANTIATE(T) template class selector<T>;
SPARSEFUSION_FOR_EACH_SAMPLE_TYPE(INSTANTIATE)
#undef INSTANTIATE

} // namespace gr::sparsefusion::somp
