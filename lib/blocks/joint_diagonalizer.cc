#include <gnuradio/sparsefusion/joint_diagonalizer.h>

#include "blocks/matrix_messages.h"
#include "blocks/support.h"
#include "separation/stream/stream_limits.h"
#include "separation/tracking/matrix_follower.h"

#include <gnuradio/io_signature.h>

#include <variant>

namespace gr::sparsefusion {
namespace {

/// In samples, for a message that does not say: the covariance block's default.
constexpr long usual_window = 16384;

class joint_diagonalizer_impl final : public joint_diagonalizer
{
public:
    joint_diagonalizer_impl(int sources, solver with)
        : gr::block("joint_diagonalizer", gr::io_signature::make(0, 0, 0),
                    gr::io_signature::make(0, 0, 0)),
          d_sources(sources), d_solver(with)
    {
        message_port_register_out(d_port);
        add_message_input(*this, d_logger, "matrices",
                          [this](const pmt::pmt_t& message) { receive(message); });
    }

private:
    void receive(const pmt::pmt_t& message)
    {
        const pmt::pmt_t rows = entry(message, "covariance");
        const matrix<gr_complexd> covariance = matrix_from(rows);
        if (is_complex_matrix(rows))
            follow<gr_complex>(message, covariance);
        else
            follow<float>(message, covariance);
    }

    template <class T>
    void follow(const pmt::pmt_t& message, const matrix<gr_complexd>& covariance)
    {
        const auto optional = [&](const char* key, const pmt::pmt_t& otherwise) {
            return pmt::dict_ref(message, pmt::mp(key), otherwise);
        };
        const Eigen::Index channels = covariance.rows();
        source_matrices<wide<T>> window{
            as_wide<T>(covariance),
            {},
            pmt::to_long(optional("sources", pmt::from_long(d_sources > 0 ? d_sources : channels))),
            pmt::to_long(optional("samples", pmt::from_long(usual_window)))
        };
        for (const pmt::pmt_t& one : elements_of(entry(message, "matrices")))
            window.matrices.push_back(as_wide<T>(matrix_from(one)));
        const method condition =
            parse_method(pmt::symbol_to_string(optional("method", pmt::mp("sobi"))));

        check_source_count(d_sources, channels);
        auto* follower = std::get_if<matrix_follower<T>>(&d_follower);
        if (!follower || follower->channels() != channels)
            follower = &d_follower.emplace<matrix_follower<T>>(
                matrix_follower<T>(channels, d_sources, d_solver));
        message_port_pub(d_port, to_message(follower->follow(window, condition).unmixing));
    }

    const pmt::pmt_t d_port = pmt::mp("unmixing");
    int d_sources;
    solver d_solver;
    std::variant<std::monostate, matrix_follower<float>, matrix_follower<gr_complex>> d_follower;
};

} // namespace

joint_diagonalizer::sptr joint_diagonalizer::make(int sources, const std::string& solver)
{
    require(sources >= 0 && sources <= most_stream_channels, "sources is ", sources,
            ", but must be from 1 to ", most_stream_channels, ", or 0 to count them");
    return gnuradio::make_block_sptr<joint_diagonalizer_impl>(sources, parse_solver(solver));
}

} // namespace gr::sparsefusion
