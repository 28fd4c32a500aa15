#pragma once

#include <vector>

#include "ir/positions.hpp"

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
    /// If they are not, but lie side by side in whole blocks or rows of tiles that are shorter than the vector, the
    /// lanes of one such run; otherwise 0. `first` holds for these too.
    int run_length() const;
    /// From one run to the next.
    std::int64_t run_stride() const;
    /// Failing that, if they lie side by side in a few runs at any distance, the lanes of one; otherwise 0.
    int piece_length() const;
    /// The offset of the first lane of such a run.
    ir::Value start_of_piece(int lane);
    /// Of evenly spaced bit fields.
    ir::Value starts_on_byte();
    /// Whether even lanes that are masked off lie in the array's memory.
    ir::Value has_memory_for_all_lanes();

    /// For any access, the offsets of `count` lanes from `first_lane` on, as a scalar and a vector to add to it.
    std::pair<ir::Value, ir::Value> scattered(int first_lane, int count);

private:
    void find_position(const ir::ArrayType& type, std::span<const ir::Value> indices);
    /// Whether the lanes fill several rows of tiles or bricks, in each of which their codes are side by side.
    bool is_in_whole_rows() const;
    /// Of scalar indices.
    ir::Value curved_position(ir::Values indices);
    ir::Value read_brick_table(ir::Value brick);
    /// Whether consecutive lanes from `start` on stay within one multiple of the length.
    ir::Value fits_in_run(ir::Value start, std::int64_t length);
    LaneSum sum_of(ir::Value index);
    LaneSum scaled(LaneSum sum, ir::Value factor);
    LaneSum added(LaneSum sum, const LaneSum& other);
    ir::Value vector_part(const LaneSum& sum, int first_lane, int count);
    /// Of a position, scalar or vector, in its group.
    ir::Value offset_of(ir::Value position);

    ir::Builder& builder_;
    int lanes_;
    ir::StorageId storage_;
    bool is_masked_;
    const ir::Order& order_;
    ir::Geometry geometry_;
    std::int64_t block_length_ = 1;
    std::int64_t block_size_ = 0;
    std::int64_t lane_stride_ = 0;
    std::int64_t leaf_offset_ = 0;
    /// The element's indices, if its position is no sum of them that holds for all lanes.
    std::vector<LaneSum> curved_;
    /// If those lanes go along the rows of tiles, the length of a row; otherwise 0. `position_` holds within the first.
    std::int64_t tile_row_ = 0;
    bool is_dense_in_blocks_ = false;
    bool is_dense_in_tiles_ = false;
    /// In elements.
    LaneSum position_;
    /// What inner indices add.
    LaneSum inner_;
    /// That, and with blocks of one element the position too.
    LaneSum offset_;
};

}  // namespace layc::passes
