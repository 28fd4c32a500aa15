// How host code names a part of an element. A generated header describes each element type as a tree of nodes, whose
// leaves hold the compiled functions that reach them. A node has:
//
//     Value                 the plain type
//     Reference<Place>      a real reference or a proxy
//     bind(place)           which makes that
//     may_refuse            whether a store can fail, and if so
//     check(to, value)      which throws as that store would
//     Rule                  only at a leaf: its limits
//
// Proxies are handed out const, so that `auto&` binds to them, and assign through even so. Assigning from a named
// proxy that was passed to std::move does not compile: such code takes it for a saved value, and would lose data.
#ifndef LAY_PROXY_HPP
#define LAY_PROXY_HPP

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

    template <auto accessor, class... Values>
    [[gnu::always_inline]] auto call(Values... values) const {
        return accessor(array, indices[Axes]..., values...);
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

/// The rule of a leaf without limits. The others have `low()` and `high()`, and for errors the `problem()` of a value
/// outside them. They are `is_exact` unless storage may round a value past them.
struct AnyValue {
    static constexpr bool is_exact = false;
};

/// Zero bytes, whatever constructors the type has.
template <class Plain>
constexpr Plain zeroed() {
    return __builtin_bit_cast(Plain, (std::array<unsigned char, sizeof(Plain)>{}));
}

/// A leaf that is a real reference.
template <class Scalar, auto accessor>
struct Real {
    using Value = Scalar;
    using Rule = AnyValue;
    static constexpr bool may_refuse = false;
    template <class At>
    using Reference = std::conditional_t<At::writable, Scalar&, const Scalar&>;

    template <class At>
    [[gnu::always_inline]] static Reference<At> bind(const At& at) {
        return *static_cast<Scalar*>(static_cast<void*>(at.template call<accessor>()));
    }
};

/// A value of an extern type, which files hold as words.
template <class Plain, auto accessor, std::size_t WordSize>
struct External : Real<Plain, accessor> {
    static constexpr std::size_t word_size = WordSize;
};

template <class Scalar>
struct Unaligned {
    typedef Scalar type __attribute__((aligned(1)));
};

/// The same at any address. Its type is still `Scalar&`, but the compiler assumes no alignment of what it names.
template <class Scalar, auto accessor>
struct Misaligned : Real<Scalar, accessor> {
    template <class At>
    using Reference = typename Unaligned<std::conditional_t<At::writable, Scalar, const Scalar>>::type&;

    template <class At>
    [[gnu::always_inline]] static Reference<At> bind(const At& at) {
        return *static_cast<typename Unaligned<Scalar>::type*>(static_cast<void*>(at.template call<accessor>()));
    }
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
        const auto loaded = [this](Value value) {
            for (std::size_t index = 0; index < Length; ++index) value[index] = (*this)[index];
            return value;
        };
        if constexpr (std::is_default_constructible_v<Value>) {
            return loaded(Value());
        } else {
            return loaded(zeroed<Value>());
        }
    }
    [[gnu::always_inline]] const FixedProxy& operator=(const Value& value) const
        requires At::writable
    {
        if constexpr (Item::may_refuse) Fixed<Item, Length>::check(*this, value);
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
    static constexpr bool may_refuse = Item::may_refuse;
    template <class To>
    static void check(const To& to, const Value& value) {
        for (std::size_t index = 0; index < Length; ++index) Item::check(to[index], value[index]);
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

/// Between a part of a plain value and the scalars that a compiled function has for it.
template <class To, class From>
void copy_bytes(To& to, const From& from) {
    static_assert(sizeof to == sizeof from);
    __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
}

}  // namespace lay::detail

// Otherwise `std::swap(a[i], a[j])` would compile to the general swap, which saves the proxy and not its value.
namespace std {
using ::lay::detail::swap;
}

#endif
