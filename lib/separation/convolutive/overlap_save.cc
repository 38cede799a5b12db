#include "separation/convolutive/overlap_save.h"

#include "kernels/spectral_products.h"

#include <cstdint>

namespace gr::sparsefusion::convolutive {
namespace {

/// In bytes. A block that lies so in its row is transformed where it is.
constexpr uintptr_t fourier_alignment = 16;

/// The overlaps then take a quarter of a block at most.
Index block_size_for(Index reach)
{
    Index size = 512;
    while (size < 8 * reach)
        size *= 2;
    return size;
}

} // namespace

overlap_save::overlap_save(Index reach)
    : d_reach(reach), d_size(block_size_for(reach)), d_forward(d_size),
      d_backward(d_size, fourier_transform::backward), d_block(d_size), d_sum(d_size)
{
}

void overlap_save::transform(const matrix_view<sample>& rows, Index first, sample* out)
{
    const Index start = first - d_reach;
    const Index from = std::max<Index>(start, 0), to = std::min(start + d_size, rows.cols());
    if (to - from < d_size)
        std::fill(d_block.begin(), d_block.end(), sample());
    for (Index i = 0; i < rows.rows(); ++i) {
        const sample* block = rows.row(i).data() + from;
        if (to - from < d_size || reinterpret_cast<uintptr_t>(block) % fourier_alignment != 0) {
            std::copy_n(block, to - from, &d_block[from - start]);
            block = d_block.data();
        }
        d_forward(block, out + i * d_size);
    }
}

void overlap_save::transform_outputs(const sample* outputs, Index count, sample* out)
{
    std::fill_n(d_block.data(), d_reach, sample());
    std::fill(std::copy_n(outputs, count, &d_block[d_reach]), d_block.data() + d_size, sample());
    d_forward(d_block.data(), out);
}

spectra overlap_save::responses_of(const multichannel_filter& filter)
{
    spectra responses(filter.rows() * d_size);
    std::fill(d_block.begin(), d_block.end(), sample());
    for (Index i = 0; i < filter.rows(); ++i) {
        for (Index j = 0; j < filter.cols(); ++j)
            d_block[(j - reach_of(filter)) & (d_size - 1)] = filter(i, j) / float(d_size);
        d_forward(d_block.data(), &responses[i * d_size]);
    }
    return responses;
}

void overlap_save::taps_of(const sample* spectrum, Index reach, sample* taps)
{
    d_backward(spectrum, d_block.data());
    for (Index lag = -reach; lag <= reach; ++lag)
        taps[lag + reach] = d_block[lag & (d_size - 1)] / float(d_size);
}

void overlap_save::filter(const sample* block, const sample* responses, Index rows, sample* out,
                          Index count, sample offset)
{
    kernels::spectral_products(block, responses, rows, d_size, d_sum.data());
    d_sum[0] += offset;
    d_backward(d_sum.data(), d_block.data());
    std::copy_n(&d_block[d_reach], count, out);
}

bank_convolver::bank_convolver(const filter_bank& bank)
    : d_steps(bank.empty() ? 0 : reach_of(bank[0]))
{
    for (const multichannel_filter& filter : bank)
        d_responses.push_back(d_steps.responses_of(filter));
}

void bank_convolver::operator()(const matrix_view<sample>& rows, Index first, Index count,
                                sample* const* outputs, const sample* offsets)
{
    d_block.resize(rows.rows() * d_steps.size());
    for (Index done = 0; done < count && !d_responses.empty(); done += d_steps.hop()) {
        d_steps.transform(rows, first + done, d_block.data());
        for (size_t k = 0; k < d_responses.size(); ++k)
            d_steps.filter(d_block.data(), d_responses[k].data(), rows.rows(), outputs[k] + done,
                           std::min(d_steps.hop(), count - done), offsets ? offsets[k] : 0);
    }
}

block_spectra::block_spectra(const matrix_view<sample>& rows, Index reach)
    : d_steps(reach), d_rows(rows.rows()), d_length(rows.cols())
{
    for (Index first = 0; first < d_length; first += d_steps.hop())
        d_steps.transform(rows, first, d_blocks.emplace_back(d_rows * d_steps.size()).data());
}

column<sample> block_spectra::filtered(const multichannel_filter& filter)
{
    const spectra responses = d_steps.responses_of(filter);
    column<sample> output(d_length);
    for (Index first = 0; first < d_length; first += d_steps.hop())
        d_steps.filter(d_blocks[first / d_steps.hop()].data(), responses.data(), d_rows,
                       &output[first], std::min(d_steps.hop(), d_length - first));
    return output;
}

multichannel_filter block_spectra::correlated(const sample* signal, Index reach)
{
    const Index size = d_steps.size(), hop = d_steps.hop();
    spectra sums(d_rows * size, sample()), own(size);
    for (Index first = 0; first < d_length; first += hop) {
        d_steps.transform_outputs(signal + first, std::min(hop, d_length - first), own.data());
        kernels::add_cross_spectra(own.data(), d_blocks[first / hop].data(), d_rows, size,
                                   sums.data());
    }
    multichannel_filter result(d_rows, 2 * reach + 1);
    for (Index i = 0; i < d_rows; ++i)
        d_steps.taps_of(&sums[i * size], reach, &result(i, 0));
    return result;
}

} // namespace gr::sparsefusion::convolutive
