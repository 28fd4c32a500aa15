#include "passes/vectorize/lane_warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/lane_shapes.hpp"
#include "analysis/multiples.hpp"
#include "ir/positions.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// What becomes of the access and why, or nothing if one load or store serves all lanes.
std::string scattering_of(const Module& module, const Function& function, const Op& loop,
                          const analysis::LaneShapes& shapes, const Op& access) {
    const ArrayType& type = module.array_types[function.storage(access.storage).array_type];
    const Order& order = type.layout.order();
    const Values indices = indices_slowest_first(module, function, access);
    const auto moving = std::ranges::find_if(indices, [&](Value index) { return !shapes.of(index).is_uniform(); });
    if (moving == indices.end() || function.defined_by(indices[0], Opcode::Append) != nullptr) return {};
    const std::string by_lane = access.code == Opcode::Load ? "a gather" : "a scatter";
    if (std::ranges::any_of(indices, [&](Value index) { return shapes.of(index).is_varying; }))
        return by_lane + ": the index does not step evenly with the loop";
    if (access.shared) return by_lane + ": other threads may be writing bits of the same word";

    const Placement& placement = type.layout.placements[access.leaf];
    const Group& group = type.layout.groups[placement.group];
    const auto axis = moving - indices.begin();
    const std::int64_t stride = std::abs(shapes.of(*moving).stride);
    if (axis < type.rank && !order.fastest_axis(type.rank))
        return fmt::format("{}: `{}` keeps no line of elements together", by_lane, to_string(order));
    if (axis < type.rank - 1 || !shapes.are_uniform({moving + 1, indices.end()})) {
        return by_lane + ": the loop moves along an index that is not the " +
               (order.axes.empty() ? "last" : fmt::format("fastest in `{}`", to_string(order)));
    }
    const auto starts_on = [&](std::int64_t multiple) {
        return *moving == loop.body().arguments[0] && analysis::is_multiple_of(function, loop.operands[0], multiple);
    };
    const std::int64_t lanes = std::min<std::int64_t>(loop.lanes, placement.bits > 32 ? 4 : 8);
    if (axis < type.rank && !order.is_strided() && (order.tile.back() % lanes != 0 || !starts_on(lanes))) {
        const std::int64_t row = tile_row_length(type, access.leaf);
        return row > 1 && stride == 1 && placement.bits >= 32 && starts_on(row)
                   ? "a strided access: the rows of tiles are shorter than a vector"
                   : by_lane + ": its vectors may straddle the rows of tiles";
    }
    if (stride != 1) return fmt::format("a strided access: the index steps by {}", stride);
    if (axis >= type.rank) {
        const bool is_together = group.planes == 1 && placement.inner_strides[axis - type.rank] == placement.bits;
        return is_together ? "" : by_lane + ": the layout keeps the slots of one element apart";
    }
    if (placement.is_bit_field && placement.bits > 32)
        return by_lane + ": bit fields of over 32 bits are unpacked singly";
    if (group.block_length == 1) {
        if (group.block_bits == placement.bits) return {};
        return fmt::format("a strided access: the layout puts elements {:.12g} bytes apart, where `soa` would not",
                           static_cast<double>(group.block_bits) / byte_bits);
    }
    if (placement.lane_stride != placement.bits)
        return "a strided access: the layout keeps the slots of each element together";
    const bool is_in_step = type.rank == 1 && group.block_length % lanes == 0 && starts_on(lanes);
    return is_in_step ? "" : by_lane + ": its vectors may straddle the blocks of the `aosoa`";
}

}  // namespace

void warn_of_gathers(Module& module, const Function& function, const Op& loop) {
    const analysis::LaneShapes shapes(function, loop);
    std::map<std::pair<Location, std::string>, std::vector<std::string>> places;
    std::set<const Op*> rare;
    walk_inside(loop, [&](const Op& op) {
        if (op.cold && !op.regions.empty()) walk(op.regions[0], [&](const Op& inner) { rare.insert(&inner); });
    });
    walk_inside(loop, [&](const Op& op) {
        if (!is_access(op.code) || rare.contains(&op) || !function.storage(op.storage).is_array()) return;
        const Storage& array = function.storage(op.storage);
        const std::string text = scattering_of(module, function, loop, shapes, op);
        if (text.empty()) return;
        std::vector<std::string>& names = places[{op.location, text}];
        const std::string name = module.place_name(array, op.leaf);
        if (std::ranges::count(names, name) == 0) names.push_back(name);
    });
    for (const auto& [key, names] : places) {
        const std::string others = names.size() > 1 ? fmt::format(" (and {} more)", names.size() - 1) : "";
        module.remarks.push_back(
            {function.name, key.first, fmt::format("warning: `{}`{} needs {}", names[0], others, key.second)});
    }
}

}  // namespace layc::passes
