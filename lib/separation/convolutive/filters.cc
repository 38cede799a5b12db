#include "separation/convolutive/filters.h"

#include "kernels/combine.h"
#include "kernels/inner_products.h"
#include "linalg/decompositions.h"
#include "support/row_pointers.h"

namespace gr::sparsefusion::convolutive {

multichannel_filter with_reach(const multichannel_filter& filter, Index reach)
{
    const Index kept = std::min(reach, reach_of(filter));
    multichannel_filter result = multichannel_filter::Zero(filter.rows(), 2 * reach + 1);
    result.middleCols(reach - kept, 2 * kept + 1) =
        filter.middleCols(reach_of(filter) - kept, 2 * kept + 1);
    return result;
}

multichannel_filter cascade(const multichannel_filter& filter, const multichannel_filter& after)
{
    multichannel_filter result =
        multichannel_filter::Zero(filter.rows(), filter.cols() + after.cols() - 1);
    // Eigen loads a complex float as one double, and aligns it for that only as the right operand.
    for (Index j = 0; j < after.cols(); ++j)
        result.middleCols(j, filter.cols()) += filter * after(0, j);
    return result;
}

multichannel_filter through(const matrix<wide_sample>& weights, const multichannel_filter& filter)
{
    return product<wide_sample>(weights.transpose(), filter.cast<wide_sample>()).cast<sample>();
}

column<wide_sample> response_at(const multichannel_filter& filter, double frequency)
{
    const wide_sample turn = std::polar(1.0, -2 * M_PI * frequency);
    wide_sample phasor = std::polar(1.0, 2 * M_PI * frequency * reach_of(filter));
    column<wide_sample> response = column<wide_sample>::Zero(filter.rows());
    for (Index j = 0; j < filter.cols(); ++j, phasor *= turn)
        for (Index i = 0; i < filter.rows(); ++i)
            response[i] += wide_sample(filter(i, j)) * phasor;
    return response;
}

matrix<wide_sample> binned_response(const multichannel_filter& filter, Index bins)
{
    matrix<wide_sample> responses(filter.rows(), bins);
    for (Index bin = 0; bin < bins; ++bin)
        responses.col(bin) = response_at(filter, double(bin) / bins);
    return responses;
}

column<sample> row_times(const column<sample>& row, const matrix<sample>& right, Index columns)
{
    column<sample> result(columns);
    sample* const out = result.data();
    kernels::combine<sample>(row.data(), kernels::rows_of(right), row.size(), &out, 1, columns);
    return result;
}

column<sample> conjugate_times(const matrix<sample>& left, const column<sample>& values, Index rows)
{
    column<wide_sample> result(rows);
    const sample* const row = values.data();
    kernels::inner_products<sample>(&row, 1, kernels::rows_of(left), rows, values.size(),
                                    result.data());
    return result.cast<sample>();
}

filter_bank transposed(const filter_bank& bank)
{
    if (bank.empty())
        return {};
    filter_bank result(bank[0].rows(), multichannel_filter(bank.size(), bank[0].cols()));
    for (size_t i = 0; i < result.size(); ++i)
        for (size_t k = 0; k < bank.size(); ++k)
            result[i].row(k) = bank[k].row(i);
    return result;
}

} // namespace gr::sparsefusion::convolutive
