#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace gr::sparsefusion {

/// Memory on a vector boundary, in huge pages when it is large. Release it with release_aligned.
void* allocate_aligned(size_t bytes);
void release_aligned(void* memory);

template <class T>
struct buffer_allocator {
    using value_type = T;

    buffer_allocator() = default;
    template <class U>
    buffer_allocator(const buffer_allocator<U>&)
    {
    }

    T* allocate(size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
    void deallocate(T* memory, size_t) { release_aligned(memory); }

    /// Stands in for the zeroing of new elements. Copies of a given value are made as usual.
    void construct(T*) {}

    bool operator==(const buffer_allocator&) const { return true; }
    bool operator!=(const buffer_allocator&) const { return false; }
};

/// Aligned samples. They start with no value, unless one is given.
template <class T>
using buffer = std::vector<T, buffer_allocator<T>>;

} // namespace gr::sparsefusion
