#include "passes/cleanup/structure_exits.hpp"

#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// Each exit nests what follows one deeper, so a long run of them stays as it is.
constexpr int max_added_depth = 24;

bool leaves(const Region& region, Label label) {
    bool found = false;
    walk(region, [&](const Op& op) { found |= op.code == Opcode::Leave && op.label == label; });
    return found;
}

/// Whether the region can reach its Yield.
bool falls_through(const Region& region) {
    if (region.ops.back().code != Opcode::Yield) return false;
    if (region.ops.size() == 1) return true;
    const Op& last = *std::prev(region.ops.end(), 2);
    return last.code != Opcode::If || falls_through(last.regions[0]) || falls_through(last.regions[1]);
}

class Structurer {
public:
    Structurer(Function& function, const Op& scope) : function_(function), scope_(scope) {}

    /// The region's Yield ends the scope.
    void structure(Region& region, int depth) {
        Op& end = region.ops.back();
        if (end.code == Opcode::Leave && end.label == scope_.label) {
            end.code = Opcode::Yield;
            end.label = Label::None;
        }
        if (depth > max_added_depth) return;
        for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
            if (op->code != Opcode::If) continue;
            const bool is_last = &*std::next(op) == &end;
            if (!is_last && falls_through(op->regions[0]) && falls_through(op->regions[1])) continue;
            if (!leaves(op->regions[0], scope_.label) && !leaves(op->regions[1], scope_.label)) continue;
            absorb_rest(region, op);
            for (Region& side : op->regions) structure(side, depth + 1);
            return;
        }
    }

private:
    /// Moves what follows the branch into the sides that reach it; if both do, that is only the terminator.
    void absorb_rest(Region& region, std::list<Op>::iterator branch) {
        std::list<Op> rest;
        rest.splice(rest.end(), region.ops, std::next(branch), region.ops.end());
        for (Region& side : branch->regions) {
            if (side.ops.back().code != Opcode::Yield) continue;
            if (!falls_through(side)) {
                end_with_zeros(side);
                continue;
            }
            Region tail;
            if (rest.size() == 1) {
                tail.ops = rest;
            } else {
                tail.ops.splice(tail.ops.end(), rest);
            }
            ValueMap results;
            for (std::size_t index = 0; index < branch->results.size(); ++index) {
                results[branch->results[index]] = side.ops.back().operands[index];
            }
            walk(tail, [&](Op& op) {
                for (Value& operand : op.operands) {
                    if (const auto found = results.find(operand); found != results.end()) operand = found->second;
                }
            });
            side.ops.pop_back();
            side.ops.splice(side.ops.end(), tail.ops);
        }
        branch->results.clear();
        for (const Value result : scope_.results)
            branch->results.push_back(function_.new_value(function_.type(result)));
        function_.define(*branch);
        region.ops.push_back({.code = Opcode::Yield, .operands = branch->results, .location = branch->location});
    }

    /// The Yield is never reached, but must have the scope's types.
    void end_with_zeros(Region& side) {
        Op& yield = side.ops.back();
        yield.operands.clear();
        for (const Value result : scope_.results) {
            yield.operands.push_back(function_.new_value(function_.type(result)));
            function_.define(*function_.body.ops.insert(
                function_.body.ops.begin(), {.code = Opcode::Constant, .results = {yield.operands.back()}}));
        }
    }

    Function& function_;
    const Op& scope_;
};

}  // namespace

std::vector<bool> structure_exits(Function& function) {
    std::vector<bool> is_left(function.label_count);
    walk(function.body, [&](Op& op) {
        if (op.code == Opcode::Scope) Structurer(function, op).structure(op.body(), 0);
        if (op.code == Opcode::Leave) is_left[index_of(op.label)] = true;
    });
    return is_left;
}

}  // namespace layc::passes
