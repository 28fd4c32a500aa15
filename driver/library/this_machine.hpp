#pragma once

#include "ir/machine.hpp"

namespace layc::driver {

/// The target, with the caches of the processor that this runs on. Levels that it does not report keep typical sizes.
ir::Machine with_native_caches(ir::Target target);

}  // namespace layc::driver
