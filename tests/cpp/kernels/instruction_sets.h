#pragma once

#include <boost/test/unit_test.hpp>
#include <hwy/targets.h>

namespace gr::sparsefusion::testing {

/// Runs `check` once for each instruction set that this processor has.
template <class Check>
void on_every_instruction_set(const Check& check)
{
    for (int64_t left = hwy::SupportedTargets(); left != 0; left &= left - 1) {
        const int64_t target = left & -left;
        hwy::SetSupportedTargetsForTest(target);
        BOOST_TEST_CONTEXT(hwy::TargetName(target)) { check(); }
    }
    hwy::SetSupportedTargetsForTest(0);
}

} // namespace gr::sparsefusion::testing
