#include "separation/convolutive/envelope_contrast.h"

#include "kernels/inner_products.h"
#include "kernels/scale.h"
#include "support/row_pointers.h"

#include <boost/math/tools/rational.hpp>
#include <volk/volk.h>

namespace gr::sparsefusion::convolutive {
namespace {

/// A pause deeper than this share of the mean power (−25 dB) earns no more. Without a floor, a
/// filter with more taps than a block has samples could gain without bound by silencing it.
constexpr double pause_floor = 1e-3;
/// Weights on fourth powers are squares, and slow the descent as they spread. So theirs is −15 dB.
constexpr double contrast_floor = 0.03;

column<double> floored_fourth(const envelope_contrast::moments& blocks, double floor)
{
    return blocks.fourth.array() / std::pow(blocks.second.mean(), 2) + floor * floor;
}

} // namespace

column<double> envelope_contrast::moments::steady_weights() const
{
    const Index inner = second.size() - 1;
    column<double> least = second;
    least.head(inner) = least.head(inner).cwiseMin(second.tail(inner));
    least.tail(inner) = least.tail(inner).cwiseMin(second.head(inner));
    return least / least.sum();
}

double envelope_contrast::moments::kurtosis() const
{
    return steady_weights().dot(fourth.cwiseQuotient(second.cwiseAbs2()));
}

double envelope_contrast::moments::likelihood_cost() const
{
    return floored_fourth(*this, pause_floor).array().log().mean() / 2;
}

column<double> envelope_contrast::moments::inverse_powers() const
{
    return (second.array() / second.mean() + pause_floor).inverse();
}

column<sample> envelope_contrast::weighted(const column<sample>& output,
                                           const column<double>& weights) const
{
    column<sample> result = column<sample>::Zero(output.size());
    for (Index b = 0; b < blocks(); ++b)
        result.segment(start_of(b), d_length) =
            float(weights[b] / samples()) * output.segment(start_of(b), d_length);
    return result;
}

envelope_contrast::moments envelope_contrast::moments_of(const column<sample>& output) const
{
    moments result{ column<double>(blocks()), column<double>(blocks()) };
    column<float> powers(d_length);
    for (Index b = 0; b < blocks(); ++b) {
        volk_32fc_magnitude_squared_32f(powers.data(), &output[start_of(b)], d_length);
        result.second[b] = powers.mean() + 1e-30;
        result.fourth[b] = powers.squaredNorm() / d_length;
    }
    return result;
}

envelope_contrast envelope_contrast::weighted_for(const column<sample>& output) const
{
    envelope_contrast result = *this;
    const column<double> fourth = floored_fourth(moments_of(output), contrast_floor);
    // Scaled so that J of this output is near its likelihood's cost.
    result.d_weights = std::exp(fourth.array().log().mean()) * fourth.cwiseInverse();
    return result;
}

double envelope_contrast::operator()(const column<sample>& output) const
{
    const auto [second, fourth] = moments_of(output);
    return std::log(fourth.dot(d_weights) / blocks()) / 2 - std::log(second.mean());
}

column<sample> envelope_contrast::gradient(const column<sample>& output) const
{
    const auto [second, fourth] = moments_of(output);
    const auto linear = float(1 / (second.sum() * d_length));
    const double cubic = 1 / (fourth.dot(d_weights) * d_length);
    column<sample> result = column<sample>::Zero(output.size());
    column<float> gains(d_length);
    for (Index b = 0; b < blocks(); ++b) {
        const Index start = start_of(b);
        volk_32fc_magnitude_squared_32f(gains.data(), &output[start], d_length);
        gains = gains.array() * float(d_weights[b] * cubic) - linear;
        kernels::scale(&result[start], &output[start], gains.data(), d_length);
    }
    return result;
}

envelope_contrast::line envelope_contrast::along(const column<sample>& output,
                                                 const column<sample>& direction) const
{
    line result;
    // |y + μ d|² = p₀ + μ p₁ + μ² p₂, with a row for each term.
    matrix<float> terms(3, d_length);
    column<sample> sum(d_length);
    for (Index b = 0; b < blocks(); ++b) {
        const Index start = start_of(b);
        sum = output.segment(start, d_length) + direction.segment(start, d_length);
        volk_32fc_magnitude_squared_32f(&terms(0, 0), &output[start], d_length);
        volk_32fc_magnitude_squared_32f(&terms(1, 0), sum.data(), d_length);
        volk_32fc_magnitude_squared_32f(&terms(2, 0), &direction[start], d_length);
        terms.row(1) -= terms.row(0) + terms.row(2);
        double products[9], totals[3];
        kernels::gram<float>(kernels::rows_of(terms), 3, d_length, products, totals);
        for (Index i = 0; i < 3; ++i) {
            result.second[i] += totals[i] / samples();
            for (Index j = 0; j < 3; ++j)
                result.fourth[i + j] += d_weights[b] * products[3 * i + j] / samples();
        }
    }
    return result;
}

double envelope_contrast::line::operator()(double step) const
{
    using boost::math::tools::evaluate_polynomial;
    return std::log(evaluate_polynomial(fourth.data(), step, fourth.size())) / 2 -
           std::log(evaluate_polynomial(second.data(), step, second.size()));
}

} // namespace gr::sparsefusion::convolutive
