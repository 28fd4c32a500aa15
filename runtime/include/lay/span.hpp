// The user's own row-major memory, as a kernel's parameters of unnamed array types take it.
#ifndef LAY_SPAN_HPP
#define LAY_SPAN_HPP

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "lay/error.hpp"
#include "lay/iterator.hpp"

namespace lay {
namespace detail {
class Borrowed;
}

/// Elements in row-major order with their extents: `{values, rows, columns}`. Rank 1 needs only a std::span.
template <class Element, std::size_t Rank>
class Span {
public:
    /// Throws unless there are exactly as many elements as the extents say.
    template <class... Extents>
        requires(sizeof...(Extents) == Rank)
    Span(std::span<Element> elements, const Extents&... extents)
        : elements_(elements), extents_{Index(extents).value...} {
        std::int64_t count = 1;
        for (const std::int64_t length : extents_) {
            if (length < 0) detail::fail("error: a span cannot have the negative extent %i", length);
            if (__builtin_mul_overflow(count, length, &count)) detail::fail("error: a span's extents are too large");
        }
        const auto given = static_cast<std::int64_t>(elements.size());
        if (count != given) detail::fail("error: a span's extents come to %i elements, but it has %i", count, given);
    }

    template <class Mutable>
        requires std::is_same_v<const Mutable, Element>
    Span(const Span<Mutable, Rank>& other) : elements_(other.elements()) {
        for (std::size_t axis = 0; axis < Rank; ++axis) extents_[axis] = other.extent(axis);
    }

    std::span<Element> elements() const { return elements_; }
    std::int64_t extent(Index axis) const { return extents_[axis.value]; }

    template <class... Indices>
        requires(sizeof...(Indices) == Rank)
    Element& operator()(const Indices&... indices) const {
        const std::int64_t* length = extents_;
        std::int64_t position = 0;
        ((position = position * *length++ + Index(indices).value), ...);
        return elements_.data()[position];
    }

private:
    std::span<Element> elements_;
    std::int64_t extents_[Rank];
};

template <class Range, class... Extents>
Span(Range&& range, const Extents&...)
    -> Span<std::remove_reference_t<decltype(*std::data(range))>, sizeof...(Extents)>;

/// A rank-1 argument whose length the kernel may change: a std::vector, which follows, or a span, which may not have
/// to.
template <class Element>
class Resizable {
public:
    template <class Range>
        requires std::is_convertible_v<Range, std::span<Element>>
    Resizable(Range&& range) : elements_(range) {
        if constexpr (requires { range.resize(0); }) {
            owner_ = &range;
            resize_ = [](void* owner, std::size_t length) {
                auto& vector = *static_cast<std::remove_reference_t<Range>*>(owner);
                vector.resize(length);
                return static_cast<void*>(std::data(vector));
            };
        }
    }

    std::span<Element> elements() const { return elements_; }

private:
    friend class detail::Borrowed;

    std::span<Element> elements_;
    void* owner_ = nullptr;
    void* (*resize_)(void* owner, std::size_t length) = nullptr;
};

}  // namespace lay

#endif
