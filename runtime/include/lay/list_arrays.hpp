// What containers, views and copies do besides where elements hold lists. Only headers with lists include this. Their
// Traits also give:
//
//     arena_formats                       a format for each arena
//     truncate, compact                   the compiled functions that drop last elements, and unused slots
#ifndef LAY_LIST_ARRAYS_HPP
#define LAY_LIST_ARRAYS_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "lay/container.hpp"
#include "lay/copy.hpp"
#include "lay/list.hpp"

namespace lay::detail {

template <class Traits>
struct Lists {
    using Whole = typename Traits::Descriptor;

    /// Calls `visit(format, arena…)` with the same arena of each array.
    template <class Visit, class... Arrays>
    static void for_each_arena(const Visit& visit, Arrays&... arrays) {
        std::size_t index = 0;
        for (const std::int64_t* format : Traits::arena_formats) {
            visit(format, arrays.arenas[index]...);
            ++index;
        }
    }

    /// An arena grows from wherever its memory is from.
    static void start(Whole& array, const Source& source) {
        for_each_arena([&](auto format, Array& arena) { check_memory(acquire(arena, format, 0, source)); }, array);
    }

    static void release_arenas(Whole& array) {
        for (Array& arena : array.arenas) release(arena);
    }

    /// For an array in which no list has a run.
    static void empty_arenas(Whole& array) {
        for (Array& arena : array.arenas) std::memset(arena.extents, 0, sizeof arena.extents);
    }

    /// A view borrows them whole.
    static void share_arenas(const Whole& from, Whole& view) {
        view.arenas = from.arenas;
        for (Array& arena : view.arenas) arena.allocation = nullptr;
    }

    /// Changes no list of `to` unless it succeeds.
    static void size_arenas_like(const Whole& from, Whole& to) {
        const auto make_room = [](auto format, const Array& like, Array& arena) {
            check_memory(reserve(arena, format, like.extents[0]));
        };
        const auto take_extents = [](auto, const Array& like, Array& arena) {
            std::memcpy(arena.extents, like.extents, sizeof arena.extents);
        };
        for_each_arena(make_room, from, to);
        for_each_arena(take_extents, from, to);
    }

    static void copy_arenas(const Whole& from, Whole& to) {
        size_arenas_like(from, to);
        const auto copy_slots = [](auto format, const Array& origin, Array& arena) {
            copy_memory(origin, arena, format, origin.extents[0]);
        };
        for_each_arena(copy_slots, from, to);
    }

    /// Elements past the end must have empty lists.
    static void shorten(Whole& array, std::int64_t length) {
        Traits::truncate(&array, length);
        if (length == 0) empty_arenas(array);
    }

    /// For an array that has been given the bytes of `from`, whose last blocks may hold other elements if it is a view.
    static void finish_copy(const Whole& from, Whole& to) {
        copy_arenas(from, to);
        if constexpr (Traits::rank == 1) {
            const std::int64_t length = to.extents[0];
            const std::int64_t whole_blocks = round_up(length, granule(Traits::format));
            if (!is_view(from) || whole_blocks == length) return;
            check_memory(reserve(to, Traits::format, whole_blocks));
            to.extents[0] = whole_blocks;
            shorten(to, length);
        }
    }

    static void shrink(Whole& array) {
        if (array.blocks == nullptr) return;
        Traits::compact(&array);
        if constexpr (Traits::rank == 1) {
            Array fitted = array;
            check_memory(acquire(fitted, Traits::format, array.extents[0], source_of(array)));
            copy_memory(array, fitted, Traits::format, array.extents[0]);
            release(array);
            static_cast<Array&>(array) = fitted;
        }
    }

    static std::size_t capacity_bytes(const Whole& array) {
        std::int64_t bytes = 0;
        const auto add = [&](const std::int64_t* format, const Array& part) {
            for (std::int64_t group = 0; group < format[0]; ++group)
                bytes += group_span({format, group}, part.capacity);
        };
        add(Traits::format, array);
        for_each_arena(add, array);
        return static_cast<std::size_t>(bytes);
    }

    /// Fills a span for each plane of each arena, from `next` on.
    template <class Byte>
    static void list_runs(const Whole& array, std::span<Byte>* next) {
        const auto list = [&](const std::int64_t* format, const Array& arena) {
            std::span<Byte>* run = next;
            Region{arena, format, 1}.for_each_run([&](auto, auto, std::byte* start, std::int64_t bytes) {
                *run++ = {start, static_cast<std::size_t>(bytes)};
            });
            for (std::int64_t group = 0; group < format[0]; ++group) next += Group(format, group).planes;
        };
        for_each_arena(list, array);
    }
};

/// A plain struct or a proxy, by its place in row-major order.
template <class Traits, bool Writable>
decltype(auto) element_of(const Array& array, std::int64_t position) {
    if constexpr (std::is_same_v<typename Traits::Source, PlainMemory>) {
        return reinterpret_cast<typename Traits::Element::Value*>(array.blocks[0])[position];
    } else {
        return Elements<Traits, Writable>{&array}.item(position);
    }
}

/// Compiled code knows no std::vector, and may not grow the lists of a view.
template <class From, class To>
static void copy_with_lists(const Region& from, const Region& to) {
    Array& target = const_cast<Array&>(to.array);
    if constexpr (requires { lay_copy_function(typename From::Source{}, typename To::Target{}); }) {
        void* arguments[] = {const_cast<Array*>(&from.array), &target};
        if (to.is_owned()) return run(lay_copy_function(typename From::Source{}, typename To::Target{}), arguments);
    } else if constexpr (std::is_same_v<From, To>) {
        using Whole = typename To::Descriptor;
        if (from.is_owned() && to.is_owned() && have_one_shape(from.array, target)) {
            Lists<To>::copy_arenas(static_cast<const Whole&>(from.array), static_cast<Whole&>(target));
            return copy_runs(from, to);
        }
    }
    for (std::int64_t position = 0; position < from.count(); ++position) {
        const typename From::Element::Value& value = element_of<From, false>(from.array, position);
        element_of<To, true>(target, position) = value;
    }
}

/// For the argument of a kernel that may grow its lists or change its extents.
inline void check_whole(const Argument& argument, const char* error) {
    if (is_view(argument.region.array)) fail(error);
}

}  // namespace lay::detail

#endif
