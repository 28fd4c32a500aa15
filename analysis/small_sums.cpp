#include "analysis/small_sums.hpp"

#include "analysis/ranges.hpp"

namespace layc::analysis {
namespace {

using namespace ir;

/// What the operation adds to `total`, if it is such a sum.
std::optional<Value> added_to(Value total, const Op* sum) {
    if (sum == nullptr || sum->code != Opcode::Add) return std::nullopt;
    if (sum->operands[0] == total) return sum->operands[1];
    return sum->operands[1] == total ? std::optional(sum->operands[0]) : std::nullopt;
}

bool counts_a_condition(const Function& function, Value total, const Op* choice) {
    if (choice == nullptr || choice->code != Opcode::Select) return false;
    const bool is_first = choice->operands[2] == total;
    const auto addend = added_to(total, function.definition(choice->operands[is_first ? 1 : 2]));
    return choice->operands[is_first ? 2 : 1] == total && addend && function.constant(*addend) == Bits{1};
}

Ranges ranges_in(const Module& module, const Function& function, const Region& body) {
    Ranges ranges(function);
    for (const Op& op : body.ops) {
        ranges.define(op);
        if (op.code != Opcode::Load || !function.storage(op.storage).is_array()) continue;
        const Placement& place = module.array_types[function.storage(op.storage).array_type].layout.placements[op.leaf];
        if (place.is_bit_field) ranges.restrict(op.result(), {0, low_bits(place.bits)});
    }
    return ranges;
}

}  // namespace

std::vector<Addend> classify_addends(const Module& module, const Function& function, const Op& loop) {
    std::vector<Addend> kinds(loop.results.size(), Addend::Any);
    if (kinds.empty()) return kinds;
    const Ranges ranges = ranges_in(module, function, loop.body());
    for (std::size_t index = 0; index < kinds.size(); ++index) {
        const Value total = loop.body().arguments[index + 1];
        const Scalar scalar = function.type(total).scalar;
        if (!is_integer(scalar)) continue;
        const Op* next = function.definition(loop.body().ops.back().operands[index]);
        const auto addend = added_to(total, next);
        if (addend ? ranges.interval(*addend).within({0, 1}) : counts_a_condition(function, total, next)) {
            kinds[index] = Addend::Bit;
        } else if (const Op* widening = addend ? function.defined_by(*addend, Opcode::Convert) : nullptr) {
            const bool is_widened =
                byte_size(scalar) == 8 && byte_size(function.type(widening->operands[0]).scalar) < 8;
            if (is_widened && ranges.interval(*addend).within({-0xffff, 0xffff})) kinds[index] = Addend::Short;
        }
    }
    return kinds;
}

}  // namespace layc::analysis
