#pragma once

#include <gnuradio/sparsefusion/model.h>

#include <random>

namespace gr::sparsefusion::testing {

/// Classes that are tight clouds about random centres, in views of 5 and 11.
class clusters
{
public:
    example draw(unsigned kind)
    {
        std::mt19937 centre(100 + kind);
        example drawn{ std::vector<double>(16), "class " + std::to_string(kind), {} };
        for (double& feature : drawn.features)
            feature = std::normal_distribution<double>()(centre) +
                      std::normal_distribution<double>(0, 0.15)(d_noise);
        return drawn;
    }

    model taught(unsigned classes, unsigned each)
    {
        model result;
        result.view_sizes = { 5, 11 };
        result.options.strangers = true;
        for (unsigned n = 0; n < classes * each; ++n)
            result.learn(draw(n % classes));
        return result;
    }

private:
    std::mt19937 d_noise{ 1 };
};

} // namespace gr::sparsefusion::testing
