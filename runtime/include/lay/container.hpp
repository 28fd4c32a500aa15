// The bases of generated array types. Their Traits give the `Element` node, the `name`, the `rank`, the allocator's
// `format` and its `description`, the `default_value()`, whether the source `declares_default` and whether it
// `is_zero`.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>

#include "lay/array.hpp"
#include "lay/error.hpp"
#include "lay/iterator.hpp"
#include "lay/memory.hpp"
#include "lay/proxy.hpp"

namespace lay {
namespace detail {

/// The elements of an array in row-major order, for its iterator.
template <class Traits, bool Writable>
struct Elements {
    template <int Rank>
    [[gnu::always_inline]] static auto place(const Array* whole, std::int64_t position) {
        if constexpr (Rank == 1) {
            return Place<Writable, 0>{whole, {position}};
        } else {
            const std::int64_t extent = whole->extents[Rank - 1];
            return place<Rank - 1>(whole, position / extent).inner(position % extent);
        }
    }

    using Value = typename Traits::Element::Value;
    using At = decltype(place<Traits::rank>(nullptr, 0));
    using Reference = detail::Reference<typename Traits::Element, At>;

    const Array* array;

    [[gnu::always_inline]] Reference item(std::int64_t position) const {
        return Traits::Element::bind(place<Traits::rank>(array, position));
    }
    operator Elements<Traits, false>() const
        requires Writable
    {
        return {array};
    }
};

[[gnu::always_inline]] inline void check_index(std::int64_t index, std::int64_t extent) {
    if (index < 0 || index >= extent) fail("error: index %i is outside an array whose extent is %i", index, extent);
}

inline void check_extent(std::int64_t extent) {
    if (extent < 0) fail("error: an array cannot have the negative extent %i", extent);
}

inline void check_memory(bool acquired) {
    if (!acquired) fail("error: there is not enough memory for the array");
}

}  // namespace detail

/// What arrays of every rank have. Copies are deep.
template <class Traits>
class Container {
public:
    using value_type = typename Traits::Element::Value;
    using size_type = std::size_t;
    using difference_type = std::ptrdiff_t;
    using reference = typename detail::Elements<Traits, true>::Reference;
    using const_reference = typename detail::Elements<Traits, false>::Reference;
    using iterator = detail::Iterator<detail::Elements<Traits, true>>;
    using const_iterator = detail::Iterator<detail::Elements<Traits, false>>;

    static constexpr int rank() { return Traits::rank; }
    /// As a `layout` declaration spells it.
    static constexpr const char* layout() { return Traits::description; }

    Container() = default;
    explicit Container(Memory memory) {
        if (memory.source.resource != nullptr)
            detail::check_memory(detail::acquire(array_, Traits::format, 0, memory.source));
    }
    Container(const Container& other, Memory memory = {}) : Container(memory) {
        detail::check_memory(detail::allocate(array_, Traits::format, other.array_.extents, Traits::rank));
        detail::copy_memory(other.array_, array_, Traits::format, count());
    }
    Container(Container&& other) noexcept { swap(other); }
    Container& operator=(const Container& other) { return *this = Container(other, memory()); }
    Container& operator=(Container&& other) noexcept {
        Container(static_cast<Container&&>(other)).swap(*this);
        return *this;
    }
    ~Container() { detail::release(array_); }

    void swap(Container& other) noexcept {
        const Array kept = array_;
        array_ = other.array_;
        other.array_ = kept;
    }

    size_type size() const { return static_cast<size_type>(count()); }
    bool empty() const { return count() == 0; }
    std::int64_t extent(Index axis) const {
        if (axis.value < 0 || axis.value >= rank()) {
            detail::fail("error: an array of rank %i has no axis %i", rank(), axis.value);
        }
        return array_.extents[axis.value];
    }

    /// Unchecked.
    template <class... Indices>
        requires(sizeof...(Indices) == Traits::rank)
    [[gnu::always_inline]] reference operator()(const Indices&... indices) {
        return Traits::Element::bind(typename detail::Elements<Traits, true>::At{&array_, {Index(indices).value...}});
    }
    template <class... Indices>
        requires(sizeof...(Indices) == Traits::rank)
    [[gnu::always_inline]] const_reference operator()(const Indices&... indices) const {
        return Traits::Element::bind(typename detail::Elements<Traits, false>::At{&array_, {Index(indices).value...}});
    }

    /// Checked.
    template <class... Indices>
    reference at(const Indices&... indices) {
        check_indices(indices...);
        return (*this)(indices...);
    }
    template <class... Indices>
    const_reference at(const Indices&... indices) const {
        check_indices(indices...);
        return (*this)(indices...);
    }

    iterator begin() { return {{&array_}, 0}; }
    iterator end() { return {{&array_}, count()}; }
    const_iterator begin() const { return {{&array_}, 0}; }
    const_iterator end() const { return {{&array_}, count()}; }
    const_iterator cbegin() const { return begin(); }
    const_iterator cend() const { return end(); }
    auto rbegin() { return std::reverse_iterator(end()); }
    auto rend() { return std::reverse_iterator(begin()); }
    auto rbegin() const { return std::reverse_iterator(end()); }
    auto rend() const { return std::reverse_iterator(begin()); }

    /// Where the array's memory is from.
    Memory memory() const { return Memory(detail::source_of(array_)); }
    /// What kernels are given.
    const Array& descriptor() const { return array_; }

    /// Replaces the contents with defaults. Zeroed pages are left untouched where they hold those already.
    void reset(const std::array<std::int64_t, Traits::rank>& extents) {
        for (const std::int64_t length : extents) detail::check_extent(length);
        detail::check_memory(detail::allocate(array_, Traits::format, extents.data(), Traits::rank));
        if constexpr (!Traits::is_zero) fill_from(0, Traits::default_value());
    }

protected:
    void fill_from(std::int64_t first, const value_type& value) {
        for (iterator to = begin() + first, last = end(); to != last; ++to) *to = value;
    }

    Array array_;

private:
    std::int64_t count() const {
        std::int64_t elements = array_.extents[0];
        for (int axis = 1; axis < Traits::rank; ++axis) elements *= array_.extents[axis];
        return elements;
    }

    template <class... Indices>
    void check_indices(const Indices&... indices) const {
        const std::int64_t* length = array_.extents;
        (detail::check_index(Index(indices).value, *length++), ...);
    }
};

/// An array of rank 1, used like a std::vector. An operation that throws leaves the elements as they were.
template <class Traits>
class Vector : public Container<Traits> {
    using Base = Container<Traits>;

public:
    using typename Base::const_iterator;
    using typename Base::const_reference;
    using typename Base::iterator;
    using typename Base::reference;
    using typename Base::value_type;

    Vector() = default;
    explicit Vector(Memory memory) : Base(memory) {}
    explicit Vector(Index length) : Vector(length, Memory{}) {}
    // A template, or for an array of bools a pointer would be taken for the value.
    template <std::convertible_to<Memory> Resource>
    Vector(Index length, Resource resource) : Base(Memory(resource)) {
        this->reset({length.value});
    }
    Vector(Index length, const value_type& value) { resize(length, value); }
    Vector(std::initializer_list<value_type> values) : Vector(values.begin(), values.end()) {}
    explicit Vector(std::span<const value_type> values) : Vector(values.begin(), values.end()) {}

    /// From plain values, or from the proxies of any other layout.
    template <std::input_iterator Input>
    Vector(Input first, Input last) {
        if constexpr (std::sized_sentinel_for<Input, Input>) reserve(last - first);
        for (; first != last; ++first) push_back(*first);
    }

    [[gnu::always_inline]] reference operator[](Index index) { return (*this)(index); }
    [[gnu::always_inline]] const_reference operator[](Index index) const { return (*this)(index); }
    reference front() { return this->at(0); }
    const_reference front() const { return this->at(0); }
    reference back() { return this->at(used() - 1); }
    const_reference back() const { return this->at(used() - 1); }

    std::size_t capacity() const { return static_cast<std::size_t>(this->array_.capacity); }
    void reserve(Index length) {
        detail::check_extent(length.value);
        detail::check_memory(detail::reserve(this->array_, Traits::format, length.value));
    }

    // These take their value by copy, because it may be an element that growing moves.
    void resize(Index length, value_type value = Traits::default_value()) {
        const std::int64_t before = used();
        detail::check_extent(length.value);
        if (length.value > before) Traits::Element::check(value);
        set_length(length.value);
        if (length.value > before) this->fill_from(before, value);
    }
    void push_back(value_type value) {
        const std::int64_t index = used();
        Traits::Element::check(value);
        set_length(index + 1);
        (*this)[index] = value;
    }

    void pop_back() {
        if (this->empty()) detail::fail("error: there is nothing to pop from an empty array");
        set_length(used() - 1);
    }
    void clear() { set_length(0); }

    iterator erase(const_iterator position) { return erase(position, position + 1); }
    iterator erase(const_iterator first, const_iterator last) {
        const iterator gap = this->begin() + (first - this->cbegin());
        iterator to = gap;
        for (; last != this->cend(); ++last) *to++ = *last;
        set_length(to - this->begin());
        return gap;
    }

private:
    std::int64_t used() const { return this->array_.extents[0]; }
    void set_length(std::int64_t length) { detail::check_memory(detail::resize(this->array_, Traits::format, length)); }
};

/// An array of rank 2 to 4.
template <class Traits>
class Grid : public Container<Traits> {
public:
    Grid() = default;
    Grid(Index first, Index second, Memory memory = {})
        requires(Traits::rank == 2)
        : Container<Traits>(memory) {
        this->reset({first.value, second.value});
    }
    Grid(Index first, Index second, Index third, Memory memory = {})
        requires(Traits::rank == 3)
        : Container<Traits>(memory) {
        this->reset({first.value, second.value, third.value});
    }
    Grid(Index first, Index second, Index third, Index fourth, Memory memory = {})
        requires(Traits::rank == 4)
        : Container<Traits>(memory) {
        this->reset({first.value, second.value, third.value, fourth.value});
    }
};

}  // namespace lay
