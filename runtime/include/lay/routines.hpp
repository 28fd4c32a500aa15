// Everything that compiled kernels call. Each takes the Context first; pointers are untyped, as they are in the IR.
#ifndef LAY_ROUTINES_HPP
#define LAY_ROUTINES_HPP

#include <cstdint>
#include <cstdio>

#include "lay/array.hpp"
#include "lay/context.hpp"
#include "lay/message.hpp"

namespace lay::routines {

inline bool allocate(void* context, void* array, void* format, void* extents, std::int64_t rank) {
    return detail::allocate(*static_cast<Array*>(array), static_cast<const std::int64_t*>(format),
                            static_cast<const std::int64_t*>(extents), rank, static_cast<Context*>(context)->device);
}

/// The host's accessors call the routines that use this, and `take`, without a context.
inline DeviceMemory* device_if_any(void* context) {
    return context != nullptr ? static_cast<Context*>(context)->device : nullptr;
}

inline bool resize(void* context, void* array, void* format, std::int64_t length) {
    return detail::resize(*static_cast<Array*>(array), static_cast<const std::int64_t*>(format), length,
                          device_if_any(context));
}

inline void release(void* /*context*/, void* array) { detail::release(*static_cast<Array*>(array)); }

inline void swap(void* /*context*/, void* first, void* second) {
    const Array kept = *static_cast<Array*>(first);
    *static_cast<Array*>(first) = *static_cast<Array*>(second);
    *static_cast<Array*>(second) = kept;
}

inline std::int64_t take(void* context, void* arena, void* format, std::int64_t count, std::int64_t start,
                         std::int64_t held) {
    return detail::take(*static_cast<Array*>(arena), static_cast<const std::int64_t*>(format), count, start, held,
                        context != nullptr ? static_cast<Context*>(context)->gate : nullptr);
}

inline bool renew(void* context, void* fresh, void* old, void* format, std::int64_t slots, std::int64_t room,
                  std::int64_t live) {
    return detail::renew(*static_cast<Array*>(fresh), *static_cast<Array*>(old),
                         static_cast<const std::int64_t*>(format), slots, room, live, device_if_any(context));
}

/// Empty arrays that the context frees, or null.
inline void* temporaries(void* context, std::int64_t count) {
    return static_cast<Context*>(context)->hold(count * static_cast<std::int64_t>(sizeof(Array)), count);
}

/// Memory too large for the stack, or null.
inline void* scratch(void* context, std::int64_t bytes) { return static_cast<Context*>(context)->hold(bytes, 0); }

inline std::int64_t workers(void* context) {
    const std::int64_t threads = static_cast<Context*>(context)->threads;
    return threads < max_workers ? threads : max_workers;
}

/// A chunk gets a context of its own, so that its scratch memory goes with it. The lowest one that fails reports.
[[gnu::noinline]] inline bool run_chunks(void* context, void* body, void* captures, std::int64_t chunks,
                                         std::int64_t worker_count, bool ordered) {
    Context& outer = *static_cast<Context*>(context);
    const Job job{reinterpret_cast<ChunkFunction>(body), captures, chunks, worker_count, ordered};
    if (worker_count > 1) return outer.run_on_threads(outer, job);
    for (std::int64_t chunk = 0; chunk < chunks; ++chunk) {
        Context inner;
        if (!job.body(&inner, captures, chunk, 0)) {
            outer.error = inner.error;
            return false;
        }
    }
    return true;
}

inline std::int64_t ask_ranks(void* context, std::int64_t request, void* array, void* table, std::int64_t a,
                              std::int64_t b, std::int64_t c, std::int64_t d) {
    const std::int64_t numbers[] = {a, b, c, d};
    return static_cast<Context*>(context)->ranks->ask(request, static_cast<Array*>(array),
                                                      static_cast<const std::int64_t*>(table), numbers);
}

inline void* rank_array(void* context, std::int64_t index) {
    return static_cast<Context*>(context)->ranks->array(index);
}

[[gnu::noinline]] inline void print(void* context, void* format, std::uint64_t a, std::uint64_t b, std::uint64_t c) {
    std::FILE* output = static_cast<Context*>(context)->output;
    if (output == nullptr) return;
    render({static_cast<const char*>(format), {a, b, c}},
           [output](const char* text, std::size_t size) { std::fwrite(text, 1, size, output); });
}

[[gnu::cold]] inline void fail(void* context, void* format, std::uint64_t a, std::uint64_t b, std::uint64_t c) {
    static_cast<Context*>(context)->error = {static_cast<const char*>(format), {a, b, c}};
}

/// These two are for aligned words of bit fields that other threads write too.
inline std::uint64_t read_word(void* /*context*/, void* word) {
    return __atomic_load_n(static_cast<std::uint64_t*>(word), __ATOMIC_RELAXED);
}

inline void merge_word(void* context, void* word, std::uint64_t mask, std::uint64_t bits) {
    std::uint64_t seen = read_word(context, word);
    while (!__atomic_compare_exchange_n(static_cast<std::uint64_t*>(word), &seen, (seen & ~mask) | bits, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

}  // namespace lay::routines

#endif
