// What the function of a kernel does around the compiled code: it checks the arguments, and turns failure into an
// Error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "lay/array.hpp"
#include "lay/container.hpp"
#include "lay/context.hpp"
#include "lay/error.hpp"
#include "lay/span.hpp"
#include "lay/threads.hpp"

namespace lay::detail {

/// An array as one call sees it.
struct Argument {
    const Array& array;
    const std::int64_t* format;
    /// The container, if any: two empty ones have no memory by which to tell them apart.
    const void* owner = &array;

    void* pointer() const { return const_cast<Array*>(&array); }
};

template <class Traits>
Argument argument(const Container<Traits>& container) {
    return {container.descriptor(), Traits::format};
}

/// The user's plain memory as an array.
class Borrowed {
public:
    template <class Element>
    explicit Borrowed(std::span<Element> elements)
        : memory_(reinterpret_cast<std::byte*>(const_cast<std::remove_const_t<Element>*>(elements.data()))),
          format_{1, 1, sizeof(Element), 1} {
        view_.extents[0] = view_.capacity = static_cast<std::int64_t>(elements.size());
        view_.blocks = &memory_;
    }

    template <class Element, std::size_t Rank>
    explicit Borrowed(const Span<Element, Rank>& span) : Borrowed(span.elements()) {
        rank_ = Rank;
        for (std::size_t axis = 0; axis < Rank; ++axis) view_.extents[axis] = span.extent(axis);
    }

    template <class Element>
    explicit Borrowed(const Resizable<Element>& resizable) : Borrowed(resizable.elements()) {
        owner_ = resizable.owner_;
        resize_ = resizable.resize_;
    }

    Borrowed(const Borrowed&) = delete;
    Borrowed& operator=(const Borrowed&) = delete;
    ~Borrowed() { release(copy_); }

    Argument argument() const { return {view_, format_, owner_ != nullptr ? owner_ : this}; }

    /// For a kernel that may replace the array's memory, or hand it to another array.
    void* copy_in() {
        if (!allocate(copy_, format_, view_.extents, rank_)) fail("error: there is not enough memory for an argument");
        copy_memory(view_, copy_, format_, view_.capacity);
        return &copy_;
    }

    void check_extents(const char* error) const {
        if (resize_ == nullptr && std::memcmp(copy_.extents, view_.extents, sizeof view_.extents) != 0) fail(error);
    }

    void copy_out() {
        if (resize_ != nullptr) {
            view_.capacity = copy_.extents[0];
            memory_ = static_cast<std::byte*>(resize_(owner_, static_cast<std::size_t>(view_.capacity)));
        }
        copy_memory(copy_, view_, format_, view_.capacity);
    }

private:
    std::byte* memory_;
    std::int64_t format_[4];
    std::int64_t rank_ = 1;
    Array view_;
    Array copy_;
    void* owner_ = nullptr;
    void* (*resize_)(void* owner, std::size_t length) = nullptr;
};

[[gnu::noinline]] inline bool share_memory(const Argument& first, const Argument& second) {
    struct Bytes {
        std::uintptr_t begin, end;
    };
    const auto bytes = [](const Argument& argument, std::int64_t index) {
        const Group group(argument.format, index);
        const auto begin = reinterpret_cast<std::uintptr_t>(argument.array.blocks[index]);
        const std::int64_t size = group.blocks(argument.array.capacity) * group.block_bytes * group.planes;
        return Bytes{begin, begin + static_cast<std::uintptr_t>(size)};
    };
    if (first.array.capacity == 0 || second.array.capacity == 0) return false;
    for (std::int64_t one = 0; one < first.format[0]; ++one) {
        for (std::int64_t other = 0; other < second.format[0]; ++other) {
            const Bytes a = bytes(first, one);
            const Bytes b = bytes(second, other);
            if (a.begin < b.end && b.begin < a.end) return true;
        }
    }
    return false;
}

/// Kernels are compiled on the promise that what one parameter writes, no other reaches.
inline void check_apart(const Argument& first, const Argument& second, const char* error) {
    const bool both_own = first.array.allocation != nullptr && second.array.allocation != nullptr;
    if (first.owner == second.owner || (!both_own && share_memory(first, second))) fail(error);
}

/// Internal, as use_threads is.
[[maybe_unused, gnu::noinline]] static void run(EntryFunction function, void** arguments) {
    Context context;
    use_threads(context);
    if (!function(&context, arguments)) throw Error{context.error};
}

}  // namespace lay::detail
