#pragma once

#include <vector>

#include "ir/builder.hpp"

namespace layc::passes {

/// An i64 for each lane: `base + stride * lane + sum(vector * factor)`.
struct LaneSum {
    struct Term {
        /// Value::None stands for the lane numbers, whose factor is then not constant.
        ir::Value vector;
        ir::Value factor;
    };

    ir::Value base = ir::Value::None;
    std::int64_t stride = 0;
    std::vector<Term> terms;
};

/// Where in its memory the lanes of one logical access are: in bits for a bit field, and otherwise in bytes.
class Addressing {
public:
    Addressing(ir::Builder& builder, const ir::Op& access, int lanes);

    /// Whether the lanes are evenly spaced: always, never, or where the returned scalar is true.
    ir::Value is_evenly_spaced();
    /// If they are, the offset of lane 0 and the distance from one lane to the next.
    ir::Value first();
    std::int64_t stride() const;
    /// If they are not, but lie side by side in whole blocks that are shorter than the vector, the lanes of one block;
    /// otherwise 0. `first` holds for these too.
    int run_length() const;
    std::int64_t block_size() const { return block_size_; }
    /// Of evenly spaced bit fields.
    ir::Value starts_on_byte();
    /// Whether even lanes that are masked off lie in the array's memory.
    ir::Value has_memory_for_all_lanes();

    /// For any access, the offsets of `count` lanes from `first_lane` on, as a scalar and a vector to add to it.
    std::pair<ir::Value, ir::Value> scattered(int first_lane, int count);

private:
    LaneSum sum_of(ir::Value index);
    LaneSum scaled(LaneSum sum, ir::Value factor);
    LaneSum added(LaneSum sum, const LaneSum& other);
    ir::Value vector_part(const LaneSum& sum, int first_lane, int count);
    /// Of a position, scalar or vector, in its group.
    ir::Value offset_of(ir::Value position);

    ir::Builder& builder_;
    int lanes_;
    ir::StorageId storage_;
    std::int64_t block_length_ = 1;
    std::int64_t block_size_ = 0;
    std::int64_t lane_stride_ = 0;
    std::int64_t leaf_offset_ = 0;
    /// In elements.
    LaneSum position_;
    /// What inner indices add, and with blocks of one element the position too.
    LaneSum offset_;
};

}  // namespace layc::passes
