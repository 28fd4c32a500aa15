// Random layouts. A program's lossy storage is part of its meaning; everything else in a layout must change nothing.
#pragma once

#include "tests/differential/types.hpp"

namespace layc::differential {

/// The leaves of an array type.
using Element = std::vector<Leaf>;

/// Gives some float leaves storage that rounds.
Element with_lossy_storage(Random& random, Element element);
bool is_lossy(const Element& element);
bool has_lists(const Element& element);

/// What follows `layout Name =`: the element's lossy storage, and lists that hardly ever reach an arena.
std::string simplest_layout(const Element& element);
/// The same storage, with any order, groups and lossless options.
std::string random_layout(Random& random, const Element& element, int rank);

/// The `fn`s that a random layout may name for leaves of this type.
std::string codec_functions(Scalar scalar);
/// And those for the order of an array of this rank.
std::string order_functions(int rank);

}  // namespace layc::differential
