#include "analysis/index_motion.hpp"

#include <algorithm>
#include <cmath>

namespace layc::analysis {
namespace {

using namespace ir;
using Kind = Motion::Kind;

Motion irregular(int depth) { return {depth, depth == 0 ? Kind::Linear : Kind::Irregular, 0}; }

Motion scaled(Motion motion, double factor) { return {motion.depth, motion.kind, motion.stride * factor}; }

Motion nearby(Motion motion) { return {motion.depth, std::max(motion.kind, Kind::Nearby), motion.stride}; }

Motion sum(Motion a, Motion b) {
    if (a.depth != b.depth) return a.depth > b.depth ? a : b;
    return {a.depth, std::max(a.kind, b.kind), a.stride + b.stride};
}

Motion either(Motion a, Motion b) { return nearby(a.depth == b.depth ? scaled(sum(a, b), 0.5) : sum(a, b)); }

class MotionFinder {
public:
    MotionFinder(const Function& function, int max_depth)
        : function_(function), max_depth_(max_depth), motions_(function.values.size()) {}

    std::vector<Motion> run() {
        visit(function_.body, 0);
        return std::move(motions_);
    }

private:
    void visit(const Region& region, int depth) {
        for (const Op& op : region.ops) {
            const bool is_loop = op.code == Opcode::For || op.code == Opcode::Loop;
            const bool goes_round = is_loop && depth < max_depth_;
            if (is_loop) goes_round ? enter(op, depth + 1) : start(op);
            for (const Region& inner : op.regions) visit(inner, depth + (goes_round ? 1 : 0));
            for (std::size_t index = 0; index < op.results.size(); ++index) {
                motions_[index_of(op.results[index])] =
                    op.code == Opcode::If ? joined(op, index, depth) : computed(op, depth);
            }
        }
    }

    void start(const Op& loop) {
        const Values& arguments = loop.body().arguments;
        const std::span<const Value> initial = std::span(loop.operands).last(arguments.size());
        for (std::size_t index = 0; index < arguments.size(); ++index)
            motions_[index_of(arguments[index])] = of(initial[index]);
        if (loop.code == Opcode::For) motions_[index_of(arguments[0])] = of(loop.operands[0]);
    }

    void enter(const Op& loop, int depth) {
        const Values& arguments = loop.body().arguments;
        for (const Value argument : arguments) motions_[index_of(argument)] = irregular(depth);
        if (loop.code == Opcode::For) motions_[index_of(arguments[0])] = {depth, Kind::Linear, 1};
        const Op& last = loop.body().ops.back();
        if (last.code != Opcode::Yield) return;
        // Counters that the program steps by hand.
        const std::span<const Value> carried = std::span(arguments).last(last.operands.size());
        for (std::size_t index = 0; index < carried.size(); ++index) {
            const Op* next = function_.definition(last.operands[index]);
            if (next == nullptr || (next->code != Opcode::Add && next->code != Opcode::Sub)) continue;
            const auto step = number(next->operands[1]);
            if (next->operands[0] != carried[index] || !step) continue;
            motions_[index_of(carried[index])] = {depth, Kind::Nearby, next->code == Opcode::Add ? *step : -*step};
        }
    }

    Motion joined(const Op& branch, std::size_t index, int depth) const {
        const Op& first = branch.regions[0].ops.back();
        const Op& second = branch.regions[1].ops.back();
        if (first.code != Opcode::Yield || second.code != Opcode::Yield) return irregular(depth);
        return either(of(first.operands[index]), of(second.operands[index]));
    }

    Motion computed(const Op& op, int depth) const {
        if (op.code == Opcode::Append) return {depth, Kind::Nearby, 1};
        const bool reads_variable =
            op.code == Opcode::Load && function_.storage(op.storage).kind == Storage::Kind::Local;
        if (!op.regions.empty() || reads_variable) return irregular(depth);
        int deepest = 0;
        for (const Value operand : op.operands) deepest = std::max(deepest, of(operand).depth);
        if (deepest == 0 || !is_integer(function_.type(op.result()).scalar)) return irregular(deepest);

        const Motion first = of(op.operands.front());
        const Motion last = of(op.operands.back());
        const auto left = number(op.operands.front());
        const auto right = number(op.operands.back());
        switch (op.code) {
            case Opcode::Identity:
            case Opcode::Convert: return first;
            case Opcode::Add: return sum(first, last);
            case Opcode::Sub: return sum(first, scaled(last, -1));
            case Opcode::Neg: return scaled(first, -1);
            case Opcode::Mul: return right ? scaled(first, *right) : left ? scaled(last, *left) : irregular(deepest);
            case Opcode::Shl: return right ? scaled(first, std::exp2(*right)) : irregular(deepest);
            case Opcode::Shr: return right ? nearby(scaled(first, std::exp2(-*right))) : irregular(deepest);
            case Opcode::Div: return right && *right != 0 ? nearby(scaled(first, 1 / *right)) : irregular(deepest);
            case Opcode::Rem:
            case Opcode::And: return last.depth < deepest ? nearby(first) : irregular(deepest);
            case Opcode::Min:
            case Opcode::Max: return either(first, last);
            case Opcode::Select: return either(of(op.operands[1]), last);
            default: return irregular(deepest);
        }
    }

    Motion of(Value value) const { return motions_[index_of(value)]; }

    std::optional<double> number(Value value) const {
        const auto bits = function_.constant(value);
        if (!bits || !is_integer(function_.type(value).scalar)) return std::nullopt;
        return static_cast<double>(static_cast<std::int64_t>(*bits));
    }

    const Function& function_;
    int max_depth_;
    std::vector<Motion> motions_;
};

}  // namespace

std::vector<Motion> find_motions(const Function& function, int max_depth) {
    return MotionFinder(function, max_depth).run();
}

}  // namespace layc::analysis
