// How host code names a part of an element. A generated header describes each element type as a tree of nodes, whose
// leaves hold the compiled functions that find their addresses. A node has:
//
//     Value                 the plain type
//     Reference<Place>      a real reference or a proxy
//     bind(place)           which makes that
//     check(value)          which throws unless the value is within its limits
//
// Proxies are handed out const, so that `auto&` binds to them, and assign through even so. Assigning from a named
// proxy that was passed to std::move does not compile: such code takes it for a saved value, and would lose data.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "lay/array.hpp"
#include "lay/error.hpp"
#include "lay/iterator.hpp"

namespace lay::detail {

/// An array and the indices chosen so far: its own, then those of fixed arrays.
template <bool Writable, std::size_t... Axes>
struct Place {
    static constexpr bool writable = Writable;
    using Inner = Place<Writable, Axes..., sizeof...(Axes)>;

    const Array* array;
    std::int64_t indices[sizeof...(Axes) + 1];

    [[gnu::always_inline]] Inner inner(std::int64_t index) const { return {array, {indices[Axes]..., index}}; }

    template <auto accessor>
    [[gnu::always_inline]] void* address() const {
        return accessor(array, indices[Axes]...);
    }
};

template <class Node, class At>
using Reference = typename Node::template Reference<At>;

/// The base of every proxy.
template <class Value>
struct Proxy {};

template <class Value>
Value value_of(const Proxy<Value>*);

template <class AnyProxy>
using ValueOf = decltype(value_of(static_cast<const AnyProxy*>(nullptr)));

template <class First, class Second>
[[gnu::always_inline]] inline void swap_values(const First& first, const Second& second) {
    const ValueOf<First> kept = first;
    first = second;
    second = kept;
}

template <class Same, class = ValueOf<Same>>
void swap(const Same& first, const Same& second) {
    swap_values(first, second);
}

template <class First, class Second>
    requires(!std::is_same_v<First, Second> && std::is_same_v<ValueOf<First>, ValueOf<Second>>)
void swap(const First& first, const Second& second) {
    swap_values(first, second);
}

/// A leaf that is a real reference.
template <class Scalar, auto accessor>
struct Real {
    using Value = Scalar;
    template <class At>
    using Reference = std::conditional_t<At::writable, Scalar&, const Scalar&>;

    template <class At>
    [[gnu::always_inline]] static Reference<At> bind(const At& at) {
        return *static_cast<Scalar*>(at.template address<accessor>());
    }
    static void check(Scalar /*value*/) {}
};

template <class Scalar>
struct Unaligned {
    typedef Scalar type __attribute__((aligned(1)));
};

/// The same at any address. Its type is still `Scalar&`, but the compiler assumes no alignment of what it names.
template <class Scalar, auto accessor>
struct Misaligned {
    using Value = Scalar;
    template <class At>
    using Reference = typename Unaligned<std::conditional_t<At::writable, Scalar, const Scalar>>::type&;

    template <class At>
    [[gnu::always_inline]] static Reference<At> bind(const At& at) {
        return *static_cast<typename Unaligned<Scalar>::type*>(at.template address<accessor>());
    }
    static void check(Scalar /*value*/) {}
};

/// The base of a record's node. That is generated, and so is its proxy, which has a member for each field. It adds
/// `fields(value, visit)`, which calls `visit(node, name, member, declares_default)` for each.
template <class Plain, template <class, class> class Generated>
struct Record {
    using Value = Plain;
    // With the plain type as an argument, the proxy finds the operators that are declared beside that.
    template <class At>
    using Reference = const Generated<At, Plain>;

    template <class At>
    [[gnu::always_inline]] static Reference<At> bind(const At& at) {
        return Generated<At, Plain>(at);
    }
};

/// The items of a fixed array, for its iterator.
template <class Item, class At>
struct Slots {
    using Value = typename Item::Value;
    using Reference = detail::Reference<Item, typename At::Inner>;

    At at;

    [[gnu::always_inline]] Reference item(std::int64_t index) const { return Item::bind(at.inner(index)); }
};

template <class Item, std::size_t Length>
struct Fixed;

template <class Item, std::size_t Length, class At>
class FixedProxy : public Proxy<std::array<typename Item::Value, Length>> {
public:
    using value_type = typename Item::Value;
    using reference = typename Slots<Item, At>::Reference;
    using iterator = Iterator<Slots<Item, At>>;
    using Value = std::array<value_type, Length>;

    template <std::same_as<At> Any>
    [[gnu::always_inline]] explicit FixedProxy(const Any& at) : slots_{at} {}
    FixedProxy(const FixedProxy&) = default;

    [[gnu::always_inline]] reference operator[](Index index) const { return slots_.item(index.value); }
    static constexpr std::size_t size() { return Length; }
    iterator begin() const { return {slots_, 0}; }
    iterator end() const { return {slots_, std::ptrdiff_t{Length}}; }

    [[gnu::always_inline]] operator Value() const {
        Value value;
        for (std::size_t index = 0; index < Length; ++index) value[index] = (*this)[index];
        return value;
    }
    [[gnu::always_inline]] const FixedProxy& operator=(const Value& value) const
        requires At::writable
    {
        Fixed<Item, Length>::check(value);
        for (std::size_t index = 0; index < Length; ++index) (*this)[index] = value[index];
        return *this;
    }
    const FixedProxy& operator=(const FixedProxy& other) const
        requires At::writable
    {
        return *this = other.operator Value();
    }
    void operator=(FixedProxy&&) const = delete;

private:
    Slots<Item, At> slots_;
};

/// One axis of a fixed array.
template <class Inner, std::size_t Length>
struct Fixed {
    using Item = Inner;
    using Value = std::array<typename Item::Value, Length>;
    template <class At>
    using Reference = const FixedProxy<Item, Length, At>;

    template <class At>
    [[gnu::always_inline]] static Reference<At> bind(const At& at) {
        return FixedProxy<Item, Length, At>(at);
    }
    static void check(const Value& value) {
        for (const auto& item : value) Item::check(item);
    }
};

/// A fixed array, of any depth, with one value throughout.
template <class Plain, class Scalar>
constexpr Plain filled(Scalar scalar) {
    Plain plain{};
    if constexpr (std::is_arithmetic_v<Plain>) {
        plain = static_cast<Plain>(scalar);
    } else {
        for (auto& item : plain) item = filled<typename Plain::value_type>(scalar);
    }
    return plain;
}

}  // namespace lay::detail

// Otherwise `std::swap(a[i], a[j])` would compile to the general swap, which saves the proxy and not its value.
namespace std {
using ::lay::detail::swap;
}
