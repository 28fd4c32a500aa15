#include "passes/cleanup/cleanup.hpp"

#include <algorithm>

#include "passes/cleanup/dead_code.hpp"
#include "passes/cleanup/promote_locals.hpp"
#include "passes/cleanup/simplify.hpp"
#include "passes/cleanup/structure_exits.hpp"

namespace layc::passes {
namespace {

constexpr int max_rounds = 6;

int count(const ir::Function& function, ir::Opcode code) {
    int found = 0;
    ir::walk(function.body, [&](const ir::Op& op) { found += op.code == code ? 1 : 0; });
    return found;
}

}  // namespace

void clean_up(const ir::Module& module, ir::Function& function, Stage stage) {
    const auto promote = [&] {
        const int locals = stage == Stage::Lowered ? 0 : count(function, ir::Opcode::Declare);
        if (locals > 0) promote_locals(module, function, stage);
        return locals > 0 && count(function, ir::Opcode::Declare) < locals;
    };
    promote();
    for (int round = 0; round < max_rounds; ++round) {
        structure_exits(function);
        const bool may_find_more = simplify(module, function, stage);
        remove_dead_code(function, stage);
        // Folding may have made a local's indices constant.
        if (!promote() && !may_find_more) break;
    }
}

}  // namespace layc::passes
