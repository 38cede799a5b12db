#pragma once

#include <gnuradio/block.h>
#include <gnuradio/sparsefusion/api.h>

#include <string>

namespace gr::sparsefusion {

/// Publishes, on `matrices`, the covariance of each window of its channels and the matrices that
/// a method would diagonalize. A joint_diagonalizer takes these messages. See docs/blocks.md.
template <class T>
class SPARSEFUSION_API covariance_block : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<covariance_block>;

    /// The arguments are the separator's.
    /// @throws std::invalid_argument
    static sptr make(int channels, const std::string& method = "auto", int window = 16384);
};

using covariance_cc = covariance_block<gr_complex>;
using covariance_ff = covariance_block<float>;

} // namespace gr::sparsefusion
