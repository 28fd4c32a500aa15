#include "migrate/analysis/reach.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "migrate/analysis/library.hpp"

namespace layc::migrate {
namespace {

/// A variable that has had so many different offsets is taken to have any.
constexpr std::size_t most_offsets = 6;

struct Pointee {
    Range offset;
    bool is_in_array = false;
    bool is_direct = true;
};

class Follower {
public:
    /// With a boundary, which is a number of calls, following ends at a return from there.
    Follower(const Context& context, std::optional<std::size_t> boundary, NodeId outermost)
        : context_(context), program_(context.program), boundary_(boundary), outermost_(outermost) {}

    Reach reach;

    void follow_object(NodeId object, Pointee at) {
        const NodeId user = program_.user(object);
        if (program_.is(user, Kind::Member)) {
            follow_object(user, {at.offset + Range::exactly(program_[user].value), false, at.is_direct});
        } else if (program_.is(user, Kind::Decay) || program_.is(user, Kind::Address)) {
            follow_pointer(user, {at.offset, at.is_in_array || program_.is(user, Kind::Decay), at.is_direct});
        } else {
            const bool writes = program_.is_written(object) || program_.is(user, Kind::Assembly);
            touch({.node = object, .size = Range::exactly(program_.type(object).size), .writes = writes}, at);
        }
    }

    void follow_pointer(NodeId pointer, Pointee at) {
        pointer = program_.wrapped(pointer);
        const NodeId user = program_[pointer].parent;
        const bool is_first = pointer == user + 1;
        switch (program_[user].kind) {
            case Kind::Cast: return follow_cast(user, at);
            case Kind::Dereference: return follow_object(user, at);
            case Kind::Subscript: return follow_object(user, moved(at, user));
            case Kind::Arrow:
                return follow_object(user, {at.offset + Range::exactly(program_[user].value), false, at.is_direct});
            case Kind::Binary: return follow_operand(pointer, at);
            case Kind::Conditional: return is_first ? void() : follow_pointer(user, at);
            case Kind::Update: return follow_pointer(user, at);
            case Kind::Assign: follow_store(user, user + 1, at); return follow_pointer(user, at);
            case Kind::Variable:
            case Kind::FieldValue: return follow_holder(user, program_[user].symbol, at);
            case Kind::Call: return follow_argument(pointer, at);
            case Kind::Return: return follow_return(user, at);
            case Kind::Atomic:
                if (!is_first) return escape(user, "is stored atomically");
                return touch({.node = user, .size = Range::exactly(item_size(pointer)), .writes = true}, at);
            case Kind::Unary: return;
            case Kind::List:
                if (program_.is(program_[user].parent, Kind::Variable)) {
                    return follow_table(user, program_[program_[user].parent].symbol, at);
                }
                [[fallthrough]];
            default:
                if (!program_.is_discarded(pointer)) escape(user, "is used in a way that is not followed");
        }
    }

private:
    void escape(NodeId node, std::string how, SymbolId callee = none) {
        if (reach.escape != none) return;
        reach.escape = node;
        reach.how = std::move(how);
        reach.unknown_callee = callee;
    }

    void touch(Touch found, const Pointee& at) {
        found.offset = at.offset;
        found.is_in_array = at.is_in_array;
        found.is_direct = at.is_direct;
        if (at.offset != Range::exactly(0)) found.product.reset();
        reach.touches.push_back(std::move(found));
    }

    std::int64_t item_size(NodeId pointer) const {
        return std::max<std::int64_t>(program_.inner(program_[pointer].type).size, 1);
    }

    Pointee moved(Pointee at, NodeId sum) const {
        const std::int64_t size = item_size(program_.pointer_operand(sum));
        at.offset = at.offset + range_of(context_, program_.index_operand(sum), calls_) *
                                    Range::exactly(program_.is(sum, Operation::Subtract) ? -size : size);
        return at;
    }

    void follow_cast(NodeId cast, const Pointee& at) {
        const Type::Kind kind = program_.type(cast).kind;
        if (context_.points_to_element(program_[cast].type)) reach.conversion = cast;
        if (kind == Type::Kind::Pointer) return follow_pointer(cast, at);
        const NodeId user = program_.user(cast);
        const bool tests_alignment = program_.is(user, Operation::Remainder) && boundary_;
        if (kind != Type::Kind::Void && kind != Type::Kind::Bool && !tests_alignment)
            escape(cast, "is converted to an integer");
    }

    void follow_operand(NodeId pointer, const Pointee& at) {
        const NodeId user = program_[pointer].parent;
        if (program_.is(user, Operation::Comma)) return pointer == user + 1 ? void() : follow_pointer(user, at);
        if (program_.is_pointer(user)) return follow_pointer(user, moved(at, user));
        // A position in a string means the same afterwards; a distance between members does not.
        const bool is_in_text =
            at.is_in_array && item_size(pointer) == 1 && !program_.is(program_.bare(pointer), Kind::Cast);
        if (program_.is(user, Operation::Subtract) && !boundary_ && !is_in_text)
            escape(user, "is subtracted from another");
    }

    void follow_store(NodeId assignment, NodeId target, const Pointee& at) {
        if (const SymbolId symbol = program_.named(target); symbol != none)
            return follow_holder(assignment, symbol, at);
        target = program_.bare(target);
        follow_table(assignment,
                     program_.is(target, Kind::Subscript) ? program_.named(program_.pointer_operand(target)) : none,
                     at);
    }

    /// An array of pointers is followed if it is only ever indexed, tested, assigned fresh memory and freed.
    void follow_table(NodeId store, SymbolId table, Pointee at) {
        if (table == none || boundary_ || program_.symbols[table].kind == Symbol::Kind::Parameter) {
            return escape(store, "is stored in memory");
        }
        if (!enter(table, at)) return;
        for (const NodeId write : context_.index[table].writes) {
            const NodeId value = program_.uncast(context_.index.value_of(write));
            const bool is_fresh = program_.is(value, Kind::Call) && program_[value].symbol != none &&
                                  allocator_rule(context_.name(program_[value].symbol));
            if (!is_fresh && !program_.is_null(value) && !program_.is(value, Kind::List))
                escape(store, "is stored in memory");
        }
        const Nodes outer = std::exchange(calls_, {});
        for (const NodeId mention : context_.index[table].mentions) {
            NodeId user = program_.user(mention);
            if (program_.is(user, Kind::Decay)) user = program_.user(user);
            const bool is_freed = program_.is(user, Kind::Call) && program_[user].symbol != none &&
                                  is_library_deallocator(context_.name(program_[user].symbol));
            if (program_.is(user, Kind::Subscript) && !program_.is(program_.user(user), Kind::Address)) {
                follow_held(user, at);
            } else if (!is_freed && !program_.is_written(mention) && !program_.is(user, Operation::Logical) &&
                       !program_.is(user, Operation::Equality)) {
                escape(mention, "is stored in an array that is passed on");
            }
        }
        calls_ = outer;
    }

    /// Whether the variable has yet to be followed with this offset, which it may widen.
    bool enter(SymbolId holder, Pointee& at) {
        at.is_direct = false;
        reach.holders.insert(holder);
        reach.functions.insert(program_.symbols[holder].function);
        std::set<Range>& offsets = seen_[{holder, calls_.empty() ? none : calls_.back()}];
        if (offsets.size() >= most_offsets && !offsets.contains(at.offset)) at.offset = Range::unknown(Range::any_step);
        return offsets.insert(at.offset).second;
    }

    void follow_held(NodeId holder, const Pointee& at) {
        const NodeId user = program_.user(holder);
        if (program_.is(user, Kind::Address)) return escape(user, "is held in a variable whose address is taken");
        if (!program_.is_written(holder) || program_.is(user, Kind::Update)) follow_pointer(holder, at);
    }

    void follow_holder(NodeId store, SymbolId holder, Pointee at) {
        const Symbol& symbol = program_.symbols[holder];
        const bool is_local = symbol.function != none && !symbol.is_static;
        if (program_.types[symbol.type].kind == Type::Kind::Bool) return;
        if (context_.points_to_element(symbol.type)) reach.conversion = store;
        if (program_.types[symbol.type].kind != Type::Kind::Pointer) return escape(store, "is converted to an integer");
        const Record* record = symbol.kind == Symbol::Kind::Field ? program_.record(symbol.record) : nullptr;
        const bool is_opaque = symbol.kind == Symbol::Kind::Field && (record == nullptr || record->is_union);
        if ((!is_local && boundary_) || is_opaque) return escape(store, fmt::format("is kept in '{}'", symbol.name));
        if (!enter(holder, at)) return;
        // Each configuration has its own copy of a function, and a local stays in one.
        const bool stays =
            is_local && program_.function_of(store) == symbol.function && !program_.is(store, Kind::Call);
        const Index::Entry& entry = context_.index[holder];
        const auto in_scope = [&](const Nodes& nodes) {
            return stays ? context_.index.within(nodes, program_[store].root) : std::span(nodes);
        };
        const Nodes outer = is_local ? calls_ : std::exchange(calls_, {});
        for (const NodeId write : in_scope(entry.writes)) {
            if (!program_.is(write, Kind::Update)) continue;
            const NodeId amount = program_.child(write, 1);
            const Range count = amount == none ? Range::exactly(1) : range_of(context_, amount, calls_);
            at.offset = at.offset + Range::unknown() * count * Range::exactly(item_size(write));
        }
        for (const NodeId mention : in_scope(entry.mentions)) follow_held(mention, at);
        calls_ = outer;
    }

    void follow_return(NodeId statement, Pointee at) {
        const SymbolId function = program_.function_of(statement);
        if (context_.points_to_element(program_.types[program_.symbols[function].type].inner))
            reach.conversion = statement;
        if (boundary_ && calls_.size() <= *boundary_) {
            reach.is_returned = true;
        } else if (!calls_.empty()) {
            const NodeId call = calls_.back();
            calls_.pop_back();
            follow_pointer(call, at);
            calls_.push_back(call);
        } else if (context_.index[function].is_address_taken) {
            escape(statement, "is returned from a function that is called through a pointer");
        } else if (enter(function, at)) {
            for (const NodeId call : context_.index[function].calls) follow_pointer(call, at);
        }
    }

    void follow_argument(NodeId argument, const Pointee& at) {
        const NodeId call = program_[argument].parent;
        const int index = program_.argument_index(argument);
        const std::vector<SymbolId> targets = context_.index.targets(call);
        if (targets.empty()) escape(call, "is passed to a function pointer");
        for (const SymbolId target : targets) {
            const Symbol& function = program_.symbols[target];
            const bool is_defined = context_.index.is_defined(target);
            const auto allocator = allocator_rule(function.name);
            if (std::ranges::count(context_.options.deallocators, function.name) > 0 ||
                (!is_defined && is_library_deallocator(function.name))) {
                reach.is_freed = true;
            } else if (std::ranges::count(context_.options.trusted, function.name) > 0) {
                const bool is_const = index < static_cast<int>(function.parameters.size()) &&
                                      program_.inner(program_.symbols[function.parameters[index]].type).is_const;
                touch({.node = call, .size = Range::exactly(1), .writes = !is_const, .is_open_ended = true}, at);
            } else if (is_defined && index < static_cast<int>(function.parameters.size())) {
                calls_.push_back(call);
                follow_holder(call, function.parameters[index], at);
                calls_.pop_back();
            } else if (is_defined) {
                follow_variadic(argument, target, at);
            } else if (allocator && allocator->old_block == index) {
                reach.is_reallocated = true;
            } else if (const auto rule = buffer_rule(function.name, index)) {
                follow_buffer(argument, *rule, at);
            } else if (!boundary_ && takes_one_object(function, index)) {
                follow_buffer(
                    argument,
                    {.size = BufferRule::Size::Object, .writes = true, .is_returned = program_.is_pointer(call)}, at);
            } else {
                escape(call, fmt::format("is passed to '{}', whose body is not among the files", function.name),
                       target);
            }
        }
    }

    /// A function of the system that takes a string or a struct, such as a mutex, and no number that could be a count.
    bool takes_one_object(const Symbol& function, int index) const {
        if (!function.is_in_system_header || index >= static_cast<int>(function.parameters.size())) return false;
        const Type& pointee = program_.inner(program_.symbols[function.parameters[index]].type);
        return (pointee.kind == Type::Kind::Record || pointee.size == 1) &&
               std::ranges::all_of(function.parameters, [&](SymbolId each) {
                   return program_.types[program_.symbols[each].type].kind == Type::Kind::Pointer;
               });
    }

    /// A function like `printf` hands its variable arguments to `vprintf` or its kin.
    void follow_variadic(NodeId argument, SymbolId function, const Pointee& at) {
        const bool prints = std::ranges::any_of(context_.index[function].callees, [&](SymbolId callee) {
            return context_.name(callee).starts_with('v') && context_.name(callee).ends_with("printf");
        });
        if (prints) return follow_buffer(argument, *buffer_rule("printf", 1), at);
        escape(argument, fmt::format("is one of the variable arguments of '{}'", context_.name(function)), function);
    }

    void follow_buffer(NodeId argument, const BufferRule& rule, const Pointee& at) {
        using enum BufferRule::Size;
        const NodeId call = program_[argument].parent;
        Touch found{.node = call, .size = Range::unknown(Range::any_step), .writes = rule.writes};
        if (rule.size == Object || rule.size == Text) {
            found.is_open_ended = item_size(argument) == 1;
            found.size = Range::exactly(found.is_open_ended || rule.size == Text ? 1 : item_size(argument));
            if (rule.size == Object && context_.points_to_element(program_[argument].type)) {
                found.product = Product{.counts_elements = true};
            }
        } else if (rule.size == Counted) {
            measure(found, rule);
        }
        if (rule.request >= 0) found.request = program_.argument(call, rule.request);
        // `%p` prints a pointer without following it.
        const bool is_printed = rule.size == Text && !rule.writes && program_.inner(program_[argument].type).size != 1;
        if (rule.size != Nothing && !is_printed) touch(found, at);
        if (rule.is_returned && call == outermost_) reach.is_returned = true;
        if (rule.is_returned && call != outermost_) follow_pointer(call, at);
    }

    void measure(Touch& found, const BufferRule& rule) const {
        Nodes factors;
        found.size = Range::exactly(1);
        for (const int index : rule.factors) {
            factors.push_back(program_.argument(found.node, index));
            found.size = found.size * range_of(context_, factors.back(), calls_);
        }
        if (outermost_ != none) found.product = product_of(context_, factors, calls_, outermost_);
        if (rule.datatype < 0) return;
        const NodeId datatype = program_.argument(found.node, rule.datatype);
        int size = 0;
        for (const Spelling& spelling : datatype == none ? std::vector<Spelling>() : program_.spellings(datatype)) {
            size = std::max(size, datatype_size(context_.files.text(spelling.span)));
        }
        found.size = found.size * (size > 0 ? Range::exactly(size) : Range::unknown(Range::any_step));
        if (found.product && size > 0) found.product->constant *= size;
        if (found.product && size == 0) found.product->datatype = rule.datatype;
        if (size == 0 && found.node != outermost_) found.product.reset();
    }

    const Context& context_;
    const Program& program_;
    std::optional<std::size_t> boundary_;
    NodeId outermost_;
    Nodes calls_;
    std::map<std::pair<SymbolId, NodeId>, std::set<Range>> seen_;
};

}  // namespace

Reach reach_of_member(const Context& context, NodeId member) {
    Follower follower(context, std::nullopt, none);
    follower.follow_object(member, {});
    return std::move(follower.reach);
}

Reach reach_of_argument(const Context& context, NodeId argument) {
    Follower follower(context, 1, context.program[argument].parent);
    follower.follow_pointer(argument, {});
    return std::move(follower.reach);
}

Reach reach_in_function(const Context& context, NodeId pointer) {
    Follower follower(context, 0, none);
    follower.follow_pointer(pointer, {});
    return std::move(follower.reach);
}

}  // namespace layc::migrate
