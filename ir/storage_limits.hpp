// What an encoding can hold.
#pragma once

#include "ir/layout_plan.hpp"

namespace layc::ir {

/// The values of the leaf's type that fit an Integer or Fixed encoding; nothing if all that the leaf allows do.
/// A Fixed one always has limits.
std::optional<Limits> storage_limits(const Leaf& leaf, const Encoding& encoding);

/// For an enum's leaf, the storage that its arrangement gives it unless the layout says `bits(N)`.
Encoding enum_encoding(const Leaf& leaf, Arrangement arrangement);

/// Whether the leaf has a tolerance, and this Float or Fixed encoding stays within it for every value allowed.
bool keeps_tolerance(const Leaf& leaf, const Encoding& encoding);

}  // namespace layc::ir
