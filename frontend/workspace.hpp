#pragma once

#include <functional>
#include <map>

#include "frontend/typed_tree.hpp"
#include "support/diagnostics.hpp"

namespace layc::frontend {

enum class Boundary : std::uint8_t { Periodic, Zero, Clamp };

/// What the stages of one translation share.
struct Workspace {
    Diagnostics& diagnostics;
    /// The prelude's function of this name.
    std::function<const typed::Function&(const std::string&)> prelude;
    /// One for each axis, by the index of each array type that has them.
    std::map<int, std::vector<Boundary>> boundaries;
    /// What has been spent of each limit.
    int depth = 0;
    std::size_t program_size = 0;
    std::int64_t constant_steps = 0;
};

}  // namespace layc::frontend
