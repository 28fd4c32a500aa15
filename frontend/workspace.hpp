#pragma once

#include <functional>

#include "frontend/typed_tree.hpp"
#include "support/diagnostics.hpp"

namespace layc::frontend {

/// What the stages of one translation share.
struct Workspace {
    Diagnostics& diagnostics;
    /// The prelude's function of this name.
    std::function<const typed::Function&(const std::string&)> prelude;
    /// What has been spent of each limit.
    int depth = 0;
    std::size_t program_size = 0;
    std::int64_t constant_steps = 0;
};

}  // namespace layc::frontend
