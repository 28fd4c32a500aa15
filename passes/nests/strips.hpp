// Building loops over pieces of a range.
#pragma once

#include "ir/builder.hpp"

namespace layc::passes {

/// `end - begin`, or 0 if that is negative.
ir::Value count_between(ir::Builder& builder, ir::Value begin, ir::Value end);
/// Of a count and a positive size.
ir::Value pieces_of(ir::Builder& builder, ir::Value count, ir::Value size);

/// A synthetic For over the strips of `size` indices, the last perhaps shorter, that cover a range.
ir::Op& for_strips(ir::Builder& builder, ir::Value begin, ir::Value end, ir::Value size,
                   const std::function<void(ir::Value strip, ir::Value first, ir::Value last)>& body);

/// A For over another range, which takes the original's place in reports and keeps its index's name and its flags.
/// The body gets a map from the original's index.
ir::Op& for_part_of(ir::Builder& builder, const ir::Op& original, ir::Value begin, ir::Value end, ir::ValueMap map,
                    const std::function<void(ir::ValueMap&)>& body);

}  // namespace layc::passes
