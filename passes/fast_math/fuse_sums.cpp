#include "passes/fast_math/fuse_sums.hpp"

#include <ranges>
#include <unordered_set>

#include "passes/fast_math/loop_levels.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// A term that joins a chain at its start waits for every link.
constexpr std::size_t max_links = 4;

class Fuser {
public:
    Fuser(const Module& module, Function& function)
        : module_(module), function_(function), uses_(count_uses(function)), levels_(loop_levels(function)) {}

    void fuse(Region& region) {
        std::unordered_set<Value> fusable;
        for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
            for (Region& inner : op->regions) fuse(inner);
            if (!op->fast || !is_arithmetic(op->code)) continue;
            if (op->code == Opcode::Add || op->code == Opcode::Sub) {
                Builder builder(module_, function_, region, op);
                builder.location = op->location;
                builder.fast = true;
                fuse_sum(builder, *op, fusable);
            }
            if (uses_[index_of(op->result())] == 1) fusable.insert(op->result());
        }
    }

private:
    /// The Fmas that lead from the value to a Mul, and that Mul, if only this sum needs them; otherwise nothing.
    std::vector<const Op*> chain_of(Value value, const Op& sum, const std::unordered_set<Value>& fusable) const {
        std::vector<const Op*> links;
        while (links.size() < max_links && fusable.contains(value) &&
               levels_[index_of(value)] == levels_[index_of(sum.result())]) {
            links.push_back(function_.definition(value));
            if (links.back()->code == Opcode::Mul) return links;
            if (links.back()->code != Opcode::Fma) break;
            value = links.back()->operands[2];
        }
        return {};
    }

    bool is_carried(Value value) const {
        const Op* owner = function_.definition(value);
        return owner != nullptr && (owner->code == Opcode::For || owner->code == Opcode::Loop);
    }

    void fuse_sum(Builder& builder, Op& sum, const std::unordered_set<Value>& fusable) {
        for (const int side : {1, 0}) {
            const std::vector<const Op*> links = chain_of(sum.operands[side], sum, fusable);
            Value total = sum.operands[1 - side];
            // A running total takes one step an iteration: more would be slower, and round it more often.
            if (links.empty() || (links.size() > 1 && is_carried(total))) continue;
            const auto signed_value = [&](Value value, int of_side) {
                return sum.code == Opcode::Sub && of_side == 1 ? builder.apply(Opcode::Neg, {value}) : value;
            };
            total = signed_value(total, 1 - side);
            for (const Op* link : std::views::reverse(links)) {
                Values operands{link->operands[0], signed_value(link->operands[1], side), total};
                if (link == links.front()) {
                    sum.operands = std::move(operands);
                } else {
                    total = builder.apply(Opcode::Fma, std::move(operands));
                }
            }
            sum.code = Opcode::Fma;
            return;
        }
    }

    const Module& module_;
    Function& function_;
    std::vector<int> uses_;
    std::vector<int> levels_;
};

}  // namespace

void fuse_sums(const Module& module, Function& function) { Fuser(module, function).fuse(function.body); }

}  // namespace layc::passes
