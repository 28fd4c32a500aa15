#include "frontend/emit/equal_values.hpp"

#include <algorithm>

namespace layc::frontend {

bool are_certainly_equal(const ir::Function& function, ir::Value a, ir::Value b, int depth) {
    if (a == b) return true;
    const ir::Op* first = function.definition(a);
    const ir::Op* second = function.definition(b);
    if (first == nullptr || second == nullptr || depth == 0 || !is_arithmetic(first->code)) return false;
    return first->code == second->code && first->immediate == second->immediate &&
           function.type(a) == function.type(b) &&
           std::ranges::equal(first->operands, second->operands,
                              [&](ir::Value x, ir::Value y) { return are_certainly_equal(function, x, y, depth - 1); });
}

}  // namespace layc::frontend
