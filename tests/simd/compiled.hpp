// The samples as the C++ compiler built them, and what the tests need to call them.
#pragma once

#include <functional>
#include <lay/context.hpp>
#include <random>

#include "tests/simd/samples/operations.hpp"

namespace layc::samples {

/// The operations, then the programs.
const lay::EntryFunction* scalar_functions();
const lay::EntryFunction* avx2_functions();
const lay::EntryFunction* avx512_functions();
const lay::EntryFunction* neon_functions();

/// Runs the test for each target that this processor has, and reports the others as skipped.
void for_each_target(const std::function<void(ir::Target, const lay::EntryFunction*)>& test);

using Random = std::mt19937_64;

/// Mostly values where instructions differ: ends of ranges, powers of two and their neighbours, ties.
ir::Bits awkward_value(Random& random, ir::Scalar scalar);

ir::Bits get_lane(const Register& from, ir::Scalar scalar, int lane);
void set_lane(Register& into, ir::Scalar scalar, int lane, ir::Bits bits);

}  // namespace layc::samples
