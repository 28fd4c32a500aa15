#include "passes/profile/defer_copies.hpp"

#include <map>
#include <ranges>

#include "analysis/effects.hpp"

namespace layc::passes {
namespace {

using namespace ir;

struct Destination {
    /// The first operation of the load's region that uses the value, itself or inside.
    Builder::Position first_user;
    /// The side of that branch which holds all the uses, if one does.
    Region* side = nullptr;
};

std::map<Value, Destination> find_destinations(Region& region, const std::set<Value>& copied) {
    std::map<Value, Destination> destinations;
    for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
        const auto note_uses = [&](const Op& user, Region* side) {
            for (const Value operand : user.operands) {
                if (!copied.contains(operand)) continue;
                Destination& known = destinations.try_emplace(operand, Destination{op, side}).first->second;
                if (known.side != side) known.side = nullptr;
            }
        };
        note_uses(*op, nullptr);
        const bool runs_once_at_most = op->code == Opcode::If || op->code == Opcode::Scope;
        for (Region& inner : op->regions)
            walk(inner, [&](const Op& user) { note_uses(user, runs_once_at_most ? &inner : nullptr); });
    }
    return destinations;
}

void defer_in(Region& region, const std::set<Value>& copied, std::vector<Move>& moves) {
    std::vector<Builder::Position> loads;
    for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
        if (op->code == Opcode::Load && copied.contains(op->result())) loads.push_back(op);
    }
    if (!loads.empty()) {
        const analysis::Effects effects = analysis::effects_of(region);
        const std::map<Value, Destination> destinations = find_destinations(region, copied);
        for (const Builder::Position load : loads) {
            const auto found = destinations.find(load->result());
            if (found == destinations.end() || effects.changes({load->storage, load->leaf})) continue;
            const auto& [first_user, side] = found->second;
            Region& target = side != nullptr ? *side : region;
            moves.push_back({load, &region, std::next(load), &target});
            target.ops.splice(side != nullptr ? side->ops.begin() : first_user, region.ops, load);
        }
    }
    for (Op& op : region.ops) {
        for (Region& inner : op.regions) defer_in(inner, copied, moves);
    }
}

}  // namespace

std::set<Value> find_copied_leaves(const Function& function) {
    std::map<std::pair<Location, StorageId>, std::multimap<int, Value>> by_place;
    walk(function.body, [&](const Op& op) {
        if (op.code == Opcode::Load) by_place[{op.location, op.storage}].emplace(op.leaf, op.result());
    });
    std::set<Value> copied;
    for (const auto& [place, by_leaf] : by_place) {
        if (by_leaf.begin()->first == by_leaf.rbegin()->first) continue;
        for (const auto& [leaf, value] : by_leaf) copied.insert(value);
    }
    return copied;
}

std::vector<Move> defer_copies(Function& function, const std::set<Value>& copied) {
    std::vector<Move> moves;
    defer_in(function.body, copied, moves);
    return moves;
}

void undo_moves(const std::vector<Move>& moves) {
    for (const Move& move : std::views::reverse(moves)) move.from->ops.splice(move.next, move.to->ops, move.op);
}

}  // namespace layc::passes
