// The memory of list items that are not inline. An arena is an array of rank 1, in which each list has one run.
#ifndef LAY_ARENA_HPP
#define LAY_ARENA_HPP

#include <sched.h>

#include "lay/array.hpp"

namespace lay {

/// Lets one thread of a parallel loop work alone, once all the others are between chunks or want the same.
class Gate {
public:
    void enter() {
        while (true) {
            __atomic_fetch_add(&running_, 1, __ATOMIC_SEQ_CST);
            if (!__atomic_load_n(&is_closed_, __ATOMIC_SEQ_CST)) return;
            leave();
            while (__atomic_load_n(&is_closed_, __ATOMIC_SEQ_CST)) sched_yield();
        }
    }

    void leave() { __atomic_fetch_sub(&running_, 1, __ATOMIC_SEQ_CST); }

    /// For a thread that has entered.
    void close() {
        leave();
        while (__atomic_exchange_n(&is_closed_, true, __ATOMIC_SEQ_CST)) sched_yield();
        while (__atomic_load_n(&running_, __ATOMIC_SEQ_CST) != 0) sched_yield();
    }

    void open() {
        __atomic_store_n(&is_closed_, false, __ATOMIC_SEQ_CST);
        enter();
    }

private:
    std::int64_t running_ = 0;
    bool is_closed_ = false;
};

namespace detail {

/// A list keeps the start of its run in 33 bits.
inline constexpr std::int64_t max_arena_slots = std::int64_t{1} << 33;

/// Adds `count` slots and returns the first, or -1 if there is no memory. If the `held` slots from `start` on are the
/// last, they are the first of these. With a gate other threads may do the same, and the memory moves only inside this.
[[gnu::noinline]] inline std::int64_t take(Array& arena, const std::int64_t* format, std::int64_t count,
                                           std::int64_t start, std::int64_t held, Gate* gate) {
    while (true) {
        std::int64_t used = __atomic_load_n(&arena.extents[0], __ATOMIC_RELAXED);
        const std::int64_t first = start + held == used ? start : used;
        const std::int64_t end = first + count;
        if (end >= max_arena_slots) return -1;
        if (end > arena.capacity) {
            const std::int64_t wanted = end + arena.capacity;
            if (gate != nullptr) gate->close();
            const bool has_room = end <= arena.capacity || reserve(arena, format, wanted);
            if (gate != nullptr) gate->open();
            if (!has_room) return -1;
        } else if (gate == nullptr) {
            arena.extents[0] = end;
            return first;
        } else if (__atomic_compare_exchange_n(&arena.extents[0], &used, end, true, __ATOMIC_RELAXED,
                                               __ATOMIC_RELAXED)) {
            return first;
        }
    }
}

/// Makes an arena for compacting the old one into. It remembers its size, and how much of that lists then used.
LAY_OUT_OF_LINE inline bool renew(Array& fresh, const Array& old, const std::int64_t* format, std::int64_t slots,
                                  std::int64_t room, std::int64_t live, DeviceMemory* device = nullptr) {
    fresh = {{slots, slots, live}, 0, nullptr, nullptr, {}};
    return acquire(fresh, format, slots + room, next_source(old, device));
}

}  // namespace detail
}  // namespace lay

#endif
