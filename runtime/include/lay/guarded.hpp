// Leaves that the source lets the compiler store in less room. They are proxies under every layout, so that a change
// of layout never changes what host code compiles.
#pragma once

#include <cstdint>
#include <type_traits>

#include "lay/error.hpp"
#include "lay/proxy.hpp"

namespace lay::detail {

/// The rule of a bool, which has no limits. The others have `low()` and `high()`, and `range()` for errors.
struct AnyValue {};

template <class Any>
concept Number = std::is_arithmetic_v<decltype(+std::declval<const Any&>())>;

/// Exact between numbers of any two types.
template <class First, class Second>
constexpr bool at_most(First first, Second second) {
    if constexpr (std::is_same_v<First, Second>) {
        return first <= second;
    } else if constexpr (std::is_integral_v<First> && std::is_integral_v<Second>) {
        __extension__ using Wide = __int128;
        return Wide{first} <= Wide{second};
    } else {
        return static_cast<long double>(first) <= static_cast<long double>(second);
    }
}

template <class Given>
[[noreturn, gnu::cold, gnu::noinline]] void fail_limits(Given value, const char* range) {
    Message number{std::is_signed_v<Given> ? "%i" : "%u", {}};
    if constexpr (std::is_same_v<Given, float>) {
        number = {"%f", {__builtin_bit_cast(std::uint32_t, value), 0, 0}};
    } else if constexpr (std::is_floating_point_v<Given>) {
        number = {"%d", {__builtin_bit_cast(std::uint64_t, static_cast<double>(value)), 0, 0}};
    } else {
        number.values[0] = static_cast<std::uint64_t>(value);
    }
    throw Error{Message{"error: the value ", {}}, number, Message{" is outside the range ", {}}, Message{range, {}}};
}

/// What is to be stored. An integer is checked before it is narrowed, and a float once it is rounded.
template <class Scalar, class Rule, class Given>
[[gnu::always_inline]] inline Scalar within_limits(Given given) {
    if constexpr (!std::is_same_v<Rule, AnyValue>) {
        const auto value = static_cast<std::conditional_t<std::is_floating_point_v<Scalar>, Scalar, Given>>(given);
        if (!at_most(Rule::low(), value) || !at_most(value, Rule::high())) fail_limits(value, Rule::range());
    }
    return static_cast<Scalar>(given);
}

template <class Scalar, class Rule, bool Writable>
class GuardedProxy : public Proxy<Scalar> {
public:
    template <bool Any, std::size_t... Axes>
    [[gnu::always_inline]] GuardedProxy(const Place<Any, Axes...>& /*at*/, void* address) : address_(address) {}
    GuardedProxy(const GuardedProxy&) = default;

    [[gnu::always_inline]] Scalar get() const { return *static_cast<const Stored*>(address_); }
    [[gnu::always_inline]] operator Scalar() const { return get(); }

    template <Number Given = Scalar>
        requires Writable
    [[gnu::always_inline]] const GuardedProxy& operator=(const Given& given) const {
        *static_cast<Stored*>(address_) = within_limits<Scalar, Rule>(+given);
        return *this;
    }
    [[gnu::always_inline]] const GuardedProxy& operator=(const GuardedProxy& other) const
        requires Writable
    {
        return *this = other.get();
    }
    void operator=(GuardedProxy&&) const = delete;

#define LAY_COMPOUND_ASSIGNMENT(assignment, operation)                               \
    template <Number Given>                                                          \
        requires Writable                                                            \
    const GuardedProxy& operator assignment(const Given & given) const {             \
        using Wide = Arithmetic<decltype(+given)>;                                   \
        return *this = static_cast<Wide>(get()) operation static_cast<Wide>(+given); \
    }
    LAY_COMPOUND_ASSIGNMENT(+=, +)
    LAY_COMPOUND_ASSIGNMENT(-=, -)
    LAY_COMPOUND_ASSIGNMENT(*=, *)
    LAY_COMPOUND_ASSIGNMENT(/=, /)
    LAY_COMPOUND_ASSIGNMENT(%=, %)
    LAY_COMPOUND_ASSIGNMENT(&=, &)
    LAY_COMPOUND_ASSIGNMENT(|=, |)
    LAY_COMPOUND_ASSIGNMENT(^=, ^)
    LAY_COMPOUND_ASSIGNMENT(<<=, <<)
    LAY_COMPOUND_ASSIGNMENT(>>=, >>)
#undef LAY_COMPOUND_ASSIGNMENT

    const GuardedProxy& operator++() const { return *this += 1; }
    const GuardedProxy& operator--() const { return *this -= 1; }
    Scalar operator++(int) const { return give_after(get(), 1); }
    Scalar operator--(int) const { return give_after(get(), -1); }

private:
    using Stored = typename Unaligned<Scalar>::type;

    /// Integers work in 64 bits, so that a result does not wrap back into the limits.
    template <class Given>
    using Arithmetic =
        std::conditional_t<std::is_integral_v<Scalar> && std::is_integral_v<Given>,
                           std::conditional_t<std::is_same_v<Scalar, std::uint64_t>, std::uint64_t, std::int64_t>,
                           std::common_type_t<Scalar, Given>>;

    Scalar give_after(Scalar before, int step) const {
        *this += step;
        return before;
    }

    void* address_;
};

template <class Scalar, auto accessor, class Rule = AnyValue>
struct Guarded {
    using Value = Scalar;
    template <class At>
    using Reference = const GuardedProxy<Scalar, Rule, At::writable>;

    template <class At>
    [[gnu::always_inline]] static Reference<At> bind(const At& at) {
        return {at, at.template address<accessor>()};
    }
    static void check(Scalar value) { within_limits<Scalar, Rule>(+value); }
};

}  // namespace lay::detail
