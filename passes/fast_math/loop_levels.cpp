#include "passes/fast_math/loop_levels.hpp"

#include <algorithm>

namespace layc::passes {
namespace {

using namespace ir;

void assign_levels(const Region& region, int depth, std::vector<int>& levels) {
    for (const Value argument : region.arguments) levels[index_of(argument)] = depth;
    for (const Op& op : region.ops) {
        const bool is_loop = op.code == Opcode::For || op.code == Opcode::Loop;
        for (const Region& inner : op.regions) assign_levels(inner, is_loop ? depth + 1 : depth, levels);
        int level = info(op.code).effect == Effect::None ? 0 : depth;
        for (const Value operand : op.operands) level = std::max(level, levels[index_of(operand)]);
        for (const Value result : op.results) levels[index_of(result)] = level;
    }
}

}  // namespace

std::vector<int> loop_levels(const Function& function) {
    std::vector<int> levels(function.values.size());
    assign_levels(function.body, 0, levels);
    return levels;
}

}  // namespace layc::passes
