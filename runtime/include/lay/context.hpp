// What one call of a kernel carries with it: its threads, its temporaries and its error.
#ifndef LAY_CONTEXT_HPP
#define LAY_CONTEXT_HPP

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "lay/arena.hpp"
#include "lay/array.hpp"

namespace lay {

struct Context;

using EntryFunction = bool (*)(void* context, void* arguments);
using ChunkFunction = bool (*)(void* context, void* captures, std::int64_t chunk, std::int64_t worker);

/// Text with values left to fill in, so that a failing kernel allocates nothing. In the format `%i`, `%u`, `%f`, `%d`
/// and `%b` stand for the next value as an i64, u64, f32, f64 and bool, and `%%` for a percent sign.
struct Message {
    const char* format = nullptr;
    std::uint64_t values[3] = {};
};

/// One parallel loop. Chunks that share a worker number never run at once. If `ordered`, each worker takes one run of
/// chunks in turn, a lower worker lower ones.
struct Job {
    ChunkFunction body;
    void* captures;
    std::int64_t chunks;
    std::int64_t workers;
    bool ordered;
};

/// Generated code sizes its per-worker state by this.
inline constexpr std::int64_t max_workers = 256;

/// The other processes of a call that is spread over MPI ranks; see <lay/mpi/call.hpp>.
class Ranks {
public:
    /// Negative if the kernel has to stop.
    virtual std::int64_t ask(std::int64_t request, Array* array, const std::int64_t* table,
                             const std::int64_t* numbers) noexcept = 0;
    /// One of those that the last request has made ready.
    virtual Array* array(std::int64_t index) noexcept = 0;

protected:
    ~Ranks() = default;
};

struct Context {
    /// Runs a job of several workers; see <lay/threads.hpp>. Unused while there is one thread.
    bool (*run_on_threads)(Context&, const Job&) = nullptr;
    std::int64_t threads = 1;
    /// Where `print` writes, unless it is null.
    std::FILE* output = stdout;
    Message error;
    /// For code compiled for CUDA, a lay::cuda::Device: it holds every array and runs every launch.
    DeviceMemory* device = nullptr;
    /// Of a chunk that runs beside others.
    Gate* gate = nullptr;
    Ranks* ranks = nullptr;

    Context() = default;
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context() {
        if (held_ != nullptr) free_held();
    }

    /// Zeroed, aligned memory that lasts as long as this context, or null. The arrays at its start are freed with it.
    [[gnu::noinline]] void* hold(std::int64_t bytes, std::int64_t arrays) {
        auto* held =
            static_cast<Held*>(std::calloc(sizeof(Held) + static_cast<std::size_t>(detail::cache_line + bytes), 1));
        if (held == nullptr) return nullptr;
        *held = {held_, arrays};
        held_ = held;
        return detail::align(held + 1, detail::cache_line);
    }

private:
    struct Held {
        Held* next;
        std::int64_t arrays;
    };

    LAY_OUT_OF_LINE void free_held() {
        while (held_ != nullptr) {
            Held* held = held_;
            held_ = held->next;
            auto* arrays = reinterpret_cast<Array*>(detail::align(held + 1, detail::cache_line));
            for (std::int64_t k = 0; k < held->arrays; ++k) detail::release(arrays[k]);
            std::free(held);
        }
    }

    Held* held_ = nullptr;
};

}  // namespace lay

#endif
