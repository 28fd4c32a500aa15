// A list in the user's own device code. Its node has its `Item`, `length(place)` and `shorten(place, length)`.
#ifndef LAY_CUDA_LIST_CUH
#define LAY_CUDA_LIST_CUH

#include "lay/cuda/view.cuh"

namespace lay::cuda {

/// Indices are not checked.
template <class Node, class At>
struct ListProxy {
    struct Iterator {
        At at;
        long long slot;

        LAY_DEVICE decltype(auto) operator*() const { return Node::Item::bind(at.inner(slot)); }
        LAY_DEVICE Iterator& operator++() { return ++slot, *this; }
        LAY_DEVICE bool operator==(const Iterator& other) const { return slot == other.slot; }
    };

    At at;

    LAY_DEVICE long long size() const { return Node::length(at); }
    LAY_DEVICE bool empty() const { return size() == 0; }
    LAY_DEVICE decltype(auto) operator[](long long slot) const { return Node::Item::bind(at.inner(slot)); }
    LAY_DEVICE decltype(auto) front() const { return (*this)[0]; }
    LAY_DEVICE decltype(auto) back() const { return (*this)[size() - 1]; }
    LAY_DEVICE Iterator begin() const { return {at, 0}; }
    LAY_DEVICE Iterator end() const { return {at, size()}; }

    LAY_DEVICE void clear() const
        requires At::writable
    {
        Node::shorten(at, 0);
    }
    /// An empty list stays empty.
    LAY_DEVICE void pop_back() const
        requires At::writable
    {
        if (!empty()) Node::shorten(at, size() - 1);
    }

    template <class Item = typename Node::Item::Value>
    LAY_DEVICE void push_back(const Item& /*item*/) const {
        refuse_growth();
    }
    template <class... Arguments>
    LAY_DEVICE void resize(const Arguments&... /*arguments*/) const {
        refuse_growth();
    }
    LAY_DEVICE void operator=(const typename Node::Value& /*items*/) const { refuse_growth(); }
    LAY_DEVICE void operator=(const ListProxy& /*other*/) const { refuse_growth(); }
    LAY_DEVICE operator typename Node::Value() const {
        static_assert(sizeof(At) == 0, "device code cannot copy a list, or a record that holds one: use its parts");
        return {};
    }

private:
    LAY_DEVICE static void refuse_growth() {
        static_assert(sizeof(At) == 0, "your own device code cannot grow or assign a list: do that in a Lay kernel");
    }
};

}  // namespace lay::cuda

#endif
