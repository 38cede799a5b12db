#pragma once

#include <gnuradio/block.h>
#include <gnuradio/sparsefusion/api.h>
#include <gnuradio/sparsefusion/separation.h>

#include <vector>

namespace gr::sparsefusion {

/// What the separator and the canceller share: an estimate that follows the channels.
///
/// Each new estimate is published on `mixing`. The port `command` takes the symbols `freeze`,
/// `unfreeze` and `reset`, or a pair or dictionary such as (`freeze` . true), or (`start` . an
/// earlier `mixing` message). See docs/blocks.md.
///
/// Any thread may call any method while the flowgraph runs.
template <class T>
class SPARSEFUSION_API adaptive_block : virtual public gr::block
{
public:
    /// While frozen, the block goes on applying its last estimate (or its first, if it has none),
    /// and does not look ahead.
    virtual void set_frozen(bool frozen) = 0;
    virtual bool frozen() const = 0;

    /// Forgets sources, ports and delays, from the next window on.
    virtual void reset() = 0;

    /// The same, but then goes on from this estimate: port i carries row i of `unmixing` ·
    /// (channels − `mean`), once `delays` are removed. All but `unmixing` may be empty.
    /// @throws std::invalid_argument
    virtual void start_from(const matrix<precise<T>>& unmixing,
                            const matrix<precise<T>>& mixing = {},
                            const column<precise<T>>& mean = {},
                            const std::vector<double>& delays = {}) = 0;
};

} // namespace gr::sparsefusion
