// What the paths in a layout's braces name.
#pragma once

#include "frontend/check/declarations.hpp"

namespace layc::frontend {

/// Some slots of some neighbouring leaves.
struct Selection {
    int first_leaf = 0;
    int leaf_count = 0;
    /// The outermost inner indices of those leaves; empty where the path takes every one.
    std::vector<std::optional<std::int64_t>> indices;
    /// The path's steps.
    std::size_t depth = 0;
    Location location;

    bool has_index() const;
    bool holds(const ir::Cell& cell, const ir::Leaf& leaf) const;
};

/// Whether the path is `_`, and no field has that name.
bool is_rest(const ast::Path& path, const ir::ArrayType& array, const ir::Module& module);
/// Nothing after an error.
std::optional<Selection> select_leaves(const ast::Path& path, const ir::ArrayType& array, Declarations& declarations);

}  // namespace layc::frontend
