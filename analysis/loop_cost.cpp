#include "analysis/loop_cost.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "analysis/multiples.hpp"
#include "ir/positions.hpp"

namespace layc::analysis {
namespace {

using namespace ir;

constexpr double unknown_trips = 100;
constexpr double while_trips = 10;
/// A branch on data is mispredicted now and then.
constexpr double branch_cost = 3;
constexpr double misprediction_cost = 20;
/// Without lines, most of an access is the arithmetic of its position. Scalar costs leave that out, and lanes share it.
constexpr double share_without_lines = 0.4;

double repeats(const Function& function, const Op& op, const Region& region) {
    if (op.code == Opcode::For) return expected_trips(function, op);
    if (op.code == Opcode::Loop) return op.trips.value_or(while_trips);
    if (op.code != Opcode::If) return 1;
    const double rate = op.pass_rate.value_or(0.5);
    return &region == &op.regions[0] ? rate : 1 - rate;
}

bool is_cold_side(const Op& op, const Region& region) { return op.cold && &region == &op.regions[0]; }

class VectorCoster {
public:
    VectorCoster(const Module& module, const Function& function, const Op& loop, const LaneShapes& shapes,
                 const Machine& machine)
        : module_(module),
          function_(function),
          loop_(loop),
          shapes_(shapes),
          machine_(machine),
          lanes_(machine.lanes()) {}

    VectorCost run() {
        const double cost = of(loop_.body(), false);
        return {cost / lanes_, scattered_accesses_, mispredictions(loop_.body()) * misprediction_cost};
    }

private:
    /// Of the ends of inner loops whose lengths differ from one iteration to the next.
    double mispredictions(const Region& region) const {
        double count = 0;
        for (const Op& op : region.ops) {
            if (runs_by_lane(op)) continue;
            if (op.code == Opcode::For && !op.cold && shapes_.diverges(op)) count += 1;
            for (const Region& inner : op.regions) count += expected_runs(function_, op, inner) * mispredictions(inner);
        }
        return count;
    }

    double of(const Region& region, bool is_masked) {
        double cost = 0;
        for (const Op& op : region.ops) {
            cost += of(op, is_masked);
            const bool diverges = shapes_.diverges(op);
            for (const Region& inner : op.regions) {
                if (is_cold_side(op, inner)) continue;
                if (&inner == &op.regions[0] && runs_by_lane(op)) {
                    cost += 3 + lanes_ * repeats(function_, op, inner) *
                                    (misprediction_cost + scalar_cost(function_, inner));
                    continue;
                }
                // Some lane takes each side of a branch, and the slowest lane decides how long a loop runs.
                const double share = !diverges               ? repeats(function_, op, inner)
                                     : op.code == Opcode::If ? 1
                                                             : 1.5 * repeats(function_, op, inner);
                cost += (op.cold ? 1 : share) * (of(inner, is_masked || diverges) + (diverges ? 3 : 0));
            }
        }
        return cost;
    }

    double registers(Value value) const { return byte_size(function_.type(value).scalar) == 8 ? 2 : 1; }

    double of(const Op& op, bool is_masked) {
        if (is_access(op.code)) return of_access(op, is_masked && op.padded_slots == 0);
        if (op.code == Opcode::Append) return 16;
        if (op.code == Opcode::Check) return shapes_.are_uniform(op.operands) ? 1 : 3;
        if (!op.regions.empty()) return shapes_.diverges(op) ? static_cast<double>(op.results.size()) : 1;
        if (op.results.empty() || !shapes_.of(op.result()).is_varying) return scalar_cost(function_, op);

        const Scalar operand = function_.type(op.operands.back()).scalar;
        const double count = std::max(registers(op.result()), registers(op.operands.back()));
        const bool is_long = is_integer(operand) && byte_size(operand) == 8;
        if (is_integer(operand) && (op.code == Opcode::Div || op.code == Opcode::Rem)) {
            const auto divisor = function_.constant(op.operands[1]);
            if (divisor && std::has_single_bit(*divisor)) return count * 4;
            if (divisor && !is_long) return 8;
            return is_long ? lanes_ * (scalar_cost(function_, op) + 2) : 30;
        }
        const bool is_emulated = op.code == Opcode::Mul || op.code == Opcode::Min || op.code == Opcode::Max ||
                                 (op.code == Opcode::Convert && is_float(function_.type(op.result()).scalar) &&
                                  !machine_.set().converts_long_integers);
        return count * (is_long && is_emulated && !machine_.has_mask_registers() ? 6 : scalar_cost(function_, op));
    }

    double of_access(const Op& op, bool is_masked) {
        const bool reads = op.code == Opcode::Load;
        const Value value = reads ? op.result() : op.stored();
        if (shapes_.are_uniform(op.indices()) && !shapes_.is_private(op.storage)) {
            if (op.code == Opcode::Accumulate) return function_.storage(op.storage).is_array() ? 4 * lanes_ : 1;
            return shapes_.of(value).is_uniform() ? 1 : 2 * lanes_;
        }
        const double updates = op.code == Opcode::Accumulate ? 2 : 1;
        if (is_contiguous(op)) {
            const bool is_slow = is_masked && !machine_.has_mask_registers();
            const bool goes_by_lane =
                byte_size(function_.type(value).scalar) < 4 || !machine_.set().has_masked_accesses;
            if (is_slow && goes_by_lane) return updates * 2 * lanes_;
            return updates * registers(value) * (is_slow && !reads ? 6 : 1);
        }
        // Unless lanes are a constant apart, each one's address has to be taken from a register.
        const Values sorted = indices_slowest_first(module_, function_, op);
        const std::span<const Value> indices = sorted;
        const bool has_stride = !indices.empty() && order_of(module_, function_.storage(op.storage)).is_strided() &&
                                shapes_.are_uniform(indices.first(indices.size() - 1)) &&
                                !shapes_.of(indices.back()).is_varying;
        const double by_lane = lanes_ * (!reads ? 2.25 : has_stride ? 1.75 : 3) * (is_masked ? 1.25 : 1);
        const double cost = is_masked ? by_lane : std::min(by_lane, shuffled_cost(op, value));
        scattered_accesses_ += cost == by_lane ? 1 : 0;
        const Storage& storage = function_.storage(op.storage);
        const bool has_lines = order_of(module_, storage).fastest_axis(module_.rank(storage)).has_value();
        return updates * cost * (has_lines ? 1 : share_without_lines);
    }

    /// Its share of moving whole registers for all the accesses to its group, and of the shuffles that sort them.
    double shuffled_cost(const Op& op, Value value) const {
        constexpr double never = 1e9;
        const Storage& storage = function_.storage(op.storage);
        if (!storage.is_array()) return never;
        const ArrayType& type = module_.array_types[storage.array_type];
        const Placement& placement = type.layout.placements[op.leaf];
        const Group& group = type.layout.groups[placement.group];
        const Values sorted = indices_slowest_first(module_, function_, op);
        const std::span<const Value> indices = sorted;
        const Shape shape = shapes_.of(indices[type.rank - 1]);
        if (placement.is_bit_field || shape.is_varying || shape.stride < 1 ||
            !shapes_.are_uniform(indices.first(type.rank - 1)) || !shapes_.are_uniform(indices.subspan(type.rank)))
            return never;
        const bool reads = op.code == Opcode::Load;
        const Order& order = type.layout.order();
        if (group.block_length > 1 && placement.lane_stride != placement.bits) return never;
        if (group.block_length > 1 || !order.is_strided()) {
            const std::int64_t run = type.rank == 1 ? group.block_length : tile_row_length(type, op.leaf);
            const bool is_in_runs = run > 1 && shape.stride == 1 && placement.bits >= 32 && lanes_ % run == 0 &&
                                    is_multiple_of(function_, loop_.operands[0], run) &&
                                    (type.rank == 1 || indices[type.rank - 1] == loop_.body().arguments[0]);
            return is_in_runs ? registers(value) * (reads || machine_.has_mask_registers() ? 1.5 : 4) * lanes_ /
                                    static_cast<double>(run)
                              : never;
        }
        double bits = 0;
        walk_inside(loop_, [&](const Op& other) {
            if (other.code != op.code || other.storage != op.storage) return;
            const Placement& place = type.layout.placements[other.leaf];
            if (place.group == placement.group && !shapes_.are_uniform(other.indices())) bits += place.bits;
        });
        const auto stride = static_cast<double>(group.block_bits * shape.stride);
        const bool is_dense = stride - bits < 64;
        if (!reads && !is_dense && !machine_.has_mask_registers()) return never;
        const double fields = stride / std::min(placement.bits, 32);
        return registers(value) * (2 * std::max(1.0, stride / bits) + std::log2(fields));
    }

    bool is_contiguous(const Op& op) const {
        const Values indices = indices_slowest_first(module_, function_, op);
        if (shapes_.is_private(op.storage)) return shapes_.are_uniform(indices);
        const Storage& storage = function_.storage(op.storage);
        const auto moving =
            std::find_if(indices.begin(), indices.end(), [&](Value index) { return !shapes_.of(index).is_uniform(); });
        const Shape shape = shapes_.of(*moving);
        if (!shapes_.are_uniform({moving + 1, indices.end()}) || shape.is_varying || std::abs(shape.stride) != 1)
            return false;
        if (!storage.is_array()) return moving + 1 == indices.end();

        const ArrayType& type = module_.array_types[storage.array_type];
        const Placement& placement = type.layout.placements[op.leaf];
        const Group& group = type.layout.groups[placement.group];
        const std::int64_t size = placement.bits;
        if (placement.is_bit_field && (op.shared || !is_run_of_bits(placement.bits, lanes_))) return false;
        const auto axis = moving - indices.begin();
        if (axis >= type.rank) return group.planes == 1 && placement.inner_strides[axis - type.rank] == size;
        if (axis != type.rank - 1) return false;
        if (group.block_length == 1 && type.layout.order().is_strided()) return group.block_bits == size;
        if (group.block_length > 1 && placement.lane_stride != size) return false;
        const std::int64_t piece = size == 64 ? lanes_ / 2 : lanes_;
        const std::int64_t run = type.rank == 1 ? group.block_length : tile_row_length(type, op.leaf);
        return *moving == loop_.body().arguments[0] && run % piece == 0 &&
               is_multiple_of(function_, loop_.operands[0], piece);
    }

    const Module& module_;
    const Function& function_;
    const Op& loop_;
    const LaneShapes& shapes_;
    const Machine& machine_;
    int lanes_;
    int scattered_accesses_ = 0;
};

}  // namespace

bool is_run_of_bits(int bits, int lanes) { return bits * lanes <= 32 || (bits <= 32 && bits * lanes % byte_bits == 0); }

double expected_trips(const Function& function, const Op& loop) {
    const auto begin = function.constant(loop.operands[0]);
    const auto end = function.constant(loop.operands[1]);
    if (!begin || !end) return loop.trips.value_or(unknown_trips);
    return std::max(0.0, static_cast<double>(static_cast<std::int64_t>(*end)) -
                             static_cast<double>(static_cast<std::int64_t>(*begin)));
}

double expected_runs(const Function& function, const Op& op, const Region& region) {
    return is_cold_side(op, region) ? 0 : op.cold ? 1 : repeats(function, op, region);
}

double scalar_cost(const Function& function, const Op& op) {
    switch (op.code) {
        case Opcode::Constant:
        case Opcode::Identity:
        case Opcode::Declare:
        case Opcode::Scope:
        case Opcode::Yield: return 0;
        case Opcode::Div:
        case Opcode::Rem:
            return is_integer(function.type(op.result()).scalar) && function.constant(op.operands[1]) ? 4 : 10;
        case Opcode::Sqrt: return 12;
        case Opcode::If: return op.cold ? 1 : branch_cost;
        case Opcode::Accumulate:
        case Opcode::Append: return 3;
        default: return 1;
    }
}

double scalar_cost(const Function& function, const Region& region) {
    double cost = 0;
    for (const Op& op : region.ops) {
        cost += scalar_cost(function, op);
        for (const Region& inner : op.regions) {
            cost += expected_runs(function, op, inner) * scalar_cost(function, inner);
        }
    }
    return cost;
}

VectorCost vector_cost(const Module& module, const Function& function, const Op& loop, const LaneShapes& shapes,
                       const Machine& machine) {
    return VectorCoster(module, function, loop, shapes, machine).run();
}

}  // namespace layc::analysis
