#include "migrate/analysis/checks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "migrate/analysis/library.hpp"
#include "migrate/analysis/reach.hpp"

namespace layc::migrate {
namespace {

enum class Verdict : std::uint8_t { Inside, Unproven, Beyond };

/// C forbids leaving an array, so an index that cannot be worked out is taken to stay in it. The exceptions are the
/// marks of code that does so anyway: a large step, and a walk that starts at a fixed element such as the first.
Verdict judge(const Touch& touch, std::int64_t size, bool starts_at_fixed_element) {
    const Range end = touch.offset + touch.size;
    if (end.is_known && touch.offset.low >= 0 && end.high <= size) return Verdict::Inside;
    if (end.is_known && end.is_tight) return Verdict::Beyond;
    if (!touch.is_in_array || (touch.size.is_known && touch.size.low > size)) return Verdict::Unproven;
    const bool is_walk = starts_at_fixed_element && !touch.is_open_ended;
    const bool is_subscript = touch.is_direct && touch.size.is_constant();
    if (end.step == Range::any_step) return is_subscript && !is_walk ? Verdict::Inside : Verdict::Unproven;
    if (end.step >= size && !(is_subscript && end.step == touch.size.low)) return Verdict::Unproven;
    return is_walk && !is_subscript ? Verdict::Unproven : Verdict::Inside;
}

class MemberChecker {
public:
    MemberChecker(const Context& context, const Flow& flow)
        : context_(context), program_(context.program), flow_(flow), subject_(context.subject) {}

    void check(const Access& access) const {
        const NodeId user = program_.user(access.node);
        if (!program_.is(user, Kind::Member) && !program_.is(user, Kind::Decay) && !program_.is(user, Kind::Address))
            return;
        const Reach reach = reach_of_member(context_, access.node);
        const SymbolId function = program_.function_of(access.node);
        if (subject_.is_transitional && access.column->is_moved && crosses_conversion(function, reach)) {
            return refuse(access, access.node, "is used both inside and outside the functions of --around");
        }
        if (!subject_.may_see_columns(function)) return;
        if (reach.conversion != none) return refuse(access, reach.conversion, "is turned into a pointer to an element");
        if (access.column->is_moved && (reach.is_freed || reach.is_reallocated))
            return refuse(access, access.node, "is freed");
        if (access.column->is_moved && reach.escape != none)
            return refuse(access, reach.escape, reach.how, reach.unknown_callee);
        if (access.column->is_moved && is_in_static_initializer(access.node)) {
            return refuse(access, access.node, "initializes a static variable");
        }
        if (const NodeId late = use_after_replacement(reach); access.column->is_moved && late != none) {
            return refuse(access, late, "is kept while the array gets a new block, which frees the old columns");
        }
        const bool is_fixed = context_.is_array(program_.uncast(access.pointer)) &&
                              (access.index == none || range_of(context_, access.index, {}).is_constant());
        for (const Touch& touch : reach.touches) {
            const Verdict verdict = judge(touch, access.column->size, is_fixed);
            if (verdict == Verdict::Beyond && (access.column->is_moved || !stays_in_own_column(touch, access))) {
                return refuse(access, touch.node, "reaches beyond the member, where its neighbours no longer are");
            }
            if (verdict == Verdict::Unproven && (access.column->is_moved || !stays_in_own_column(touch, access))) {
                return refuse(access, touch.node,
                              "may reach beyond the member, by a stride or a length that is not known");
            }
        }
    }

private:
    /// A former block that is still in use holds plain structs, so a local that points into a column is left behind.
    NodeId use_after_replacement(const Reach& reach) const {
        if (!subject_.is_single || !flow_.outlives_blocks()) return none;
        for (const SymbolId holder : reach.holders) {
            if (!context_.is_plain_local(holder)) continue;
            for (const NodeId use : context_.index[holder].mentions) {
                if (!program_.is_written(use) && !flow_.replacements_before(use).empty()) return use;
            }
        }
        return none;
    }

    /// A stride over a member that stays is sound, unlike a block of bytes that takes in its neighbours.
    bool stays_in_own_column(const Touch& touch, const Access& access) const {
        if (!touch.size.is_known || touch.size.high > access.column->size) return false;
        const std::int64_t element = program_.inner(program_[access.pointer].type).size;
        const bool is_stride = touch.offset.step == Range::any_step || touch.offset.step % element == 0;
        return is_stride &&
               (!touch.offset.is_constant() || touch.offset.low % element + touch.size.high <= access.column->size);
    }

    bool is_in_static_initializer(NodeId node) const {
        while (node != none && !program_.is(node, Kind::Variable)) node = program_[node].parent;
        return node != none && (program_[node].parent == none || program_.symbols[program_[node].symbol].is_static);
    }

    bool crosses_conversion(SymbolId function, const Reach& reach) const {
        const bool is_kept =
            reach.functions.contains(none) || (reach.escape != none && reach.unknown_callee == none) ||
            std::ranges::any_of(reach.holders, [&](SymbolId each) { return program_.symbols[each].is_static; });
        const auto is_inside = [&](const Touch& touch) {
            return subject_.may_see_columns(program_.function_of(touch.node));
        };
        if (subject_.converting.empty()) return false;
        if (subject_.may_see_columns(function) && (is_kept || !std::ranges::all_of(reach.touches, is_inside)))
            return true;
        if (subject_.always_sees_columns(function)) return false;
        return (is_kept && (reach.escape != none || std::ranges::any_of(reach.touches, is_inside))) ||
               std::ranges::any_of(reach.functions, [&](SymbolId each) { return subject_.converting.contains(each); });
    }

    void refuse(const Access& access, NodeId where, const std::string& what, SymbolId callee = none) const {
        const Position here = program_.at(access.node);
        const std::string there = context_.problems.place(program_.at(where));
        std::string help = access.column->is_moved
                               ? fmt::format("--except {} leaves that member where it is", access.column->name)
                               : "";
        if (callee != none)
            help += fmt::format("; --trust {} says that the function stays inside it", context_.name(callee));
        context_.problems.refuse(here,
                                 fmt::format("a pointer to '{}' {}{}", access.column->name, what,
                                             there == context_.problems.place(here) ? "" : " (at " + there + ")"),
                                 help);
    }

    const Context& context_;
    const Program& program_;
    const Flow& flow_;
    const Subject& subject_;
};

bool contains_record(const Program& program, TypeId id, const std::string& key) {
    const Type& type = program.types[id];
    if (type.kind == Type::Kind::Array) return contains_record(program, type.inner, key);
    if (type.kind != Type::Kind::Record) return false;
    const Record* record = program.record(type.record);
    return type.record == key ||
           (record != nullptr && std::ranges::any_of(record->fields, [&](const Field& field) {
                return program.types[field.type].record != type.record && contains_record(program, field.type, key);
            }));
}

/// Whether a `sizeof` only says how much memory to get, clear or copy, or how many items an array has.
bool only_manages_memory(const Context& context, NodeId size) {
    const Program& program = context.program;
    NodeId user = program.user(size);
    for (; program.is(user, Kind::Binary) || program.is(user, Kind::Cast); user = program.user(user)) {
        if (program.is(user, Operation::Divide)) return true;
    }
    if (!program.is(user, Kind::Call) || program[user].symbol == none) return false;
    const std::string& name = context.name(program[user].symbol);
    if (name.ends_with("memcpy") || name.ends_with("memmove")) {
        const auto pointee = [&](int index) {
            return program.inner(program[program.uncast(program.argument(user, index))].type).record;
        };
        return pointee(0) == pointee(1);
    }
    return allocator_rule(name) || context.points_to_void(program[user].type) || name == "bzero" || name == "qsort";
}

/// The variables outside any function that an expression, or anything that it calls, assigns or reads.
struct Effects {
    Symbols written;
    Symbols read;
    bool is_opaque = false;
};

void add_effects(const Context& context, NodeId outer, Effects& effects) {
    const Program& program = context.program;
    for (NodeId id = outer; id < program[outer].end; ++id) {
        const SymbolId symbol = program[id].symbol;
        if (!program.is(id, Kind::Reference) && !program.is_member(id)) continue;
        if (program.symbols[symbol].kind == Symbol::Kind::Function) {
            effects.is_opaque |=
                context.name(symbol).find("rand") != std::string::npos && !context.index.is_defined(symbol);
        } else if (!context.is_plain_local(symbol) && program.symbols[symbol].record != context.subject.element) {
            const bool is_written = program.is_written(id) || program.is(program.user(id), Kind::Address);
            (is_written ? effects.written : effects.read).insert(symbol);
        }
    }
}

Effects effects_of(const Context& context, NodeId expression) {
    Effects effects;
    add_effects(context, expression, effects);
    for (const SymbolId function : context.index.called_from(context.index.functions_in(expression))) {
        for (const NodeId body : context.index[function].bodies) add_effects(context, body, effects);
    }
    return effects;
}

}  // namespace

void check_member_pointers(const Context& context, const Flow& flow, const Uses& uses) {
    const MemberChecker checker(context, flow);
    for (const Access& access : uses.accesses) checker.check(access);
}

void check_holder(const Context& context) {
    const Program& program = context.program;
    const Record* holder = context.subject.holder;
    for (NodeId id = 0; holder != nullptr && id < program.size(); ++id) {
        if (program.is(id, Kind::Sizeof) && contains_record(program, program[id].symbol, holder->key) &&
            !only_manages_memory(context, id) && !context.is_in_generated(id)) {
            context.refuse(id,
                           fmt::format("this size would change, since the columns become a member beside '{}'",
                                       context.subject.name),
                           "write or send the other members one by one");
        }
        const bool is_flat =
            program.is(id, Kind::List) && program[id].value == 2 && program.type(id).record == holder->key;
        if (is_flat && program.children(id).size() > 1) {
            context.refuse(id, "this initializer would run on into the columns, which become a member",
                           "put braces around it");
        }
    }
}

void check_evaluation_order(const Context& context, const Uses& uses) {
    const Program& program = context.program;
    for (const auto& [element, whole] : uses.wholes) {
        if (!program.is_written(element) || !context.subject.may_see_columns(program.function_of(element))) continue;
        const NodeId value = program.child(program.user(element), 1);
        if (context.index.functions_in(program.user(element)).empty()) continue;
        const Effects left = effects_of(context, element);
        const Effects right = effects_of(context, value);
        const auto disturbs = [](const Effects& writer, const Effects& other) {
            return std::ranges::any_of(writer.written, [&](SymbolId each) {
                return other.read.contains(each) || other.written.contains(each);
            });
        };
        if (disturbs(left, right) || disturbs(right, left) || (left.is_opaque && right.is_opaque)) {
            context.refuse(element,
                           "the two sides of this assignment affect each other, in an order that C leaves open",
                           "work out the index or the value in a statement before it");
        }
    }
}

}  // namespace layc::migrate
