#include "separation/stream/given_estimate.h"

#include "linalg/decompositions.h"
#include "separation/alignment/interpolation.h"
#include "separation/alignment/lags.h"
#include "support/require.h"

namespace gr::sparsefusion {

template <class T>
void given_estimate<T>::check(Eigen::Index channels, Eigen::Index ports) const
{
    const Eigen::Index count = unmixing.rows();
    require(unmixing.cols() == channels && count >= 1 && count <= ports, "unmixing is ", count,
            " by ", unmixing.cols(), ", but must have from 1 to ", ports, " rows and ", channels,
            " columns");
    require(mixing.size() == 0 || (mixing.rows() == channels && mixing.cols() == count),
            "mixing is ", mixing.rows(), " by ", mixing.cols(), ", but must be ", channels, " by ",
            count);
    require(offsets.size() == 0 || offsets.size() == count, "there are ", offsets.size(),
            " offsets for ", count, " rows");
    require(unmixing.allFinite() && mixing.allFinite() && offsets.allFinite(),
            "the estimate holds NaN or infinity");
    require(!unmixing.isZero(0), "unmixing is all zeros");
    require(delays.empty() || Eigen::Index(delays.size()) == channels, "there are ", delays.size(),
            " delays for ", channels, " channels");
    for (const double delay : delays)
        require(std::abs(delay) <= longest_lag + longest_delay, "a delay is ", delay,
                " samples; the limit is ", longest_lag + longest_delay);
}

template <class T>
separation_estimate<T> given_estimate<T>::on_ports(Eigen::Index ports) const
{
    using W = wide<T>;
    const Eigen::Index count = unmixing.rows();
    const matrix<W> columns = unmixing.adjoint();
    const matrix<W> heard = mixing.size() > 0
                                ? mixing
                                : product(columns, hermitian_power(product(unmixing, columns), -1));
    separation_estimate<T> estimate(unmixing.cols(), ports);
    estimate.unmixing.topRows(count) = unmixing.template cast<T>();
    estimate.mixing.leftCols(count) = heard.template cast<T>();
    estimate.offsets.head(offsets.size()) = offsets.template cast<T>();
    for (int port = 0; port < count; ++port)
        if (!unmixing.row(port).isZero(0))
            estimate.live_ports.push_back(port);
    estimate.source_ports = estimate.live_ports;
    return estimate;
}

template struct given_estimate<float>;
template struct given_estimate<std::complex<float>>;

} // namespace gr::sparsefusion
