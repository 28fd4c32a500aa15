// A list inside an element, as a node of <lay/proxy.hpp>. Its plain value is a std::vector.
#ifndef LAY_LIST_HPP
#define LAY_LIST_HPP

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "lay/blocks.hpp"
#include "lay/error.hpp"
#include "lay/iterator.hpp"
#include "lay/proxy.hpp"

namespace lay::detail {

/// Throws as a store would. It takes no address, so the place need not exist yet.
template <class Node, class At>
void try_store([[maybe_unused]] const At& at, [[maybe_unused]] typename Node::Value& value) {
    if constexpr (!Node::may_refuse) {
        return;
    } else if constexpr (requires { typename Node::Rule; }) {
        Node::check(Node::bind(at), value);
    } else if constexpr (requires { typename Node::Item; }) {
        std::int64_t index = 0;
        for (auto& part : value) try_store<typename Node::Item>(at.inner(index++), part);
    } else {
        Node::fields(value, [&]<class Inner>(Inner, const char*, auto& part, bool) { try_store<Inner>(at, part); });
    }
}

/// Used like a std::vector. An operation that throws leaves the items as they were.
template <class Node, class At>
class ListProxy : public Proxy<typename Node::Value> {
    using Item = typename Node::ListItem;
    using Value = typename Node::Value;

public:
    using value_type = typename Item::Value;
    using size_type = std::size_t;
    using difference_type = std::ptrdiff_t;
    using reference = typename Slots<Item, At>::Reference;
    using iterator = Iterator<Slots<Item, At>>;

    template <std::same_as<At> Any>
    [[gnu::always_inline]] explicit ListProxy(const Any& at) : at_(at) {}
    ListProxy(const ListProxy&) = default;

    [[gnu::always_inline]] size_type size() const { return static_cast<size_type>(length()); }
    [[gnu::always_inline]] bool empty() const { return length() == 0; }
    static constexpr size_type max_size() { return Node::bound; }

    [[gnu::always_inline]] reference operator[](Index index) const { return Item::bind(at_.inner(index.value)); }
    reference at(Index index) const {
        if (index.value < 0 || index.value >= length())
            refuse({"' has no index %i: its length is %i", {bits(index.value), size()}});
        return (*this)[index];
    }
    reference front() const { return at(0); }
    reference back() const { return at(length() - 1); }

    iterator begin() const { return {{at_}, 0}; }
    iterator end() const { return {{at_}, length()}; }
    auto rbegin() const { return std::reverse_iterator(end()); }
    auto rend() const { return std::reverse_iterator(begin()); }

    operator Value() const {
        Value items;
        items.reserve(size());
        for (const value_type item : *this) items.push_back(item);
        return items;
    }

    /// With a std::vector or a list in any layout.
    template <class Other>
        requires std::is_convertible_v<const Other&, Value>
    bool operator==(const Other& other) const {
        if (size() != other.size()) return false;
        for (size_type slot = 0; slot < size(); ++slot) {
            const value_type mine = (*this)[slot], theirs = other[slot];
            if (!(mine == theirs)) return false;
        }
        return true;
    }

    const ListProxy& operator=(const Value& items) const
        requires At::writable
    {
        Node::check(*this, items);
        set_length(Index(items.size()).value);
        for (size_type slot = 0; slot < items.size(); ++slot) (*this)[slot] = items[slot];
        return *this;
    }
    const ListProxy& operator=(const ListProxy& other) const
        requires At::writable
    {
        return *this = other.operator Value();
    }
    void operator=(ListProxy&&) const = delete;

    template <std::input_iterator Input>
        requires At::writable
    void assign(Input first, Input last) const {
        *this = Value(first, last);
    }

    // These take their item by copy, because growing may move any list's items.
    void resize(Index wanted, value_type item = Node::default_item()) const
        requires At::writable
    {
        const std::int64_t before = length();
        check_length(wanted.value);
        if (wanted.value > before) try_store<Item>(at_.inner(0), item);
        set_length(wanted.value);
        for (std::int64_t slot = before; slot < wanted.value; ++slot) (*this)[slot] = item;
    }
    void push_back(value_type item) const
        requires At::writable
    {
        resize(length() + 1, item);
    }

    void pop_back() const
        requires At::writable
    {
        if (empty()) refuse({"' has nothing to pop", {}});
        set_length(length() - 1);
    }
    void clear() const
        requires At::writable
    {
        set_length(0);
    }

    iterator erase(iterator position) const
        requires At::writable
    {
        return erase(position, position + 1);
    }
    iterator erase(iterator first, iterator last) const
        requires At::writable
    {
        iterator to = first;
        for (; last != end(); ++last) *to++ = *last;
        set_length(to - begin());
        return first;
    }

private:
    friend Node;

    [[gnu::always_inline]] std::int64_t length() const { return at_.template call<Node::length>(); }

    static std::uint64_t bits(std::int64_t number) { return static_cast<std::uint64_t>(number); }
    [[noreturn, gnu::cold]] static void refuse(const Message& problem) {
        throw Error{Message{"error: the list '", {}}, Message{Node::name, {}}, problem};
    }
    static void check_length(std::int64_t wanted) {
        if (wanted < 0 || wanted > Node::bound)
            refuse({"' cannot have the length %i: it holds 0 to %i items", {bits(wanted), bits(Node::bound)}});
    }

    /// New items are unspecified.
    void set_length(std::int64_t wanted) const {
        const std::int64_t before = length();
        if (wanted <= before) return at_.template call<Node::shorten>(wanted);
        if (is_view(*at_.array)) refuse({"' cannot grow through a view; use the array itself", {}});
        try {
            at_.template call<Node::grow>(wanted - before);
        } catch (const Error&) {
            // What found no memory may be the compaction that follows the growth.
            at_.template call<Node::shorten>(before);
            throw;
        }
    }

    At at_;
};

/// `Facts` has the list's `name`, its `bound` and its `default_item()`. A `grower` takes a count, and a `shortener` a
/// length.
template <class Item, class Facts, auto length_getter, auto shortener, auto grower>
struct List : Facts {
    using ListItem = Item;
    using Value = std::vector<typename Item::Value>;
    static constexpr auto length = length_getter;
    static constexpr auto shorten = shortener;
    static constexpr auto grow = grower;
    template <class At>
    using Reference = const ListProxy<List, At>;

    template <class At>
    [[gnu::always_inline]] static Reference<At> bind(const At& at) {
        return ListProxy<List, At>(at);
    }

    static constexpr bool may_refuse = true;
    template <class At>
    static void check(const ListProxy<List, At>& to, const Value& items) {
        to.check_length(Index(items.size()).value);
        if constexpr (Item::may_refuse) {
            for (typename Item::Value item : items) try_store<Item>(to.at_.inner(0), item);
        }
    }
};

}  // namespace lay::detail

/// Its iterators outlive it.
template <class Node, class At>
inline constexpr bool std::ranges::enable_borrowed_range<lay::detail::ListProxy<Node, At>> = true;

#endif
