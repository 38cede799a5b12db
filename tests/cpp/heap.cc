// Stands between the whole test program and glibc's heap, and counts.
#include "heap.h"

#include <cerrno>
#include <cstdlib>

namespace {
thread_local size_t requests = 0;
}

size_t gr::sparsefusion::testing::heap_requests() { return requests; }

#ifndef SPARSEFUSION_SANITIZED
void* glibc_malloc(size_t size) asm("__libc_malloc");
void* glibc_calloc(size_t nmemb, size_t size) asm("__libc_calloc");
void* glibc_realloc(void* ptr, size_t size) asm("__libc_realloc");
void* glibc_memalign(size_t alignment, size_t size) asm("__libc_memalign");

extern "C" {

void* malloc(size_t size) noexcept { return ++requests, glibc_malloc(size); }
void* calloc(size_t nmemb, size_t size) noexcept { return ++requests, glibc_calloc(nmemb, size); }
void* realloc(void* ptr, size_t size) noexcept { return ++requests, glibc_realloc(ptr, size); }
void* memalign(size_t alignment, size_t size) noexcept
{
    return ++requests, glibc_memalign(alignment, size);
}
void* aligned_alloc(size_t alignment, size_t size) noexcept { return memalign(alignment, size); }

int posix_memalign(void** memptr, size_t alignment, size_t size) noexcept
{
    *memptr = memalign(alignment, size);
    return *memptr ? 0 : ENOMEM;
}
}
#endif
