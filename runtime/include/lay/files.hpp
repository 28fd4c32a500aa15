// Arrays to and from the data files that `layc run` takes. A program that calls these links Lay::formats.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "lay/container.hpp"
#include "lay/guarded.hpp"

namespace lay {
namespace detail {

/// An array as one run of values for each scalar of its element. Faults are thrown as lay::Error.
class Columns {
public:
    enum class Kind { Bool, Signed, Unsigned, Float };

    /// The pointers are to scalars of the column's type, and null where the source declares no such value.
    struct Description {
        Kind kind;
        std::size_t size;
        const void* low;
        const void* high;
        const void* default_value;
    };

    Columns(const char* array_name, int rank);
    Columns(const Columns&) = delete;
    Columns& operator=(const Columns&) = delete;
    ~Columns();

    /// These three move through the element, and so give the next column its path.
    void enter(const char* field);
    void enter(std::size_t index);
    void leave();
    void add(const Description& column);

    /// Gives the extents.
    const std::int64_t* read(const char* path);
    void allocate(const std::int64_t* extents);
    void write(const char* path) const;
    /// Each column's values, after `read` or `allocate`.
    void* const* memory() const;

private:
    struct State;
    State* state_;
};

template <class Node>
struct RuleOf {
    using type = AnyValue;
};
template <class Scalar, auto accessor, class Rule>
struct RuleOf<Guarded<Scalar, accessor, Rule>> {
    using type = Rule;
};

/// Calls `leaf(node, scalar, has_default)` for each scalar in the order of memory, telling `path` the way there.
template <class Node, class Path, class Leaf>
void each_scalar(typename Node::Value& value, bool has_default, Path& path, const Leaf& leaf) {
    const auto descend = [&]<class Inner>(Inner /*node*/, auto step, auto& part, bool declares_default) {
        path.enter(step);
        each_scalar<Inner>(part, has_default || declares_default, path, leaf);
        path.leave();
    };
    if constexpr (std::is_arithmetic_v<typename Node::Value>) {
        leaf(Node{}, value, has_default);
    } else if constexpr (requires { typename Node::Item; }) {
        for (std::size_t index = 0; index < value.size(); ++index)
            descend(typename Node::Item{}, index, value[index], false);
    } else {
        Node::fields(value, descend);
    }
}

template <class Traits>
void describe(Columns& columns) {
    using Kind = Columns::Kind;
    const auto add = [&]<class Node, class Scalar>(Node /*node*/, const Scalar& value, bool has_default) {
        const Kind kind = std::is_same_v<Scalar, bool>       ? Kind::Bool
                          : std::is_floating_point_v<Scalar> ? Kind::Float
                          : std::is_signed_v<Scalar>         ? Kind::Signed
                                                             : Kind::Unsigned;
        const Scalar* default_value = has_default ? &value : nullptr;
        using Rule = typename RuleOf<Node>::type;
        if constexpr (std::is_same_v<Rule, AnyValue>) {
            columns.add({kind, sizeof value, nullptr, nullptr, default_value});
        } else {
            const Scalar low = Rule::low();
            const Scalar high = Rule::high();
            columns.add({kind, sizeof value, &low, &high, default_value});
        }
    };
    auto defaults = Traits::default_value();
    each_scalar<typename Traits::Element>(defaults, Traits::declares_default, columns, add);
}

/// Calls `transfer(scalar, cell)` for each scalar of an element and its place in the columns.
template <class Traits, class Transfer>
void each_cell(typename Traits::Element::Value& value, void* const* column, std::size_t row, Transfer transfer) {
    struct {
        void enter(const char* /*field*/) {}
        void enter(std::size_t /*index*/) {}
        void leave() {}
    } no_path;
    each_scalar<typename Traits::Element>(value, false, no_path, [&]<class Scalar>(auto, Scalar& scalar, bool) {
        transfer(scalar, static_cast<Scalar*>(*column++)[row]);
    });
}

/// A C string, a std::string or a std::filesystem::path.
struct FileName {
    const char* text;

    FileName(const char* name) : text(name) {}
    template <class Name>
        requires requires(const Name& name) { name.c_str(); }
    FileName(const Name& name) : text(name.c_str()) {}
};

}  // namespace detail

/// Gives the array the file's extents and values. If that fails, the array is as it was.
template <class Traits>
void read(detail::FileName path, Container<Traits>& array) {
    detail::Columns columns(Traits::name, Traits::rank);
    detail::describe<Traits>(columns);
    std::array<std::int64_t, Traits::rank> extents;
    std::memcpy(extents.data(), columns.read(path.text), sizeof extents);
    array.reset(extents);

    void* const* memory = columns.memory();
    auto value = Traits::default_value();
    std::size_t row = 0;
    for (auto&& element : array) {
        detail::each_cell<Traits>(value, memory, row++, [](auto& scalar, const auto& cell) { scalar = cell; });
        element = value;
    }
}

/// If this fails, the file is as it was.
template <class Traits>
void write(detail::FileName path, const Container<Traits>& array) {
    detail::Columns columns(Traits::name, Traits::rank);
    detail::describe<Traits>(columns);
    columns.allocate(array.descriptor().extents);

    void* const* memory = columns.memory();
    std::size_t row = 0;
    for (typename Traits::Element::Value value : array) {
        detail::each_cell<Traits>(value, memory, row++, [](const auto& scalar, auto& cell) { cell = scalar; });
    }
    columns.write(path.text);
}

}  // namespace lay
