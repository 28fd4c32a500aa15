// The runtime's lay::Array, as numbers. A test holds them against the runtime's headers.
#pragma once

#include <cstdint>

namespace layc::passes::descriptor {

inline constexpr std::int64_t extents_offset = 0;
inline constexpr std::int64_t capacity_offset = 32;
inline constexpr std::int64_t blocks_offset = 40;
/// The side of cubes follows the strides.
inline constexpr std::int64_t strides_offset = 56;
inline constexpr std::int64_t size = 104;
inline constexpr std::int64_t max_workers = 256;

/// Workers change their spare descriptors as they push, so only every second is used: no two then share a cache line.
inline constexpr std::int64_t spare_spacing = 2;

}  // namespace layc::passes::descriptor
