#pragma once

#include <lay/mpi/world.hpp>

#include "driver/commands/commands.hpp"

namespace layc::driver {

using lay::mpi::detail::World;

/// Every rank compiles the kernel for itself, and then they run it together. It throws on the ranks that fail.
void run_on_ranks(const std::shared_ptr<World>& world, const RunCommand& command);

}  // namespace layc::driver
