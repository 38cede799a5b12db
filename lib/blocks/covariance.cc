#include <gnuradio/sparsefusion/covariance.h>

#include "blocks/matrix_messages.h"
#include "blocks/support.h"
#include "separation/estimation/estimator.h"
#include "separation/stream/aligned_windows.h"
#include "separation/stream/stream_limits.h"

#include <gnuradio/io_signature.h>

namespace gr::sparsefusion {
namespace {

template <class T>
class covariance_impl final : public covariance_block<T>
{
public:
    covariance_impl(int channels, method condition, int window)
        : gr::block(is_complex<T> ? "covariance_cc" : "covariance_ff",
                    gr::io_signature::make(channels, channels, sizeof(T)),
                    gr::io_signature::make(0, 0, 0)),
          d_condition(condition), d_windows(channels, window, false), d_estimator({ condition }),
          d_inputs(channels)
    {
        this->message_port_register_out(d_port);
    }

    void forecast(int /*wanted*/, gr_vector_int& needed) override
    {
        forecast_for_sink(*this, needed);
    }

    int general_work(int /*room*/, gr_vector_int& available, gr_vector_const_void_star& inputs,
                     gr_vector_void_star& /*outputs*/) override
    {
        const auto [count, is_last] = readable_by_sink(*this, available);
        for (int consumed = 0; consumed < count; publish_windows()) {
            for (size_t i = 0; i < inputs.size(); ++i)
                d_inputs[i] = static_cast<const T*>(inputs[i]) + consumed;
            consumed += d_windows.write(d_inputs.data(), count - consumed);
        }
        if (is_last) {
            d_windows.end();
            publish_windows();
        }
        this->consume_each(count);
        return 0;
    }

private:
    void publish_windows()
    {
        if (!d_windows.is_complete())
            return;
        d_windows.measure(false);
        if (d_windows.measured().length >= fewest_samples_to_estimate(d_inputs.size()))
            this->message_port_pub(d_port, describe(d_estimator.matrices_of(d_windows.snapshots(),
                                                                            d_windows.measured())));
        d_position += d_windows.length();
        d_windows.advance();
    }

    pmt::pmt_t describe(const source_matrices<wide<T>>& window) const
    {
        pmt::pmt_t matrices = pmt::make_vector(window.matrices.size(), pmt::PMT_NIL);
        for (size_t k = 0; k < window.matrices.size(); ++k)
            pmt::vector_set(matrices, k, to_message(window.matrices[k]));
        const auto& mean = d_windows.measured().mean;
        return make_dictionary({ { "sample", pmt::from_uint64(d_position) },
                                 { "samples", pmt::from_long(window.length) },
                                 { "sources", pmt::from_long(window.sources) },
                                 { "method", pmt::mp(std::string(name_of(d_condition))) },
                                 { "mean", uniform_vector(mean.data(), mean.size()) },
                                 { "covariance", to_message(window.covariance) },
                                 { "matrices", matrices } });
    }

    const pmt::pmt_t d_port = pmt::mp("matrices");
    method d_condition;
    aligned_windows<T> d_windows;
    estimator<T> d_estimator;
    std::vector<const T*> d_inputs;
    uint64_t d_position = 0;
};

} // namespace

template <class T>
typename covariance_block<T>::sptr covariance_block<T>::make(int channels,
                                                             const std::string& method, int window)
{
    check_stream_shape(channels, parse_method(method), window);
    return gnuradio::make_block_sptr<covariance_impl<T>>(channels, parse_method(method), window);
}

template class covariance_block<float>;
template class covariance_block<gr_complex>;

} // namespace gr::sparsefusion
