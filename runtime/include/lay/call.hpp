// What the function of a kernel does around the compiled code: it checks the arguments, and turns failure into an
// Error.
#ifndef LAY_CALL_HPP
#define LAY_CALL_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "lay/array.hpp"
#include "lay/blocks.hpp"
#include "lay/container.hpp"
#include "lay/context.hpp"
#include "lay/error.hpp"
#include "lay/span.hpp"
#include "lay/threads.hpp"

namespace lay::detail {

/// An array as one call sees it.
struct Argument {
    Region region;
    /// The container, if any: two empty ones have no memory by which to tell them apart.
    const void* owner = &region.array;

    void* pointer() const { return const_cast<Array*>(&region.array); }
};

template <class Traits>
Argument argument(const Container<Traits>& container) {
    return {container.region()};
}

/// What a kernel gets in place of memory that it may not replace, or hand to another array.
class StandIn {
public:
    StandIn() = default;
    StandIn(const StandIn&) = delete;
    StandIn& operator=(const StandIn&) = delete;
    ~StandIn() { release(copy_); }

protected:
    void* copy_of(const Region& region) {
        if (!allocate_like(copy_, region.format, region.array, region.rank)) {
            fail("error: there is not enough memory for an argument");
        }
        copy_memory(region.array, copy_, region.format, region.positions());
        return &copy_;
    }

    bool has_extents_of(const Array& array) const {
        return std::memcmp(copy_.extents, array.extents, sizeof array.extents) == 0;
    }

    Array copy_;
};

/// A container that the kernel may reshape. Only a view needs a stand-in.
class Lent : StandIn {
public:
    explicit Lent(const Argument& given) : given_(given), is_view_(is_view(given.region.array)) {}

    void* copy_in() { return is_view_ ? copy_of(given_.region) : given_.pointer(); }
    void check_extents(const char* error) const {
        if (is_view_ && !has_extents_of(given_.region.array)) fail(error);
    }
    void copy_out() const {
        if (is_view_) write_back(copy_, given_.region.array);
    }

private:
    Argument given_;
    bool is_view_;
};

/// The user's plain memory as an array.
class Borrowed : StandIn {
public:
    template <class Element>
    explicit Borrowed(std::span<Element> elements)
        : memory_(reinterpret_cast<std::byte*>(const_cast<std::remove_const_t<Element>*>(elements.data()))),
          format_{1, 1, sizeof(Element), 1, Order::dense} {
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

    Argument argument() const { return {{view_, format_, rank_}, owner_ != nullptr ? owner_ : this}; }

    void* copy_in() { return copy_of(argument().region); }

    void check_extents(const char* error) const {
        if (resize_ == nullptr && !has_extents_of(view_)) fail(error);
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
    std::int64_t format_[5];
    std::int64_t rank_ = 1;
    Array view_;
    void* owner_ = nullptr;
    void* (*resize_)(void* owner, std::size_t length) = nullptr;
};

/// Kernels are compiled on the promise that what one parameter writes, no other reaches.
inline void check_apart(const Argument& first, const Argument& second, const char* error) {
    if (first.owner == second.owner || share_memory(first.region, second.region)) fail(error);
}

/// Internal, as use_threads is.
[[maybe_unused, gnu::noinline]] static void run(EntryFunction function, void** arguments) {
    Context context;
    use_threads(context);
    if (!function(&context, arguments)) throw Error{context.error};
}

}  // namespace lay::detail

#endif
