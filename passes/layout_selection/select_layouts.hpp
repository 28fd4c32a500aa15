// Chooses layouts by one cost model, over all kernels together. All functions take checked logical IR.
#pragma once

#include <string>
#include <vector>

#include "passes/pipeline.hpp"

namespace layc::passes {

/// Gives every array type a layout and the reasons for it: whatever its request leaves open is chosen to cost least.
/// The request then becomes one that asks for just this choice. Local arrays that can store less get types of their
/// own.
void select_layouts(ir::Module& module, const Options& options);

/// By array type, before layouts are chosen: the part of its reasons that is about its order, if any.
std::vector<std::string> explain_orders(const ir::Module& module, const Options& options);

struct RankedLayouts {
    /// A `layout` declaration for each named array type, as `--layouts` takes them.
    std::string text;
    /// The estimate for all kernels, with that of the first as 1.
    double cost = 1;
    /// The array type that differs from the first's has one of the plain arrangements for all its leaves, another
    /// strided order, or other slots for a list.
    bool is_uniform = false;
};

/// At most `count` ways to lay out the program, whose layouts are not chosen yet. The first is what select_layouts
/// would choose. The others, the cheapest first, are unlike enough to be worth measuring.
std::vector<RankedLayouts> rank_layouts(const ir::Module& module, const Options& options, std::size_t count);

}  // namespace layc::passes
