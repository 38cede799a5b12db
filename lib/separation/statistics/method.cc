#include "support/names.h"

#include <gnuradio/sparsefusion/method.h>

namespace gr::sparsefusion {

constexpr std::array<std::string_view, 8> method_names{
    "auto", "amuse", "sobi", "mdsobi", "fobi", "jade", "nonstationary", "sparse"
};

method parse_method(std::string_view name)
{
    return parse_name<method>("method", name, method_names);
}

std::string_view name_of(method condition) { return method_names.at(size_t(condition)); }

} // namespace gr::sparsefusion
