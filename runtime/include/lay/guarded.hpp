// Leaves that the source lets the compiler store in less room. They are proxies under every layout, so that a change
// of layout never changes what host code compiles.
#ifndef LAY_GUARDED_HPP
#define LAY_GUARDED_HPP

#include <cstdint>
#include <type_traits>

#include "lay/error.hpp"
#include "lay/proxy.hpp"

namespace lay::detail {

/// An enum's is the i32 that counts its cases.
template <class Plain>
using NumberOf = std::conditional_t<std::is_enum_v<Plain>, std::int32_t, Plain>;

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
[[noreturn, gnu::cold, gnu::noinline]] void fail_limits(Given value, const char* problem) {
    Message number{std::is_signed_v<Given> ? "%i" : "%u", {}};
    if constexpr (std::is_same_v<Given, float>) {
        number = {"%f", {__builtin_bit_cast(std::uint32_t, value), 0, 0}};
    } else if constexpr (std::is_floating_point_v<Given>) {
        number = {"%d", {__builtin_bit_cast(std::uint64_t, static_cast<double>(value)), 0, 0}};
    } else {
        number.values[0] = static_cast<std::uint64_t>(value);
    }
    throw Error{Message{"error: the value ", {}}, number, Message{problem, {}}};
}

/// What is to be stored. An integer is checked before it is narrowed, and a float once it is rounded.
template <class Scalar, class Rule, class Given>
[[gnu::always_inline]] inline Scalar within_limits(Given given) {
    if constexpr (!std::is_same_v<Rule, AnyValue>) {
        const auto value = static_cast<std::conditional_t<std::is_floating_point_v<Scalar>, Scalar, Given>>(given);
        if (!at_most(Rule::low(), value) || !at_most(value, Rule::high())) fail_limits(value, Rule::problem());
    }
    return static_cast<Scalar>(given);
}

/// For a number or an enum that already has the leaf's type.
template <class Rule, class Plain>
[[gnu::always_inline]] inline void check_limits(Plain value) {
    within_limits<NumberOf<Plain>, Rule>(+static_cast<NumberOf<Plain>>(value));
}

template <class Node, class At>
class GuardedProxy : public Proxy<typename Node::Value> {
    using Value = typename Node::Value;
    using Scalar = NumberOf<Value>;
    static constexpr bool is_enum = std::is_enum_v<Value>;

public:
    [[gnu::always_inline]] explicit GuardedProxy(const At& at) : at_(at) {}
    GuardedProxy(const GuardedProxy&) = default;

    [[gnu::always_inline]] Value get() const { return static_cast<Value>(at_.template call<Node::get>()); }
    [[gnu::always_inline]] operator Value() const { return get(); }
    template <class Integer>
        requires(is_enum && std::is_integral_v<Integer>)
    explicit operator Integer() const {
        return static_cast<Integer>(get());
    }

    template <Number Given = Scalar>
        requires(At::writable && !is_enum)
    [[gnu::always_inline]] const GuardedProxy& operator=(const Given& given) const {
        return store(+given);
    }
    [[gnu::always_inline]] const GuardedProxy& operator=(Value value) const
        requires(At::writable && is_enum)
    {
        return store(static_cast<Scalar>(value));
    }
    [[gnu::always_inline]] const GuardedProxy& operator=(const GuardedProxy& other) const
        requires At::writable
    {
        return *this = other.get();
    }
    void operator=(GuardedProxy&&) const = delete;

#define LAY_COMPOUND_ASSIGNMENT(assignment, operation)                               \
    template <Number Given>                                                          \
        requires(At::writable && !is_enum)                                           \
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
    friend Node;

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

    template <class Given>
    [[gnu::always_inline]] const GuardedProxy& store(Given given) const {
        at_.template call<Node::set>(within_limits<Scalar, typename Node::Rule>(given));
        return *this;
    }

    At at_;
};

/// `trial` fails as `setter` would, and stores nothing. It is null where that cannot fail.
template <class Plain, class Limits, auto getter, auto setter, auto trial = nullptr>
struct Guarded {
    using Value = Plain;
    using Rule = Limits;
    static constexpr auto get = getter;
    static constexpr auto set = setter;
    template <class At>
    using Reference = const GuardedProxy<Guarded, At>;

    template <class At>
    [[gnu::always_inline]] static Reference<At> bind(const At& at) {
        return GuardedProxy<Guarded, At>(at);
    }

    static constexpr bool has_trial = !std::is_null_pointer_v<decltype(trial)>;
    static constexpr bool may_refuse = has_trial || !std::is_same_v<Rule, AnyValue>;
    template <class At>
    static void check([[maybe_unused]] const GuardedProxy<Guarded, At>& to, Plain value) {
        check_limits<Rule>(value);
        if constexpr (has_trial) to.at_.template call<trial>(static_cast<NumberOf<Plain>>(value));
    }
};

}  // namespace lay::detail

#endif
