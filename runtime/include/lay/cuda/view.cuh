// How the user's own device code names a part of an element. As in <lay/proxy.hpp>, a generated header describes each
// element type as a tree of nodes. A node has its plain `Value`, and `bind(place)`, which gives a reference or a proxy.
#ifndef LAY_CUDA_VIEW_CUH
#define LAY_CUDA_VIEW_CUH

#include "lay/cuda/kernel.cuh"

namespace lay::cuda {

/// The start of a lay::detail::Geometry.
struct Strides {
    long long by_axis[4];
    long long side;
};

/// A lay::Array that holds its table of blocks, and so can be passed to a kernel.
template <long long Groups>
struct Shape {
    long long extents[4];
    long long capacity;
    void* blocks[Groups];
    Strides strides;
};

/// An array's own, and then those of its arenas.
template <long long Groups, int Parts>
struct Shapes {
    Shape<Groups> each[Parts];
};

/// A lay::Array, as accessors read it.
struct Descriptor {
    long long extents[4];
    long long capacity;
    void* blocks;
    void* allocation;
    Strides strides;
    long long gaps;
};

template <int Parts>
struct Descriptors {
    Descriptor each[Parts];
};

/// An array and the indices chosen so far: its own, then those of fixed arrays.
template <bool Writable, int Count, int Parts>
struct Place {
    static constexpr bool writable = Writable;

    Descriptors<Parts> array;
    long long indices[Count];

    LAY_DEVICE Place<Writable, Count + 1, Parts> inner(long long index) const {
        Place<Writable, Count + 1, Parts> longer{array, {}};
        for (int axis = 0; axis < Count; ++axis) longer.indices[axis] = indices[axis];
        longer.indices[Count] = index;
        return longer;
    }
};

template <class Node, class At>
using Reference = decltype(Node::bind(*static_cast<const At*>(nullptr)));

/// A leaf that is a real reference.
template <class Scalar, class At>
LAY_DEVICE auto& real(const At& /*at*/, void* address) {
    if constexpr (At::writable) {
        return *pointer_to<Scalar>(address);
    } else {
        return *pointer_to<const Scalar>(address);
    }
}

/// For any other leaf, whose node has `get(place)` and `set(place, value)`. Assignments are not atomic, but threads may
/// write neighbouring elements even where those share a word.
template <class Node, class At>
struct LeafProxy {
    using Value = typename Node::Value;

    At at;

    LAY_DEVICE Value get() const { return Node::get(at); }
    LAY_DEVICE operator Value() const { return get(); }
    LAY_DEVICE const LeafProxy& operator=(const Value& value) const
        requires At::writable
    {
        return Node::set(at, value), *this;
    }
    LAY_DEVICE const LeafProxy& operator=(const LeafProxy& other) const { return *this = other.get(); }

#define LAY_COMPOUND_ASSIGNMENT(assignment, operation)                           \
    LAY_DEVICE const LeafProxy& operator assignment(const Value & value) const { \
        return *this = static_cast<Value>(get() operation value);                \
    }
    LAY_COMPOUND_ASSIGNMENT(+=, +)
    LAY_COMPOUND_ASSIGNMENT(-=, -)
    LAY_COMPOUND_ASSIGNMENT(*=, *)
    LAY_COMPOUND_ASSIGNMENT(/=, /)
    LAY_COMPOUND_ASSIGNMENT(&=, &)
    LAY_COMPOUND_ASSIGNMENT(|=, |)
    LAY_COMPOUND_ASSIGNMENT(^=, ^)
#undef LAY_COMPOUND_ASSIGNMENT
};

/// `Value` is a std::array, whose functions are the host's.
template <class Item, class Value, class At>
struct FixedProxy {
    using ItemValue = typename Item::Value;
    static constexpr long long length = sizeof(Value) / sizeof(ItemValue);

    At at;

    LAY_DEVICE decltype(auto) operator[](long long index) const { return Item::bind(at.inner(index)); }
    LAY_DEVICE static constexpr long long size() { return length; }

    LAY_DEVICE operator Value() const {
        scalar::Pieces<Value, alignof(Value)> bytes{};
        for (long long index = 0; index < length; ++index) {
            const ItemValue item = (*this)[index];
            __builtin_memcpy(reinterpret_cast<char*>(&bytes) + index * sizeof item, &item, sizeof item);
        }
        return scalar::bitcast<Value>(bytes);
    }
    LAY_DEVICE const FixedProxy& operator=(const Value& value) const
        requires At::writable
    {
        const auto* const items = reinterpret_cast<const ItemValue*>(&value);
        for (long long index = 0; index < length; ++index) (*this)[index] = items[index];
        return *this;
    }
    LAY_DEVICE const FixedProxy& operator=(const FixedProxy& other) const { return *this = other.operator Value(); }
};

/// One axis of a fixed array.
template <class Item, class Plain>
struct Fixed {
    using Value = Plain;

    template <class At>
    LAY_DEVICE static FixedProxy<Item, Value, At> bind(const At& at) {
        return {at};
    }
};

/// An array, for a kernel of the user's own. Indices are not checked. What it gives lasts as long as it does.
template <class Element, int Rank, long long Groups, int Parts, bool Writable>
struct View {
    Shapes<Groups, Parts> shapes;

    LAY_ANYWHERE long long extent(int axis) const { return shapes.each[0].extents[axis]; }
    LAY_ANYWHERE long long size() const {
        long long elements = 1;
        for (int axis = 0; axis < Rank; ++axis) elements *= extent(axis);
        return elements;
    }
    LAY_ANYWHERE operator View<Element, Rank, Groups, Parts, false>() const
        requires Writable
    {
        return {shapes};
    }

    template <class... Indices>
        requires(sizeof...(Indices) == Rank)
    LAY_DEVICE decltype(auto) operator()(Indices... indices) const {
        Place<Writable, Rank, Parts> at{{}, {static_cast<long long>(indices)...}};
        for (int part = 0; part < Parts; ++part) {
            const Shape<Groups>& shape = shapes.each[part];
            const long long* const extents = shape.extents;
            at.array.each[part] = {{extents[0], extents[1], extents[2], extents[3]},
                                   shape.capacity,
                                   address_of(shape.blocks),
                                   nullptr,
                                   shape.strides,
                                   0};
        }
        return Element::bind(at);
    }
    LAY_DEVICE decltype(auto) operator[](long long index) const
        requires(Rank == 1)
    {
        return (*this)(index);
    }
};

}  // namespace lay::cuda

#endif
