#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/type.hpp"

namespace layc::ir {

/// What one instrumented kernel records, which is all that a profile file holds. Only passes/profile gives the
/// numbers a meaning.
struct Counters {
    std::string kernel;
    /// Of the kernel that they were recorded for.
    std::string fingerprint;
    std::vector<std::uint64_t> sums;
    /// The greatest values seen.
    std::vector<std::uint64_t> peaks;
};

/// The names of an instrumented kernel's last two parameters, which no user can spell.
inline constexpr const char* sums_parameter = "profile sums";
inline constexpr const char* peaks_parameter = "profile peaks";

/// Orders the values of any type as u64s, NaNs outermost. A leaf's peaks are its greatest key and the complement of its
/// least, so that both start from zero.
std::uint64_t order_key(Scalar scalar, Bits value);
Bits from_order_key(Scalar scalar, std::uint64_t key);

}  // namespace layc::ir
