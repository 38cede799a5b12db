#pragma once

#include "random.h"

namespace gr::sparsefusion::testing {

/// Two sources of constant magnitude, with symbols of four and five samples, in weak noise.
template <class T>
matrix<T> two_keyed_sources(std::mt19937& random, Eigen::Index channels, Eigen::Index length)
{
    const matrix<T> symbols = gaussian<T>(random, 2, length).array().sign();
    matrix<T> sources(2, length);
    for (Eigen::Index t = 0; t < length; ++t)
        sources.col(t) << symbols(0, t / 4), symbols(1, t / 5);
    matrix<T> mixing = gaussian<T>(random, channels, 2) * 0.3F;
    mixing.topRows(2).diagonal().array() += 1;
    return mixing.lazyProduct(sources) + gaussian<T>(random, channels, length) * 0.02F;
}

} // namespace gr::sparsefusion::testing
