#include "passes/lower/join_reads.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "analysis/linear_address.hpp"
#include "ir/builder.hpp"
#include "passes/lower/memory_builder.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// Unsigned scalar Reads, by how far each is shifted.
using WordPieces = std::map<Bits, const Op*>;

/// The unsigned integer that any number of conversions only extend with zeros.
Value before_widening(const Function& function, Value value) {
    while (const Op* conversion = function.defined_by(value, Opcode::Convert)) {
        const Scalar from = function.type(conversion->operands[0]).scalar;
        if (!is_integer(from) || is_signed(from) || bit_size(from) > bit_size(function.type(value).scalar)) break;
        value = conversion->operands[0];
    }
    return value;
}

/// Whether the u64 is only an Or of such pieces, each of them one of the recent Reads.
bool find_pieces(const Function& function, Value value, const std::set<const Op*>& recent, WordPieces& pieces,
                 int depth) {
    if (const Op* either = function.defined_by(value, Opcode::Or)) {
        return depth < byte_size(Scalar::U64) &&
               find_pieces(function, either->operands[0], recent, pieces, depth + 1) &&
               find_pieces(function, either->operands[1], recent, pieces, depth + 1);
    }
    std::optional<Bits> shift = 0;
    if (const Op* shifted = function.defined_by(value, Opcode::Shl)) {
        shift = function.constant(shifted->operands[1]);
        value = shifted->operands[0];
    }
    Bits kept = ~Bits{0};
    if (const Op* masked = function.defined_by(value, Opcode::And)) {
        kept = function.constant(masked->operands[1]).value_or(0);
        value = masked->operands[0];
    }
    const Op* read = function.definition(before_widening(function, value));
    return shift && recent.contains(read) && (low_bits(bit_size(read->memory)) & ~kept) == 0 &&
           pieces.emplace(*shift, read).second;
}

/// The bits that the pieces cover, if they lie in memory as they do in the word; otherwise 0.
Bits covered_bits(const Function& function, const WordPieces& pieces) {
    const analysis::LinearAddress start = analysis::linear_address(function, pieces.begin()->second->operands[0]);
    Bits bits = 0;
    for (const auto& [shift, read] : pieces) {
        const analysis::LinearAddress address = analysis::linear_address(function, read->operands[0]);
        if (shift != bits || !address.differs_by_constant(start) ||
            static_cast<Bits>(address.constant) - start.constant != bits / byte_bits)
            return 0;
        bits += bit_size(read->memory);
    }
    return bits;
}

bool join_in(const Module& module, Function& function, Region& region) {
    bool found = false;
    // Those since memory last may have changed.
    std::set<const Op*> recent;
    for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
        for (Region& inner : op->regions) found |= join_in(module, function, inner);
        if (info(op->code).effect > Effect::Reads) recent.clear();
        if (op->code == Opcode::Read && function.type(op->result()) == op->memory && is_integer(op->memory) &&
            !is_signed(op->memory))
            recent.insert(&*op);
        WordPieces pieces;
        if (op->code != Opcode::Or || function.type(op->result()) != Scalar::U64 ||
            !find_pieces(function, op->result(), recent, pieces, 0))
            continue;
        const Bits bits = covered_bits(function, pieces);
        if (!std::has_single_bit(bits) || bits > word_bits) continue;
        Builder builder(module, function, region, op);
        builder.location = op->location;
        const Value word =
            read_at(builder, pieces.begin()->second->operands[0], 0, integer_of(static_cast<int>(bits), false));
        recent.insert(function.definition(word));
        op->code = Opcode::Convert;
        op->operands = {word};
        if (bits == word_bits) replace_with(*op, word);
        found = true;
    }
    return found;
}

}  // namespace

bool join_reads(const Module& module, Function& function) { return join_in(module, function, function.body); }

}  // namespace layc::passes
