#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Keeps threads that write different bit fields of one word from losing each other's updates.
///
/// Where `has_chunks`, a loop that touches only its own element is told where to cut them, so that each owns whole
/// words. Any other access to such words becomes `shared`. A field that straddles words cannot be replaced at once,
/// so a loop whose iterations may write the same one becomes serial.
void share_words(const ir::Module& module, ir::Function& function, bool has_chunks);

}  // namespace layc::passes
