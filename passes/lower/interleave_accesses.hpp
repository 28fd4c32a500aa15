#pragma once

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::passes {

/// Replaces strided Reads and Writes, such as those of the fields of an array of structs, by ones of whole registers
/// and shuffles, wherever that takes fewer instructions than going lane by lane. Those in runs are always replaced.
///
/// A Read may then cover bytes between the ones that were asked for, but none outside them. A Write touches no other
/// bytes, except the padding of an element that it fills. Returns whether anything changed.
bool interleave_accesses(const ir::Module& module, ir::Function& function, const ir::Machine& machine);

}  // namespace layc::passes
