#pragma once

#include "passes/lists/arenas.hpp"

namespace layc::passes::lists {

/// Where iterations of a parallel loop may push to one list, they append to a log instead, which keeps their order. The
/// log is replayed after the loop: serially on a CPU, and on a GPU by a thread for each list, once it is sorted.
void defer_shared_pushes(ir::Module& module, ir::Function& function, const Arenas& arenas, bool is_on_gpu);

/// The message of a push to a list that is full.
std::vector<std::string> full_list_text(const ir::Builder& builder, const ir::ListPlace& list);

}  // namespace layc::passes::lists
