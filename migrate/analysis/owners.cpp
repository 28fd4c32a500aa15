#include "migrate/analysis/owners.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace layc::migrate {

bool Owners::is_same_expression(NodeId left, NodeId right) const {
    const auto significant = [&](NodeId outer) {
        std::vector<std::tuple<Kind, Operation, SymbolId, std::int64_t>> parts;
        for (NodeId id = outer; id < program_[outer].end; ++id) {
            const Node& node = program_[id];
            if (node.kind != Kind::Parentheses) parts.emplace_back(node.kind, node.operation, node.symbol, node.value);
        }
        return parts;
    };
    return significant(left) == significant(right);
}

bool Owners::are_same(const Owner& left, const Owner& right) const {
    if (left.member == none || right.member == none)
        return left.member == right.member && left.parameter == right.parameter;
    return is_same_expression(left.member, right.member);
}

bool Owners::collect(NodeId pointer, bool is_at_hand, std::optional<Owner>& found, Symbols& visited) const {
    const auto add = [&](const Owner& owner) {
        if (!found) found = owner;
        return are_same(*found, owner);
    };
    const bool is_member = context_.subject.holder != nullptr;
    for (const NodeId leaf : flow_.leaves(pointer)) {
        if (program_.is(leaf, Kind::Call) || (!context_.is_array(leaf) && !flow_.origin(leaf).array)) continue;
        const SymbolId symbol = program_.named(leaf);
        if (const NodeId write = flow_.adoption_before(leaf); write != none) {
            if (!add({is_member ? program_.bare(write + 1) : none}) || !stays_valid(*found, leaf)) return false;
        } else if (symbol == context_.subject.array) {
            if (!add({is_member ? leaf : none, is_at_hand})) return false;
        } else if (!context_.is_plain_local(symbol)) {
            return false;
        } else if (visited.insert(symbol).second) {
            if (program_.symbols[symbol].kind == Symbol::Kind::Parameter && !add({.parameter = symbol})) return false;
            for (const NodeId write : context_.index.within(context_.index[symbol].writes, program_[leaf].root)) {
                const NodeId value = context_.index.value_of(write);
                if (value != none && !collect(value, false, found, visited)) return false;
            }
            if (found && !stays_valid(*found, leaf)) return false;
        }
    }
    return true;
}

/// Whether the write or call that ends at this node may give that struct's array a new block.
bool Owners::may_replace(NodeId replacement, NodeId member) const {
    if (member == none) return true;
    for (NodeId at = replacement; at != none && program_[at].end == replacement + 1; at = program_[at].parent) {
        if (program_.is(at, Kind::Assign) && context_.is_array(at + 1))
            return is_same_expression(program_.bare(at + 1), member);
        if (!program_.is(at, Kind::Call) || !context_.index.is_defined(program_[at].symbol) ||
            context_.is_generated(program_[at].symbol))
            continue;
        for (NodeId part = member; part < program_[member].end; ++part) {
            if (!program_.is(part, Kind::Reference)) continue;
            const SymbolId symbol = program_[part].symbol;
            const bool is_holder =
                !program_.type(part).record.empty() || !program_.inner(program_[part].type).record.empty();
            if (is_holder && (program_.symbols[symbol].function == none ||
                              !context_.index.within(context_.index[symbol].mentions, at).empty())) {
                return true;
            }
        }
    }
    return false;
}

bool Owners::stays_valid(const Owner& owner, NodeId use) const {
    const NodeId adoption = flow_.adoption_before(use);
    for (const NodeId replacement : flow_.replacements_before(use)) {
        const bool is_adoption = adoption != none && replacement < program_[adoption].end;
        if (!is_adoption && owner.parameter == none && may_replace(replacement, owner.member)) return false;
    }
    if (owner.member == none) return true;
    auto [begin, end] = flow_.stretch_before(use);
    if (adoption != none) begin = std::max(begin, adoption);
    const NodeId root = program_[use].root;
    for (NodeId part = owner.member + 1; part < program_[owner.member].end; ++part) {
        if (!program_.is(part, Kind::Reference) && !program_.is_member(part)) continue;
        const SymbolId symbol = program_[part].symbol;
        const Index::Entry& entry = context_.index[symbol];
        // A name that the function has twice may mean the other at the use.
        for (NodeId id = root; id < program_[root].end && program_.is(part, Kind::Reference); ++id) {
            if (!program_.is(id, Kind::Variable) || context_.name(program_[id].symbol) != context_.name(symbol))
                continue;
            const bool is_visible = id < use && program_.encloses(program_[program_[id].parent].parent, use);
            if (program_[id].symbol == symbol ? !is_visible : is_visible && id > begin) return false;
        }
        // What a struct holds is compared by its address, which assigning to it does not change.
        if (program_.type(part).kind == Type::Kind::Record || program_.type(part).kind == Type::Kind::Array) continue;
        if (entry.is_address_taken) return false;
        Symbols writers;
        for (const NodeId write : entry.writes) {
            if (write >= begin && write < end) return false;
            if (!context_.is_plain_local(symbol)) writers.insert(program_.function_of(write));
        }
        writers = context_.index.calling(writers);
        for (NodeId id = begin; id < end && !writers.empty(); ++id) {
            if (program_.is(id, Kind::Call) && writers.contains(program_[id].symbol)) return false;
        }
    }
    return true;
}

std::optional<Owner> Owners::of(NodeId pointer) const {
    if (context_.subject.is_single) return Owner{};
    std::optional<Owner> found;
    Symbols visited;
    const std::string& name = context_.subject.name;
    if (!collect(pointer, true, found, visited) || !found) {
        context_.refuse(
            pointer,
            fmt::format("there can be several arrays '{}', and which one this points into cannot be told here", name),
            "use an index, or a pointer that is declared where it gets its value");
        return std::nullopt;
    }
    if (found->member != none && program_.has_effects(found->member)) {
        context_.refuse(found->member,
                        fmt::format("the struct that holds this '{}' is needed twice, but naming it has effects", name),
                        "keep a pointer to that struct in a local");
        return std::nullopt;
    }
    return found;
}

}  // namespace layc::migrate
