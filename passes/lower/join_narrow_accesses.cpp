#include "passes/lower/join_narrow_accesses.hpp"

#include <map>

#include "passes/lower/memory_builder.hpp"
#include "passes/lower/strided_groups.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;

class NarrowJoiner {
public:
    NarrowJoiner(const Module& module, Function& function, Region& region, const StridedGroup& members)
        : reads_(members[0].op->code == Opcode::Read),
          anchor_(reads_ ? members.front() : members.back()),
          builder_(module, function, region, anchor_.op) {
        builder_.location = anchor_.op->location;
        for (const StridedAccess& member : members) by_offset_.emplace(member.address.constant, &member);
    }

    /// Gives the members that it replaced. The values of Reads go into the substitution.
    std::vector<Builder::Position> run(Substitution& substitution) {
        std::vector<Builder::Position> replaced;
        if (anchor_.size() >= word_bytes || anchor_.stride() % word_bytes != 0 || anchor_.op->lanes > 1)
            return replaced;
        for (auto next = by_offset_.begin(); next != by_offset_.end();) {
            const std::int64_t start = next->first;
            if (!fills_word(start)) {
                next = by_offset_.upper_bound(start);
                continue;
            }
            Parts parts;
            for (; next != by_offset_.end() && next->first < start + word_bytes; ++next) {
                parts.emplace_back((next->first - start) * byte_bits, &*next->second->op);
                replaced.push_back(next->second->op);
            }
            Op whole = *anchor_.op;
            whole.operands[0] = offset_by(builder_, whole.operands[0], start - anchor_.address.constant);
            whole.memory = anchor_.type.scalar;
            reads_ ? read(std::move(whole), parts, substitution) : write(std::move(whole), parts);
        }
        return replaced;
    }

private:
    /// Members, each with the bit of the word at which it starts.
    using Parts = std::vector<std::pair<std::int64_t, const Op*>>;

    bool fills_word(std::int64_t start) const {
        for (std::int64_t byte = 0; byte < word_bytes; byte += anchor_.size()) {
            if (!by_offset_.contains(start + byte)) return false;
        }
        return true;
    }

    Value with(Opcode code, Value value, std::int64_t number) {
        return builder_.apply(code, {value, builder_.integer(anchor_.type, number)});
    }

    /// The bits of a word above a part that starts at its bit 0.
    std::int64_t spare_bits() const { return (word_bytes - anchor_.size()) * byte_bits; }
    Value low_part(Value value) { return with(Opcode::And, value, (1 << bit_size(anchor_.op->memory)) - 1); }

    void read(Op whole, const Parts& parts, Substitution& substitution) {
        const Value word = builder_.insert(std::move(whole), anchor_.type);
        for (const auto& [shift, part] : parts) {
            const bool keeps_high_bits = is_signed(anchor_.type.scalar) || shift == spare_bits();
            substitution.set(part->result(),
                             keeps_high_bits
                                 ? with(Opcode::Shr, with(Opcode::Shl, word, spare_bits() - shift), spare_bits())
                                 : low_part(with(Opcode::Shr, word, shift)));
        }
    }

    void write(Op whole, const Parts& parts) {
        Value word = builder_.constant(anchor_.type, 0);
        for (const auto& [shift, part] : parts) {
            const Value value = shift == spare_bits() ? part->stored() : low_part(part->stored());
            word = builder_.either(word, with(Opcode::Shl, value, shift));
            whole.streaming |= part->streaming;
        }
        whole.operands[1] = word;
        builder_.insert(std::move(whole));
    }

    bool reads_;
    const StridedAccess& anchor_;
    Builder builder_;
    std::multimap<std::int64_t, const StridedAccess*> by_offset_;
};

}  // namespace

void join_narrow_accesses(const Module& module, Function& function) {
    replace_strided_groups(function, [&](Region& region, const StridedGroup& group, Substitution& substitution) {
        for (const auto member : NarrowJoiner(module, function, region, group).run(substitution))
            region.ops.erase(member);
    });
}

}  // namespace layc::passes
