// The oracle: it runs IR one operation at a time, on one thread, with ir::evaluate for arithmetic.
#pragma once

#include <memory>

#include "backends/executable.hpp"
#include "ir/module.hpp"

namespace layc::interp {

/// Takes IR from any point of the pipeline, for any target.
///
/// Logical IR ignores the chosen layouts: every array, the caller's included, is `soa`. Its indices are checked even
/// where the program's own checks were dropped. Memory IR has the layouts built in, and throws InternalError where it
/// breaks a promise that ir::Opcode makes to back ends. A context's error lasts as long as the executable.
std::unique_ptr<Executable> load(ir::Module module);

}  // namespace layc::interp
