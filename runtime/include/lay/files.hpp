// Arrays to and from the data files that `layc run` takes. A program that calls these links Lay::formats.
#ifndef LAY_FILES_HPP
#define LAY_FILES_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "lay/container.hpp"
#include "lay/guarded.hpp"
#include "lay/scalars.hpp"

namespace lay {
namespace detail {

/// Refers to a function object that outlives it.
template <class Argument>
class Callback {
public:
    template <class Function>
    Callback(const Function& function)
        : function_(&function),
          call_([](const void* self, Argument argument) { (*static_cast<const Function*>(self))(argument); }) {}

    void operator()(Argument argument) const { call_(function_, argument); }

private:
    const void* function_;
    void (*call_)(const void* function, Argument argument);
};

/// Moves the items of one list in a plain value through one plain item.
class ListItems {
public:
    virtual ~ListItems() = default;
    virtual std::size_t size() const = 0;
    virtual void clear() = 0;
    virtual void push() = 0;
    virtual void load(std::size_t slot) = 0;
};

template <class Node>
class ListItemsOf final : public ListItems {
public:
    explicit ListItemsOf(typename Node::Value& list) : list_(list) {}

    std::size_t size() const override { return list_.size(); }
    void clear() override { list_.clear(); }
    void push() override { list_.push_back(item); }
    void load(std::size_t slot) override { item = list_[slot]; }

    typename Node::ListItem::Value item = Node::default_item();

private:
    typename Node::Value& list_;
};

/// Moves a file's elements through one plain value, whose scalars are the columns. Faults are thrown as lay::Error.
class Columns {
public:
    enum class Kind { Bool, Signed, Unsigned, Float };

    struct Description {
        Kind kind;
        std::size_t size;
        /// It holds the default when the column is added.
        void* scalar;
        bool has_default;
        /// Scalars of the column's type, or null.
        const void* low = nullptr;
        const void* high = nullptr;
        const char* const* cases = nullptr;
        std::size_t case_count = 0;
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
    /// The columns between these two are the scalars of the plain item. This deletes `items` in the end.
    void begin_list(ListItems* items, std::int64_t bound);
    void end_list();

    /// Tells `start` the extents, and then `store` the row-major position of each element that the value holds.
    void read(const char* path, Callback<const std::int64_t*> start, Callback<std::int64_t> store) const;
    /// `load` puts the element at a position into the value.
    void write(const char* path, const std::int64_t* extents, Callback<std::int64_t> load) const;

private:
    struct State;
    State* state_;
};

template <class Node>
void add_column(Columns& columns, typename Node::Value& value, bool has_default) {
    using Kind = Columns::Kind;
    using Rule = typename Node::Rule;
    if constexpr (requires { Node::word_size; }) {
        for (std::size_t word = 0; word < sizeof value / Node::word_size; ++word) {
            columns.enter(word);
            columns.add(
                {Kind::Unsigned, Node::word_size, reinterpret_cast<std::byte*>(&value) + word * Node::word_size, true});
            columns.leave();
        }
    } else {
        using Scalar = NumberOf<typename Node::Value>;
        const Kind kind = std::is_same_v<Scalar, bool>       ? Kind::Bool
                          : std::is_floating_point_v<Scalar> ? Kind::Float
                          : std::is_signed_v<Scalar>         ? Kind::Signed
                                                             : Kind::Unsigned;
        Columns::Description column{kind, sizeof value, &value, has_default};
        if constexpr (!std::is_same_v<Rule, AnyValue>) {
            static constexpr Scalar limits[] = {Rule::low(), Rule::high()};
            column.low = &limits[0];
            column.high = &limits[1];
        }
        if constexpr (requires { Node::cases; }) {
            column.cases = Node::cases;
            column.case_count = std::size(Node::cases);
        }
        columns.add(column);
    }
}

template <class Root>
void describe(Columns& columns, typename Root::Value& value, bool declares_default) {
    each_scalar<Root>(value, declares_default, columns, [&]<class Node>(Node, auto& leaf, bool has_default) {
        if constexpr (requires { typename Node::ListItem; }) {
            auto* items = new ListItemsOf<Node>(leaf);
            columns.begin_list(items, Node::bound);
            describe<typename Node::ListItem>(columns, items->item, has_default);
            columns.end_list();
        } else {
            add_column<Node>(columns, leaf, has_default);
        }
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

/// Gives a container the file's extents and values; a view must have those extents, and no lists. If it throws, the
/// array is as it was.
template <detail::WritableArray Target>
void read(detail::FileName path, Target&& target) {
    using Traits = detail::TraitsOf<Target>;
    Container<Traits>& array = target.array();
    if (Traits::has_lists && array.is_view())
        detail::fail("error: a file cannot be read into a view whose elements hold lists; use the array itself");
    Container<Traits> fresh(array.memory());
    auto value = Traits::default_value();
    detail::Columns columns(Traits::name, Traits::rank);
    detail::describe<typename Traits::Element>(columns, value, Traits::declares_default);
    const auto start = [&](const std::int64_t* extents) {
        std::array<std::int64_t, Traits::rank> shape;
        for (int axis = 0; axis < Traits::rank; ++axis) {
            shape[static_cast<std::size_t>(axis)] = extents[axis];
            if (!array.is_view() || extents[axis] == array.extent(axis)) continue;
            detail::fail("error: the file's extent is %i, but the view's is %i", extents[axis], array.extent(axis));
        }
        fresh.reset(shape);
    };
    columns.read(path.text, start, [&](std::int64_t position) { fresh.begin()[position] = value; });
    array.is_view() ? detail::write_back(fresh.descriptor(), array.descriptor()) : array.swap(fresh);
}

/// If this throws, the file is as it was.
template <detail::AnyArray Source>
void write(detail::FileName path, const Source& source) {
    using Traits = detail::TraitsOf<Source>;
    auto value = Traits::default_value();
    detail::Columns columns(Traits::name, Traits::rank);
    detail::describe<typename Traits::Element>(columns, value, Traits::declares_default);
    columns.write(path.text, source.array().descriptor().extents,
                  [&](std::int64_t position) { value = source.begin()[position]; });
}

}  // namespace lay

#endif
