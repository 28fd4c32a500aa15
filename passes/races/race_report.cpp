#include "passes/races/race_report.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace layc::passes {

using namespace ir;
using Kind = analysis::Race::Kind;

namespace {

std::string_view operator_text(Opcode combine) {
    switch (combine) {
        case Opcode::Add: return "+=";
        case Opcode::Sub: return "-=";
        case Opcode::Min: return "min=";
        case Opcode::Max: return "max=";
        case Opcode::And: return "&=";
        case Opcode::Or: return "|=";
        default: return "^=";
    }
}

std::string use_of(const Op& op) {
    switch (op.code) {
        case Opcode::Load: return "read";
        case Opcode::Store: return "written";
        case Opcode::Append: return "pushed to";
        case Opcode::Grow: return op.immediate == 1 ? "pushed to" : "written";
        case Opcode::Extent: return "asked for its length";
        default: return fmt::format("updated with '{}'", operator_text(op.combine));
    }
}

bool have_equal_indices(const Op& a, const Op& b) {
    return std::equal(a.indices().begin(), a.indices().end(), b.indices().begin(), b.indices().end());
}

std::string way_out_of_overlap(const Op& write, const Op& other) {
    if (other.code != Opcode::Load)
        return "write it in one loop and update it in another, or use a second field or array";
    if (write.indices().empty())
        return "what is accumulated has no value until the loop ends: read it afterwards, or read a copy";
    if (!have_equal_indices(write, other)) {
        return "write to a second field or array, copy what is shared (a row, say) before the loop, or run one loop "
               "for each parity with 'step 2'";
    }
    return "two iterations may have the same index here: index by the variable of every parallel loop, write to a "
           "second field or array (the next frontier, say), or only update the element, with one of '+=', 'min=', "
           "'max=', '&=', '|=' and '^='";
}

/// The update that `x = x + e` and its kin amount to.
std::optional<Opcode> update_in(const Function& function, const Op& write, const Op& other) {
    if (write.code != Opcode::Store || other.code != Opcode::Load || !have_equal_indices(write, other)) return {};
    const Op* source = function.definition(write.stored());
    constexpr Opcode updates[] = {Opcode::Add, Opcode::Sub, Opcode::Min, Opcode::Max,
                                  Opcode::And, Opcode::Or,  Opcode::Xor};
    if (source == nullptr || std::ranges::count(updates, source->code) == 0) return {};
    const auto sides = std::span(source->operands).first(source->code == Opcode::Sub ? 1 : 2);
    return std::ranges::count(sides, other.result()) == 1 ? std::optional(source->code) : std::nullopt;
}

std::string way_out(const Function& function, const analysis::Race& race) {
    if (const auto update = update_in(function, *race.write, *race.other); update && race.kind != Kind::SharedList) {
        return fmt::format(
            "iterations can share it if they only update it: write this with '{}', and do not read it in the loop",
            operator_text(*update));
    }
    switch (race.kind) {
        case Kind::Overlap: return way_out_of_overlap(*race.write, *race.other);
        case Kind::MixedUpdates: return "iterations can share one operator only: give each its own variable or field";
        case Kind::AssignedVar:
            return "declare it inside the loop, or only update it, with one of '+=', 'min=', 'max=', '&=', '|=' and "
                   "'^='";
        case Kind::UseOfAppended:
            return "push to a second array (the next frontier, say), or read what you need before the loop";
        case Kind::ScatteredExtern:
            return "an extern value cannot be scattered, as its bytes could mix: index by the loop's variable, or push "
                   "it";
        case Kind::SharedList:
            return "iterations can share a list only if they all just read it, or all just push to it ('len' is a "
                   "read): index by the loop's variable, or use a second list or loop";
        case Kind::Resize: break;
    }
    return "only 'push' may change a length in a parallel loop: pop, clear or resize before or after it";
}

}  // namespace

void report_race(const Module& module, const Function& function, const Op& loop, const analysis::Race& race,
                 Diagnostics& diagnostics) {
    const Op& write = *race.write;
    const Op& other = *race.other;
    const Storage& storage = function.storage(write.storage);
    const std::string name = is_access(write.code) ? module.place_name(storage, write.leaf) : storage.name;
    std::string cause;
    if (race.kind == Kind::Resize) {
        cause = "its length is changed by each iteration";
    } else if (&write == &other) {
        cause = "it is written by more than one iteration";
    } else {
        cause = fmt::format("it is {} by one iteration and may be {} by another", use_of(write), use_of(other));
    }
    // The line tells apart the loops that call one `fn`.
    Diagnostic& error = diagnostics.error(
        write.location,
        fmt::format("data race on '{}' in the parallel loop of line {}: {}", name, loop.location.line, cause));
    if (&write != &other) error.note(other.location, fmt::format("'{}' is {} here", name, use_of(other)));
    // The index of `for b in bodies` is called `b.index`.
    const std::string& counter = function.values[index_of(loop.body().arguments.front())].name;
    const std::string variable = counter.substr(0, counter.find('.'));
    error.note(loop.location, fmt::format("the iterations of this loop{} may run in any order",
                                          variable.empty() ? "" : " over '" + variable + "'"));
    error.help(way_out(function, race));
}

}  // namespace layc::passes
