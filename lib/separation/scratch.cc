#include "separation/scratch.h"

#include <sys/mman.h>

namespace gr::sparsefusion {

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes)
{
#ifdef MADV_HUGEPAGE
    constexpr size_t huge = 2 << 20;
    if (std::align(huge, huge, memory, bytes))
        madvise(memory, bytes / huge * huge, MADV_HUGEPAGE);
#endif
}

} // namespace gr::sparsefusion
