// The pursuit's Highway kernels and the VOLK way of doing the same, for the benchmarks to time.

#include "kernels/atom_scores.h"

#include <volk/volk.h>
#include <volk/volk_alloc.hh>

#include <algorithm>

namespace {

using namespace gr::sparsefusion;

constexpr size_t events = 24, size = 128, atoms = 1024, views = 4, rows = 5;

volk::vector<float> dictionary(atoms*size, 0.5f), batch(events*size, 0.25f);
volk::vector<float> results(events*atoms), scores(atoms), scratch(atoms), zeros(atoms),
    ones(atoms, 1);

const std::vector<float> factors(rows, -0.1f);

const float* gram_row(size_t view, size_t k)
{
    return &dictionary[(view * (rows + 1) + k) * atoms];
}

} // namespace

extern "C" {

/// 24 events with 1,024 atoms of 128: 2 · 24 · 1024 · 128 floating-point operations.
void products_highway()
{
    kernels::panel_products(batch.data(), events, size, dictionary.data(), atoms, results.data(),
                            atoms);
}

void products_volk()
{
    for (size_t j = 0; j < atoms; ++j)
        for (size_t e = 0; e < events; ++e)
            volk_32f_x2_dot_prod_32f(&results[e * atoms + j], &batch[e * size],
                                     &dictionary[j * size], size);
}

/// 1,024 atoms in 4 views, from 5 Gram rows: 2 · 1024 · 4 · 6 operations.
size_t scores_highway()
{
    const float* starts[views][rows];
    kernels::score_term<float> terms[views];
    for (size_t q = 0; q < views; ++q) {
        for (size_t k = 0; k < rows; ++k)
            starts[q][k] = gram_row(q, k);
        terms[q] = { gram_row(q, rows), 1, starts[q], factors.data(), rows };
    }
    return kernels::score_atoms(terms, views, kernels::pooling::sum, ones.data(), atoms,
                                scores.data());
}

size_t scores_volk()
{
    float* sum = results.data();
    for (size_t q = 0; q < views; ++q) {
        for (size_t k = 0; k < rows; ++k) {
            volk_32f_s32f_multiply_32f(scratch.data(), gram_row(q, k), factors[k], atoms);
            volk_32f_x2_add_32f(sum, k ? sum : gram_row(q, rows), scratch.data(), atoms);
        }
        volk_32f_s32f_multiply_32f(scratch.data(), sum, -1, atoms); // VOLK has no absolute value
        volk_32f_x2_max_32f(sum, sum, scratch.data(), atoms);
        volk_32f_x2_add_32f(scores.data(), q ? scores.data() : zeros.data(), sum, atoms);
    }
    uint32_t best = 0;
    volk_32f_index_max_32u(&best, scores.data(), atoms);
    return best;
}

/// 1,024 exponentials.
void gaussians_highway()
{
    std::copy_n(gram_row(0, 0), atoms, scores.data());
    kernels::gaussians(scores.data(), 1, gram_row(0, 1), atoms);
}

void gaussians_volk()
{
    volk_32f_s32f_multiply_32f(scores.data(), gram_row(0, 0), 2, atoms);
    volk_32f_x2_subtract_32f(scores.data(), scores.data(), gram_row(0, 1), atoms);
    uint32_t nearest = 0;
    volk_32f_index_max_32u(&nearest, scores.data(), atoms);
    volk_32f_s32f_add_32f(scores.data(), scores.data(), -scores[nearest], atoms);
    volk_32f_exp_32f(scores.data(), scores.data(), atoms);
}
}
