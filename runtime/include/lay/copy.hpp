// Copies between arrays of one element type, and to and from plain structs in row-major order. The extents must be
// equal.
#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include "lay/container.hpp"
#include "lay/error.hpp"

namespace lay {
namespace detail {

template <class From, class To>
void copy_values(const From& from, To& to) {
    if (from.size() != to.size()) {
        fail("error: cannot copy %i elements to an array of %i", Index(from.size()).value, Index(to.size()).value);
    }
    auto next = to.begin();
    for (const auto& element : from) *next++ = static_cast<typename From::value_type>(element);
}

}  // namespace detail

template <class From, class To>
    requires(From::rank == To::rank && std::is_same_v<typename From::Element::Value, typename To::Element::Value>)
void copy(const Container<From>& from, Container<To>& to) {
    for (int axis = 0; axis < From::rank; ++axis) {
        if (from.extent(axis) == to.extent(axis)) continue;
        detail::fail("error: cannot copy between the extents %i and %i", from.extent(axis), to.extent(axis));
    }
    detail::copy_values(from, to);
}

template <class To>
void copy(std::span<const typename To::Element::Value> from, Container<To>& to) {
    detail::copy_values(from, to);
}

template <class From>
void copy(const Container<From>& from, std::span<typename From::Element::Value> to) {
    detail::copy_values(from, to);
}

}  // namespace lay
