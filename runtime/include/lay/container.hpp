// The bases of generated array types. Their Traits give:
//
//     Element, name, rank                 the root of the nodes, and what the source declares
//     default_value(), declares_default
//     format, needs, block_count          the groups for the allocator, what each needs, and how many runs they have
//     description                         the layout as text
//     is_zero, views_structs              whether zero bytes are defaults, and whether a C array of structs will do
//     order_size, check_order             the compiled functions of a user's order, or null
//     has_exact_limits                    whether some leaf has limits that hold for what is loaded too
//     has_lists, Descriptor               with lists, a WithArenas; <lay/list_arrays.hpp> then does their part
//     Source, Target                      the tags of <lay/copy.hpp>
#ifndef LAY_CONTAINER_HPP
#define LAY_CONTAINER_HPP

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>
#include <utility>

#include "lay/array.hpp"
#include "lay/blocks.hpp"
#include "lay/error.hpp"
#include "lay/iterator.hpp"
#include "lay/memory.hpp"
#include "lay/proxy.hpp"

namespace lay {
namespace detail {

template <std::size_t Count>
struct WithArenas : Array {
    std::array<Array, Count> arenas;
};

template <class Traits>
struct Lists;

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
    template <bool ToWritable>
        requires(Writable && !ToWritable)
    operator Elements<Traits, ToWritable>() const {
        return {array};
    }
};

[[gnu::always_inline]] inline void check_index(std::int64_t index, std::int64_t extent) {
    if (index < 0 || index >= extent) fail("error: index %i is outside an array whose extent is %i", index, extent);
}

/// What `measure` takes. A user's order is checked for these extents, which are not negative, and adds its size.
template <class Traits>
std::array<std::int64_t, Traits::rank + 1> measured_extents(const std::array<std::int64_t, Traits::rank>& extents) {
    std::array<std::int64_t, Traits::rank + 1> numbers{};
    Array shape;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) shape.extents[axis] = numbers[axis] = extents[axis];
    if constexpr (Order(Traits::format).kind() == Order::user) {
        numbers.back() = Traits::order_size(&shape);
        check_memory(measure(shape.geometry, Order(Traits::format), numbers.data(), Traits::rank));
        constexpr std::int64_t words_format[] = {1, 1, sizeof(std::uint64_t), 1, Order::dense};
        struct Seen : Array {
            ~Seen() { release(*this); }
        } seen;
        check_memory(acquire(seen, words_format, position_count(shape, Traits::rank) / 64 + 1, {}));
        [&]<std::size_t... Axes>(std::index_sequence<Axes...>) {
            Traits::check_order(&seen, extents[Axes]...);
        }(std::make_index_sequence<Traits::rank>());
    }
    return numbers;
}

/// A container or a view.
template <class Any>
concept AnyArray = requires(Any& any) { any.array().descriptor(); };

template <class Any>
concept WritableArray =
    AnyArray<Any> && !std::is_const_v<std::remove_reference_t<decltype(std::declval<Any&>().array())>>;

template <class Any>
using TraitsOf = typename std::remove_cvref_t<Any>::traits_type;
template <class Any>
using ElementOf = typename TraitsOf<Any>::Element::Value;

}  // namespace detail

template <class Owner>
class View;

/// What arrays of every rank have. Copies are deep.
template <class Traits>
class Container {
public:
    using traits_type = Traits;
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
    /// A subrange starts at a multiple of this many elements.
    static constexpr std::int64_t granule() { return detail::granule(Traits::format); }

    Container() = default;
    explicit Container(Memory memory) : Container() {
        if (memory.source.resource == nullptr) return;
        detail::check_memory(detail::acquire(array_, Traits::format, 0, memory.source));
        if constexpr (Traits::has_lists) Lists::start(array_, memory.source);
    }
    Container(const Container& other, Memory memory = {}) : Container(memory) {
        detail::check_memory(detail::allocate_like(array_, Traits::format, other.array_, Traits::rank));
        detail::copy_memory(other.array_, array_, Traits::format, region().positions());
        if constexpr (Traits::has_lists) Lists::finish_copy(other.array_, array_);
    }
    Container(Container&& other) noexcept { swap(other); }
    Container& operator=(const Container& other) {
        check_owned();
        return *this = Container(other, memory());
    }
    Container& operator=(Container&& other) noexcept {
        Container(static_cast<Container&&>(other)).swap(*this);
        return *this;
    }
    ~Container() {
        detail::release(array_);
        if constexpr (Traits::has_lists) Lists::release_arenas(array_);
    }

    void swap(Container& other) noexcept {
        const auto kept = array_;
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
    /// Whether this is the array inside a View.
    bool is_view() const { return detail::is_view(array_); }
    /// The memory that holds the elements: a block for each group, and under `soa` for each scalar of the element.
    /// Those of arenas come last.
    auto blocks() { return runs<std::byte>(); }
    auto blocks() const { return runs<const std::byte>(); }

    /// Of all the memory that it holds, with its arenas and the room for growth.
    std::size_t capacity_bytes() const
        requires Traits::has_lists
    {
        return Lists::capacity_bytes(array_);
    }
    /// Gives back the room for growth, its lists' too.
    void shrink_to_fit()
        requires Traits::has_lists
    {
        check_owned();
        Lists::shrink(array_);
    }

    detail::Region region() const { return {array_, Traits::format, Traits::rank}; }
    /// What kernels are given.
    const Array& descriptor() const { return array_; }

    /// Replaces the contents with defaults. Zeroed pages are left untouched where they hold those already.
    void reset(const std::array<std::int64_t, Traits::rank>& extents) {
        check_owned();
        for (const std::int64_t length : extents) detail::check_extent(length);
        const auto numbers = detail::measured_extents<Traits>(extents);
        detail::check_memory(detail::allocate(array_, Traits::format, numbers.data(), Traits::rank));
        if constexpr (Traits::has_lists) Lists::empty_arenas(array_);
        if constexpr (!Traits::is_zero) fill_from(0, Traits::default_value());
    }

    /// Makes it ready to take the bytes of another array of this format.
    void shape_like(const Array& other) {
        check_owned();
        if constexpr (Traits::has_lists) {
            Container fresh(memory());
            detail::check_memory(detail::allocate_like(fresh.array_, Traits::format, other, Traits::rank));
            Lists::size_arenas_like(static_cast<const typename Traits::Descriptor&>(other), fresh.array_);
            swap(fresh);
        } else if (!detail::have_one_shape(array_, other)) {
            detail::check_memory(detail::allocate_like(array_, Traits::format, other, Traits::rank));
        }
    }

protected:
    using Lists = detail::Lists<Traits>;

    void fill_from(std::int64_t first, const value_type& value) {
        // Bytes can be repeated if the first elements are those at the first positions, and no list has a run.
        constexpr std::int64_t pattern = detail::pattern_length(Traits::format);
        const bool repeats = !Traits::has_lists && detail::Order(Traits::format).is_row_major() &&
                             (array_.geometry.gaps == 0 || array_.extents[Traits::rank - 1] >= pattern);
        const std::int64_t pattern_end = repeats ? first + pattern : count();
        for (std::int64_t at = first; at < pattern_end && at < count(); ++at) begin()[at] = value;
        if (pattern_end < count()) detail::repeat_pattern(region(), first);
    }

    void check_owned() const {
        if (is_view()) detail::fail("error: a view cannot change its extents or its memory");
    }

    typename Traits::Descriptor array_;

private:
    template <class>
    friend class View;

    std::int64_t count() const { return detail::element_count(array_, Traits::rank); }

    template <class Byte>
    std::array<std::span<Byte>, Traits::block_count> runs() const {
        std::array<std::span<Byte>, Traits::block_count> all;
        std::size_t next = 0;
        region().for_each_run([&](std::int64_t group, std::int64_t plane, std::byte* start, std::int64_t bytes) {
            if (plane + 1 == detail::Group(Traits::format, group).planes) bytes += Traits::needs[group].slack;
            all[next++] = {start, static_cast<std::size_t>(bytes)};
        });
        if constexpr (Traits::has_lists) Lists::list_runs(array_, all.data() + next);
        return all;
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

    /// What a View has too, for code that takes either.
    Vector& array() { return *this; }
    const Vector& array() const { return *this; }

    [[gnu::always_inline]] reference operator[](Index index) { return (*this)(index); }
    [[gnu::always_inline]] const_reference operator[](Index index) const { return (*this)(index); }
    reference front() { return this->at(0); }
    const_reference front() const { return this->at(0); }
    reference back() { return this->at(used() - 1); }
    const_reference back() const { return this->at(used() - 1); }

    std::size_t capacity() const {
        return this->is_view() ? this->size() : static_cast<std::size_t>(this->array_.capacity);
    }
    void reserve(Index length) {
        this->check_owned();
        detail::check_extent(length.value);
        detail::check_memory(detail::reserve(this->array_, Traits::format, length.value));
    }

    // These take their value by copy, because it may be an element that growing moves.
    void resize(Index length, value_type value = Traits::default_value()) {
        const std::int64_t before = used();
        detail::check_extent(length.value);
        if constexpr (Traits::has_lists) return resize_with_lists(length.value, value);
        if (length.value > before) store_past_end(length.value, value);
        set_length(length.value);
        if (length.value > before) this->fill_from(before, value);
    }
    void push_back(value_type value) {
        if constexpr (Traits::has_lists) return resize_with_lists(used() + 1, value);
        store_past_end(used() + 1, value);
        ++this->array_.extents[0];
    }

    void pop_back() {
        if (this->empty()) detail::fail("error: there is nothing to pop from an empty array");
        set_length(used() - 1);
    }
    void clear() { set_length(0); }

    iterator erase(const_iterator position) { return erase(position, position + 1); }
    iterator erase(const_iterator first, const_iterator last) {
        this->check_owned();
        const iterator gap = this->begin() + (first - this->cbegin());
        iterator to = gap;
        for (; last != this->cend(); ++last) *to++ = *last;
        set_length(to - this->begin());
        return gap;
    }

private:
    std::int64_t used() const { return this->array_.extents[0]; }
    void set_length(std::int64_t length) {
        this->check_owned();
        if constexpr (Traits::has_lists) {
            if (length < used()) return Base::Lists::shorten(this->array_, length);
        }
        detail::check_memory(detail::resize(this->array_, Traits::format, length));
    }

    /// The length comes first, since a compaction keeps only the lists of elements within it.
    void resize_with_lists(std::int64_t length, const value_type& value) {
        const std::int64_t before = used();
        set_length(length);
        try {
            this->fill_from(before, value);
        } catch (...) {
            set_length(before);
            throw;
        }
    }

    /// Makes room for this length and stores the first new element, so that a value which does not fit changes nothing.
    void store_past_end(std::int64_t length, const value_type& value) {
        const std::int64_t before = used();
        set_length(length);
        this->array_.extents[0] = before;
        (*this)[before] = value;
    }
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

    Grid& array() { return *this; }
    const Grid& array() const { return *this; }
};

}  // namespace lay

#endif
