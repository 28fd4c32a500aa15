#include "passes/cleanup/cleanup.hpp"

#include <algorithm>

#include "passes/cleanup/dead_code.hpp"
#include "passes/cleanup/promote_locals.hpp"
#include "passes/cleanup/simplify.hpp"
#include "passes/cleanup/structure_exits.hpp"

namespace layc::passes {
namespace {

constexpr int max_rounds = 6;

}  // namespace

void clean_up(const ir::Module& module, ir::Function& function, Stage stage) {
    const auto promote = [&] { return stage != Stage::Lowered && promote_locals(module, function, stage); };
    promote();
    for (int round = 0; round < max_rounds; ++round) {
        const bool may_find_more = simplify(module, function, stage, structure_exits(function));
        remove_dead_code(function, stage);
        // Folding may have made a local's indices constant.
        if (!promote() && !may_find_more) break;
    }
}

}  // namespace layc::passes
