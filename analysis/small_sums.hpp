#pragma once

#include <cstdint>
#include <vector>

#include "ir/module.hpp"

namespace layc::analysis {

/// How little one iteration adds to an integer that a loop carries.
enum class Addend {
    Any,
    /// 0 or 1, so that the sum is a count of mask bits.
    Bit,
    /// A 64-bit sum of values so small that an i32 holds `max_short_addends` of them.
    Short,
};

constexpr std::int64_t max_short_addends = 1 << 15;

/// For each carried value of a For that find_reductions accepts.
std::vector<Addend> classify_addends(const ir::Module& module, const ir::Function& function, const ir::Op& loop);

}  // namespace layc::analysis
