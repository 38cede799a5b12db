#include "separation/statistics/lag_sums.h"

#include "kernels/inner_products.h"
#include "kernels/line_products.h"
#include "support/fourier.h"
#include "support/row_pointers.h"

#include <volk/volk.h>

#include <cstring>

namespace gr::sparsefusion {
namespace {

using Eigen::Index;

template <class T>
matrix<wide<T>> direct_lag_sums(const matrix_view<T>& rows, const std::vector<Index>& lags,
                                Index reach, workspace<T>& work)
{
    const Index size = rows.rows(), samples = rows.cols(), count = lags.size();
    matrix<wide<T>> sums =
        work.sum(samples, count * size, size, [&](Index start, Index run, auto&, auto& sum) {
            // Where every lag has its partner, one product takes them all.
            const Index shared = std::clamp<Index>(samples - reach - start, 0, run) / 16 * 16;
            std::vector<const T*> later(count * size);
            for (Index k = 0; k < count * size && shared > 0; ++k)
                later[k] = rows.row(k % size).data() + start + lags[k / size];
            matrix<wide<T>> products(size, count * size);
            kernels::inner_products<T>(kernels::rows_of(rows.middleCols(start, shared)), size,
                                       later.data(), later.size(), shared, products.data());
            sum += products.adjoint();
            for (Index k = 0, from = start + shared; k < count; ++k)
                if (const Index length = std::min(start + run, samples - lags[k]) - from;
                    length > 0)
                    sum.middleRows(k * size, size) +=
                        cross_covariance<T>(rows.middleCols(from + lags[k], length),
                                            rows.middleCols(from, length)) *
                        double(length);
        });
    for (Index k = 0; k < count && !is_complex<T>; ++k) {
        auto own = sums.middleRows(k * size, size);
        own = (own + own.transpose()).eval() / 2;
    }
    return sums;
}

/// The transform that leaves most of its length to new samples, and still fits in cache.
Index frame_size_for(Index reach) { return transform_size(8 * reach + 128); }

/// Whether the products spared outweigh the transforms and the table of weights.
bool spectra_pay(Index rows, Index samples, Index lags, Index frame_size)
{
    // A row's transforms cost about as much as this many products of two rows.
    constexpr Index transform_cost = 64, fewest_lags = 3, fewest_frames = 16,
                    most_weights = 1 << 22;
    return lags >= fewest_lags && rows * lags > transform_cost &&
           samples >= fewest_frames * frame_size && lags * frame_size <= most_weights;
}

/// The products of a zero-padded frame's spectra hold every pair of its samples. Frames overlap by
/// the longest lag, so that they miss no pair, and the pairs within each overlap are taken off
/// again. The result is exact.
///
/// Two real frames share a transform, as its real and imaginary parts. The real part of their
/// products is then the sum of both frames' own, and needs only real arithmetic.
template <class T>
class spectral_lag_sums
{
public:
    spectral_lag_sums(const matrix_view<T>& rows, const std::vector<Index>& lags, Index reach)
        : d_rows(rows), d_reach(reach), d_frame_size(frame_size_for(reach)),
          d_overlap_size(transform_size(2 * reach)), d_hop(d_frame_size - 2 * reach),
          d_width((d_frame_size + d_overlap_size) * (is_complex<T> ? 1 : 2)),
          d_frame_transform(d_frame_size), d_overlap_transform(d_overlap_size),
          d_weights(d_weight_memory(lags.size() * directions, d_width))
    {
        for (size_t k = 0; k < lags.size(); ++k)
            for (Index direction = 0; direction < directions; ++direction)
                set_weights(k * directions + direction, direction == 0 ? lags[k] : -lags[k]);
    }

    matrix<wide<T>> operator()(workspace<T>& work) const
    {
        const Index size = d_rows.rows();
        return work.sum(
            d_rows.cols(), d_weights.rows() / directions * size, size,
            [&](Index start, Index length, auto& scratch, auto& sums) {
                const Index count = (length + step() - 1) / step();
                auto memory = scratch(2 + size * (count + band), d_width);
                T* const spectra = &memory(2, 0);
                fill_spectra(start, count, memory.topRows(2), spectra);
                for (Index first = 0; first < size; first += band)
                    add_band(first, count, spectra, memory.bottomRows(size * band), sums);
            },
            transforms_per_run * step());
    }

private:
    using bin = std::complex<float>;
    static constexpr Index line = line_length<T>;
    /// The lower triangle of a complex matrix is the upper one of the opposite lag.
    static constexpr Index directions = is_complex<T> ? 2 : 1;
    static constexpr Index transforms_per_run = 31; ///< odd, so that rows share no cache set
    static constexpr Index band = 8;                ///< rows whose products are held at once

    static bin* bins_of(T* row) { return reinterpret_cast<bin*>(row); }

    /// The samples from one transform to the next.
    Index step() const { return is_complex<T> ? d_hop : 2 * d_hop; }

    /// The inverse transform at one lag, negated for the overlap.
    void set_weights(Index row, Index lag)
    {
        bin* weight = bins_of(&d_weights(row, 0));
        for (const auto& [size, sign] : { std::pair(d_frame_size, 1.F), { d_overlap_size, -1.F } })
            for (Index f = 0; f < size; ++f, ++weight) {
                const float turns = float(f * lag % size) / size;
                const bin turn = std::polar(1.F, -2 * float(M_PI) * turns) * (sign / size);
                *weight = is_complex<T> ? turn : bin(turn.real(), turn.real());
            }
    }

    /// `length` samples of a row from `start`, and zeros up to `size`.
    void load(Index row, Index start, Index length, bin* frame, Index size) const
    {
        const auto clipped = [&](Index from) {
            return std::clamp<Index>(d_rows.cols() - from, 0, length);
        };
        const T* first = d_rows.row(row).data() + std::min(start, d_rows.cols());
        Index filled = 0;
        if constexpr (!is_complex<T>)
            if (filled = clipped(start + d_hop); filled > 0)
                volk_32f_x2_interleave_32fc(frame, first, first + d_hop, filled);
        std::fill(std::copy(first + filled, first + clipped(start), frame + filled), frame + size,
                  0);
    }

    /// `spectra` takes a line of frequencies after another, and within each, a row after another.
    void fill_spectra(Index start, Index count, matrix_span<T> spare, T* spectra) const
    {
        bin *frame = bins_of(&spare(0, 0)), *spectrum = bins_of(&spare(1, 0));
        const Index size = d_rows.rows();
        for (Index i = 0; i < size; ++i)
            for (Index n = 0; n < count; ++n) {
                load(i, start + n * step(), d_hop + d_reach, frame, d_frame_size);
                load(i, start + n * step() + d_hop, d_reach, frame + d_frame_size, d_overlap_size);
                d_frame_transform(frame, spectrum);
                d_overlap_transform(frame + d_frame_size, spectrum + d_frame_size);
                for (Index f = 0; f < d_width; f += line)
                    std::memcpy(spectra + f * size * count + (i * count + n) * line, &spare(1, f),
                                line * sizeof(T));
            }
    }

    /// Adds what a band of rows, from `first`, shares with itself and with the later rows.
    void add_band(Index first, Index count, const T* spectra, matrix_span<T> products,
                  matrix<wide<T>>& sums) const
    {
        const Index size = d_rows.rows(), later = size - first, own = std::min(band, later);
        for (Index f = 0; f < d_width; f += line) {
            const kernels::row_pointers rows(spectra + (f * size + first * line) * count, later,
                                             count * line);
            kernels::line_products<T>(rows, own, rows, later, count, &products(0, f),
                                      products.outerStride());
        }
        const matrix<wide<T>> by_lag =
            cross_covariance<T>(products.topRows(own * later), d_weights) * double(d_width);
        for (Index k = 0; k < by_lag.cols() / directions; ++k)
            for (Index i = first; i < first + own; ++i)
                for (Index j = i; j < size; ++j) {
                    const wide<T>* both = &by_lag((i - first) * later + j - first, k * directions);
                    sums(k * size + i, j) += both[0];
                    if (j > i)
                        sums(k * size + j, i) += conjugate(both[directions - 1]);
                }
    }

    const matrix_view<T>& d_rows;
    Index d_reach, d_frame_size, d_overlap_size, d_hop;
    Index d_width; ///< of a frame's spectrum and its overlap's, side by side, in units of T
    fourier_transform d_frame_transform, d_overlap_transform;
    scratch_rows<T> d_weight_memory;
    typename scratch_rows<T>::map d_weights;
};

} // namespace

template <class T>
matrix<wide<T>> lag_sums(const matrix_view<T>& rows, const std::vector<Index>& lags,
                         workspace<T>& work)
{
    const Index reach = *std::max_element(lags.begin(), lags.end());
    if (!spectra_pay(rows.rows(), rows.cols(), lags.size(), frame_size_for(reach)))
        return direct_lag_sums(rows, lags, reach, work);
    return spectral_lag_sums<T>(rows, lags, reach)(work);
}

#define INSTANTIATE(T)                                                                             \
    template matrix<wide<T>> lag_sums(const matrix_view<T>&, const std::vector<Index>&,            \
                                      workspace<T>&);
INSTANTIATE(float)
INSTANTIATE(std::complex<float>)
#undef INSTANTIATE

} // namespace gr::sparsefusion
