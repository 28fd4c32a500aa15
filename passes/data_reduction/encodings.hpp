// What a leaf's declaration lets the compiler store in its place.
#pragma once

#include <string>
#include <vector>

#include "ir/layout_plan.hpp"

namespace layc::passes {

/// Whether host code reaches the leaf through a proxy under every layout, so that its storage is the compiler's to
/// pick.
bool is_reducible(const ir::Leaf& leaf);

/// The encodings worth pricing, with the one to take in doubt first. For the least size there is just one.
///
/// All hold the same values. A lossy one follows from the declaration alone, so that no result depends on the target or
/// on a profile.
std::vector<ir::Encoding> encodings_for(const ir::Leaf& leaf, bool optimizes_size);

/// What in its declaration lets the leaf be stored in fewer bits, as in "it is `in 0..=9`".
std::string licence_of(const ir::Leaf& leaf);

}  // namespace layc::passes
