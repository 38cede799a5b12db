#pragma once

#include <gnuradio/block.h>
#include <gnuradio/sparsefusion/api.h>

#include <string>

namespace gr::sparsefusion {

/// Turns each message of a covariance block, on `matrices`, into an unmixing matrix, on
/// `unmixing`. Sources keep their row, phase and level. The matrix is square, with zero rows for
/// idle ports, in the form that GNU Radio's Multiply by Matrix block takes on `set_A`.
class SPARSEFUSION_API joint_diagonalizer : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<joint_diagonalizer>;

    /// @param sources how many to separate, or 0 for as many as each message counted
    /// @param solver "auto", "jacobi", "gradient", "pham", "acdc" or "ffdiag"
    /// @throws std::invalid_argument
    static sptr make(int sources = 0, const std::string& solver = "auto");
};

} // namespace gr::sparsefusion
