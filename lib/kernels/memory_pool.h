#pragma once

#include <Eigen/Core>

#include <array>
#include <vector>

namespace gr::sparsefusion {

/// A stream's working memory. Solving a window makes hundreds of short-lived matrices, and the
/// heap may answer any request with a lock, a system call or a page fault.
///
/// While a scope lasts, what this library frees on that thread stays in the pool and serves its
/// later requests. So the heap is asked only when a window needs more than any before it.
///
/// Eigen takes no allocator, so the linker sends the library's own calls of malloc and free here
/// (lib/CMakeLists.txt). No other code's calls change. Every block is an ordinary one from malloc,
/// so it may outlive the scope or the pool, and be freed anywhere.
class memory_pool
{
public:
    class scope
    {
    public:
        explicit scope(memory_pool& pool);
        scope(const scope&) = delete;
        scope& operator=(const scope&) = delete;
        ~scope();

    private:
        memory_pool* d_outer;
    };

    memory_pool() = default;
    memory_pool(const memory_pool&) = delete;
    memory_pool& operator=(const memory_pool&) = delete;
    ~memory_pool();

    /// As malloc and free.
    void* take(size_t bytes);
    void put_back(void* block);

private:
    struct spare {
        spare* next;
    };
    struct shelf {
        spare* first = nullptr;
        size_t lent = 0; ///< no more than these are taken back, which bounds the pool
    };

    void restock(size_t k);

    /// Shelf k holds blocks of at least 2ᵏ bytes.
    std::array<shelf, 64> d_shelves;
};

/// A vector that gets its memory as Eigen's matrices do, and so from the pool if there is one.
template <class T>
using pooled_vector = std::vector<T, Eigen::aligned_allocator<T>>;

} // namespace gr::sparsefusion
