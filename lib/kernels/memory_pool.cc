#include "kernels/memory_pool.h"

#include <hwy/base.h>
#include <malloc.h>

#include <cstring>
#include <utility>

namespace gr::sparsefusion {

// The names that the linker's --wrap gives to the heap's functions and to their stand-ins.
void* heap_malloc(size_t bytes) asm("__real_malloc");
void* heap_calloc(size_t count, size_t size) asm("__real_calloc");
void heap_free(void* block) asm("__real_free");
[[gnu::used, gnu::visibility("hidden")]] void* pooled_malloc(size_t bytes) asm("__wrap_malloc");
[[gnu::used, gnu::visibility("hidden")]] void* pooled_calloc(size_t count,
                                                             size_t size) asm("__wrap_calloc");
[[gnu::used, gnu::visibility("hidden")]] void pooled_free(void* block) asm("__wrap_free");

namespace {

thread_local memory_pool* pool_in_scope = nullptr;

size_t floor_of_log2(size_t value) { return 63 - hwy::Num0BitsAboveMS1Bit_Nonzero64(value | 1); }

} // namespace

void* pooled_malloc(size_t bytes)
{
    return pool_in_scope ? pool_in_scope->take(bytes) : heap_malloc(bytes);
}

// The compiler makes one calloc of a malloc that is then filled with zeros.
void* pooled_calloc(size_t count, size_t size)
{
    size_t bytes = 0;
    if (!pool_in_scope || __builtin_mul_overflow(count, size, &bytes))
        return heap_calloc(count, size);
    void* block = pool_in_scope->take(bytes);
    return block ? std::memset(block, 0, bytes) : nullptr;
}

void pooled_free(void* block) { pool_in_scope ? pool_in_scope->put_back(block) : heap_free(block); }

memory_pool::scope::scope([[maybe_unused]] memory_pool& pool) : d_outer(pool_in_scope)
{
#ifndef SPARSEFUSION_SANITIZED // a sanitizer must see each block come and go
    pool_in_scope = &pool;
#endif
}

memory_pool::scope::~scope() { pool_in_scope = d_outer; }

memory_pool::~memory_pool()
{
    for (shelf& each : d_shelves)
        while (each.first)
            heap_free(std::exchange(each.first, each.first->next));
}

void* memory_pool::take(size_t bytes)
{
    const size_t k = floor_of_log2(std::clamp<size_t>(bytes, 32, PTRDIFF_MAX) - 1) + 1;
    shelf& fitting = d_shelves[k];
    if (!fitting.first)
        restock(k);
    if (!fitting.first)
        return nullptr;
    ++fitting.lent;
    return std::exchange(fitting.first, fitting.first->next);
}

// A shelf doubles, by 64 KiB to 4 MiB, so that a branch seldom taken finds its blocks waiting.
void memory_pool::restock(size_t k)
{
    shelf& empty = d_shelves[k];
    const size_t count = std::clamp<size_t>(empty.lent, (64UL << 10) >> k, (4UL << 20) >> k);
    for (size_t n = 0; n < std::max<size_t>(count, 1); ++n)
        if (void* block = heap_malloc(size_t(1) << k))
            empty.first = new (block) spare{ empty.first };
}

void memory_pool::put_back(void* block)
{
    shelf& fitting = d_shelves[floor_of_log2(malloc_usable_size(block))];
    if (fitting.lent == 0)
        return heap_free(block);
    --fitting.lent;
    fitting.first = new (block) spare{ fitting.first };
}

} // namespace gr::sparsefusion
