#include "frontend/emit/boundaries.hpp"

#include <algorithm>

#include "frontend/emit/equal_values.hpp"
#include "ir/array_operations.hpp"
#include "ir/borders.hpp"

namespace layc::frontend {

using namespace ir;

namespace {

bool may_leave(const Op& op) {
    bool found = op.code == Opcode::Leave;
    walk_inside(op, [&](const Op& inner) { found |= inner.code == Opcode::Leave; });
    return found;
}

bool is_write(const Op& op) { return op.code == Opcode::Store || op.code == Opcode::Update; }

/// A stepped loop computes its variable from an index without a name.
bool is_variable_of(const Function& function, const Op& loop, Value value) {
    while (const Op* conversion = function.defined_by(value, Opcode::Convert)) value = conversion->operands[0];
    const Value index = loop.body().arguments.front();
    if (value == index || !function.values[index_of(index)].name.empty()) return value == index;
    const Op* sum = function.defined_by(value, Opcode::Add);
    if (sum == nullptr) return false;
    const Op* product = function.defined_by(sum->operands[0], Opcode::Mul);
    return (product != nullptr ? product : sum)->operands[0] == index;
}

}  // namespace

Parts BoundaryReads::element(StorageId array, const std::vector<Boundary>& boundaries, const Values& indices,
                             const std::string& name) {
    const Values extents = extents_of(builder_, array);
    Values position;
    Value exists = Value::None;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        if (boundaries[axis] == Boundary::Zero) {
            position.push_back(builder_.convert(indices[axis], Scalar::I64));
            const Value inside = is_inside(builder_, position.back(), extents[axis]);
            exists = exists == Value::None ? inside : builder_.both(exists, inside);
            continue;
        }
        builder_.check(builder_.less(builder_.index(0), extents[axis]),
                       {"'" + name + "' is empty, so its boundary has no element to give"});
        position.push_back(moved_inside(boundaries[axis], indices[axis], extents[axis]));
        origins_[position.back()] = {indices[axis], name};
    }
    Parts parts = PartBuilder(builder_).element(array, position);
    for (Part& part : parts) {
        part.unchecked_indices.assign(indices.begin(), indices.begin() + std::ssize(extents));
        part.exists = exists;
    }
    return parts;
}

Value BoundaryReads::moved_inside(Boundary boundary, Value index, Value extent) {
    const Value wide = builder_.convert(index, Scalar::I64);
    if (builder_.type(index) != Scalar::U64)
        return (boundary == Boundary::Clamp ? clamped_index : periodic_index)(builder_, wide, extent);
    // A large u64 is negative as an i64.
    const Value outside =
        boundary == Boundary::Clamp
            ? builder_.sub(extent, builder_.index(1))
            : builder_.convert(builder_.apply(Opcode::Rem, {index, builder_.convert(extent, Scalar::U64)}),
                               Scalar::I64);
    return builder_.select(is_inside(builder_, wide, extent), wide, outside);
}

Value BoundaryReads::unmoved(Value index) const {
    return origins_.contains(index) ? builder_.function().definition(index)->operands[1] : index;
}

void BoundaryReads::keep_own_reads_inside(Op& loop) {
    if (origins_.empty() || !loop.parallel) return;
    follow_certain_writes(loop.body(), {});
    follow_loop_variable(loop);
}

void BoundaryReads::follow_certain_writes(Region& region, const Writes& writes) {
    const Function& function = builder_.function();
    Writes certain = writes;
    // Writes up to here are in `certain`: those that have been made, and those that nothing can skip.
    auto horizon = region.ops.begin();
    for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
        const bool is_exit = op == horizon && may_leave(*op);
        if (is_exit) ++horizon;
        for (; !is_exit && horizon != region.ops.end() && !may_leave(*horizon); ++horizon) {
            if (is_write(*horizon) && function.storage(horizon->storage).is_array()) certain.push_back(&*horizon);
        }
        for (Region& inner : op->regions) follow_certain_writes(inner, certain);
        for (std::size_t axis = 0; op->code == Opcode::Load && axis < op->operands.size(); ++axis) {
            if (!origins_.contains(op->operands[axis])) continue;
            const auto write = std::ranges::find_if(certain, [&](const Op* other) {
                return other->storage == op->storage && axis < other->indices().size() &&
                       are_certainly_equal(function, other->operands[axis], unmoved(op->operands[axis]));
            });
            if (write != certain.end()) check_instead(region, op, axis, (*write)->location, "");
        }
    }
}

void BoundaryReads::follow_loop_variable(Op& loop) {
    const Function& function = builder_.function();
    std::map<std::pair<StorageId, int>, std::vector<std::pair<Region*, Builder::Position>>> leaves;
    const std::function<void(Region&)> collect = [&](Region& region) {
        for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
            if (is_access(op->code)) leaves[{op->storage, op->leaf}].emplace_back(&region, op);
            std::ranges::for_each(op->regions, collect);
        }
    };
    collect(loop.body());
    for (const auto& entry : leaves) {
        const auto& accesses = entry.second;
        if (std::ranges::none_of(accesses, [](const auto& access) { return is_write(*access.second); })) continue;
        // One axis is enough to keep iterations apart, so take the one with the fewest reads to change.
        std::optional<std::pair<std::ptrdiff_t, std::size_t>> best;
        for (std::size_t axis = 0; axis < accesses.front().second->indices().size(); ++axis) {
            const auto is_own = [&](const auto& access) {
                return is_variable_of(function, loop, unmoved(access.second->operands[axis]));
            };
            const auto is_moved = [&](const auto& access) { return origins_.contains(access.second->operands[axis]); };
            const std::pair choice(std::ranges::count_if(accesses, is_moved), axis);
            if (std::ranges::all_of(accesses, is_own)) best = std::min(best.value_or(choice), choice);
        }
        for (const auto& [region, op] : accesses) {
            if (!best || !origins_.contains(op->operands[best->second])) continue;
            check_instead(*region, op, best->second, op->location,
                          "; across the boundary is an element that another iteration of the parallel loop owns");
        }
    }
}

void BoundaryReads::check_instead(Region& region, Builder::Position read, std::size_t axis, Location location,
                                  const std::string& reason) {
    Builder before(builder_.module(), builder_.function(), region, read);
    before.location = location;
    const Origin& origin = origins_.at(read->operands[axis]);
    const Value extent = before.extent(read->storage, static_cast<int>(axis));
    read->operands[axis] = checked_index(before, origin.index, extent, origin.name);
    std::prev(read)->text.back() += reason;
}

}  // namespace layc::frontend
