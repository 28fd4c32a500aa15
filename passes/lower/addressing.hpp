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

/// Where the lanes of one logical access are.
class Addressing {
public:
    Addressing(ir::Builder& builder, const ir::Op& access, ir::Value memory, int lanes);

    /// Whether the lanes are evenly spaced: always, never, or where the returned scalar is true.
    ir::Value is_evenly_spaced();
    /// If they are, the address of lane 0 and the bytes from one lane to the next.
    ir::Value first_address();
    std::int64_t byte_stride() const;

    /// For any access, a pointer and the byte offsets from it of `count` lanes, from `first_lane` on.
    std::pair<ir::Value, ir::Value> scattered(int first_lane, int count, ir::Value lane_numbers);

private:
    LaneSum sum_of(ir::Value index);
    LaneSum scaled(LaneSum sum, ir::Value factor);
    LaneSum added(LaneSum sum, const LaneSum& other);
    ir::Value vector_part(const LaneSum& sum, int first_lane, int count, ir::Value lane_numbers);
    /// Of a position, scalar or vector, in its group.
    ir::Value bytes_to(ir::Value position);

    ir::Builder& builder_;
    int lanes_;
    ir::Value start_;
    ir::Group group_;
    std::int64_t lane_stride_ = 0;
    /// In elements; zero if blocks hold one element, since the position is then part of `bytes_`.
    LaneSum position_;
    LaneSum bytes_;
};

}  // namespace layc::passes
