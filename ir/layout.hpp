#pragma once

#include <string>
#include <vector>

#include "ir/data.hpp"

namespace layc::ir {

/// How an element's leaves lie beside each other and beside those of its neighbours.
struct Arrangement {
    enum class Kind { Aos, AosPacked, AosSorted, Soa, Aosoa };

    Kind kind = Kind::Aos;
    /// The N of `aosoa(N)`.
    std::int64_t block_length = 1;

    bool operator==(const Arrangement&) const = default;
};

/// As layout text.
std::string to_string(const Arrangement& arrangement);

/// Leaves that share memory: `planes` runs, one after another, each of enough blocks for the array's capacity.
struct Group {
    std::int64_t block_length = 1;
    std::int64_t block_bytes = 0;
    /// More than one only for a fixed array under `soa`, where each slot is a plane.
    std::int64_t planes = 1;
};

/// Where a leaf is in its group. For the element at row-major position p, in bytes:
///
///     p / block_length * block_bytes + offset + p % block_length * lane_stride + sum(inner[k] * inner_strides[k])
///
/// In a group with planes, inner strides count planes of `capacity * block_bytes` bytes instead.
struct Placement {
    int group = 0;
    std::int64_t offset = 0;
    std::int64_t lane_stride = 0;
    std::vector<std::int64_t> inner_strides;
};

struct Layout {
    Arrangement arrangement;
    std::vector<Group> groups;
    /// One for each leaf.
    std::vector<Placement> placements;

    /// With padding.
    double bytes_per_element() const;
};

Layout lay_out(const std::vector<Record>& records, const Field& element, Arrangement arrangement);

/// The layout as the runtime's allocator wants it: the group count, then each group's three numbers.
std::vector<Bits> format_table(const Layout& layout);

}  // namespace layc::ir
