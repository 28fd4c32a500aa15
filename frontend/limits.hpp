// What keeps any input from exhausting time, memory or the stack. docs/limits.md lists them for users.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "support/source.hpp"

namespace layc::frontend {

namespace limits {

constexpr std::size_t file_bytes = 4 << 20;
constexpr std::size_t file_tokens = 500'000;
constexpr std::size_t imported_files = 1000;
constexpr int syntax_errors = 50;
/// Brackets, prefix operators and `?:` inside one another.
constexpr int bracket_nesting = 256;
/// A sum is as deep as it has terms.
constexpr int expression_depth = 10'000;
/// Expressions, blocks, calls and declarations that wait for one another.
constexpr int total_depth = 20'000;
/// Loops and branches inside one another after inlining. C++ compilers take little more.
constexpr int region_nesting = 200;
constexpr int array_rank = 4;
constexpr std::size_t fixed_rank = 16;
constexpr int record_nesting = 256;
constexpr std::size_t record_leaves = 4096;
constexpr std::int64_t value_scalars = 1 << 24;
constexpr std::int64_t block_length = 1 << 20;
constexpr std::int64_t line_padding = 1 << 20;
constexpr std::int64_t tile_extent = 1 << 20;
constexpr std::int64_t brick_extent = 1 << 12;
constexpr std::int64_t brick_elements = 1 << 20;
constexpr std::int64_t inline_slots = 1 << 16;
/// Slots that one layout places or stores one by one.
constexpr std::int64_t separate_slots = 4096;
constexpr std::size_t enum_cases = 1 << 14;
/// What the runtime's memory is aligned to.
constexpr std::int64_t extern_alignment = 64;
/// Operations after inlining.
constexpr std::size_t kernel_size = 500'000;
constexpr std::size_t program_size = 1'000'000;
/// Operations run at compile time, for all constants together.
constexpr std::int64_t constant_steps = 20'000'000;

}  // namespace limits

/// Ends the translation: whatever came next would meet the same limit.
struct LimitExceeded {
    Location location;
    std::string message;
};

/// Counts recursion for as long as it lives.
class DepthGuard {
public:
    DepthGuard(int& depth, Location location, int weight = 1) : depth_(depth), weight_(weight) {
        if (depth + weight > limits::total_depth) {
            throw LimitExceeded{location, "calls, constants and expressions nest too deeply here"};
        }
        depth_ += weight_;
    }
    DepthGuard(const DepthGuard&) = delete;
    DepthGuard& operator=(const DepthGuard&) = delete;
    ~DepthGuard() { depth_ -= weight_; }

private:
    int& depth_;
    int weight_;
};

}  // namespace layc::frontend
