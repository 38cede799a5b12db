#include "support/buffer.h"

#include <sys/mman.h>
#include <volk/volk_malloc.h>

namespace gr::sparsefusion {

void* allocate_aligned(size_t bytes)
{
    // A pursuit jumps between the rows of a Gram matrix, and small pages would halve its speed.
    constexpr size_t cache_line = 64, huge_page = 2 << 20;
    const bool large = bytes >= 2 * huge_page;
    void* memory = volk_malloc(bytes, large ? huge_page : cache_line);
    if (!memory)
        throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    if (large)
        madvise(memory, bytes, MADV_HUGEPAGE); // advice, which the system may decline
#endif
    return memory;
}

void release_aligned(void* memory) { volk_free(memory); }

} // namespace gr::sparsefusion
