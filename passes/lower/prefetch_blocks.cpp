#include "passes/lower/prefetch_blocks.hpp"

#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

#include "analysis/linear_address.hpp"
#include "passes/lower/memory_builder.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// With fewer lines in an iteration, the processor's own window of loads puts them in order.
constexpr std::int64_t min_block_lines = 12;
/// In bytes that are read. A page, so that the walk of the page table is early too.
constexpr std::int64_t block_lookahead = 4096;
constexpr double max_block_advance = 1 << 20;

/// How much each value of a loop's body grows from one iteration to the next, or nothing if that varies.
class Advances {
public:
    Advances(const Function& function, const Op& loop) : function_(function) {
        for (const Value argument : loop.body().arguments) inside_[argument] = std::nullopt;
        inside_[loop.body().arguments[0]] = 1;
        for (const Op& op : loop.body().ops) {
            for (const Value result : op.results) inside_[result] = computed(op);
        }
    }

    std::optional<double> of(Value value) const {
        const auto found = inside_.find(value);
        return found == inside_.end() ? std::optional(0.0) : found->second;
    }

private:
    std::optional<double> computed(const Op& op) const {
        if (op.operands.empty()) return std::nullopt;
        const std::optional<double> first = of(op.operands.front());
        const std::optional<double> last = of(op.operands.back());
        if (!first || !last) return std::nullopt;
        if (op.code == Opcode::Bitcast) return first;
        if (op.code == Opcode::Add || op.code == Opcode::Offset) return *first + *last;
        const std::optional<Bits> constant = function_.constant(op.operands.back());
        if (!constant) return std::nullopt;
        if (op.code == Opcode::Mul) return *first * static_cast<double>(static_cast<std::int64_t>(*constant));
        if (op.code == Opcode::Shl) return std::ldexp(*first, static_cast<int>(*constant % 64));
        if (op.code == Opcode::Shr) return std::ldexp(*first, -static_cast<int>(*constant % 64));
        return std::nullopt;
    }

    const Function& function_;
    std::unordered_map<Value, std::optional<double>> inside_;
};

/// What one iteration reads of one run of memory.
struct BlockReads {
    Builder::Position first;
    /// The constant parts of the first read's address, and of the lines.
    std::int64_t origin = 0;
    std::set<std::int64_t> lines;
};

void prefetch_blocks_of(const Module& module, Function& function, Op& loop, std::int64_t line) {
    std::map<std::pair<Value, std::map<Value, std::int64_t>>, BlockReads> blocks;
    for (auto op = loop.body().ops.begin(); op != loop.body().ops.end(); ++op) {
        if (op->code == Opcode::Prefetch) return;
        if (op->code != Opcode::Read || op->masked || !function.type(op->result()).is_vector()) continue;
        const analysis::LinearAddress address = analysis::linear_address(function, op->operands[0]);
        if (function.defined_by(address.root, Opcode::Stack) != nullptr) continue;
        BlockReads& block =
            blocks.try_emplace({address.root, address.terms}, BlockReads{op, address.constant, {}}).first->second;
        block.lines.insert(address.constant & -line);
    }
    std::erase_if(blocks, [](const auto& block) { return std::ssize(block.second.lines) < min_block_lines; });
    if (blocks.empty()) return;

    const Advances advances(function, loop);
    for (const auto& [run, block] : blocks) {
        const Value pointer = block.first->operands[0];
        const std::int64_t bytes = std::ssize(block.lines) * line;
        const double advance = advances.of(pointer).value_or(0);
        // A window that slides finds most of its lines in the cache.
        if (2 * advance < static_cast<double>(bytes) || advance > max_block_advance) continue;
        const std::int64_t rounds = (block_lookahead + bytes - 1) / bytes;
        const std::int64_t ahead = static_cast<std::int64_t>(advance) * rounds - block.origin;
        Builder builder(module, function, loop.body(), block.first);
        builder.location = block.first->location;
        for (const std::int64_t offset : block.lines)
            builder.insert({.code = Opcode::Prefetch, .operands = {offset_by(builder, pointer, ahead + offset)}});
    }
}

}  // namespace

void prefetch_blocks(const Module& module, Function& function, const Machine& machine) {
    walk(function.body, [&](Op& op) {
        if (op.code == Opcode::For && !op.cold) prefetch_blocks_of(module, function, op, machine.cache_line);
    });
}

}  // namespace layc::passes
