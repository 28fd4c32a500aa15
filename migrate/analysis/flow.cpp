#include "migrate/analysis/flow.hpp"

#include <algorithm>

#include "migrate/analysis/library.hpp"
#include "migrate/analysis/reach.hpp"

namespace layc::migrate {

bool Origin::absorb(const Origin& other) {
    const bool grows = (other.array && !array) || (other.elsewhere && !elsewhere) || (other.unsettled && !unsettled);
    *this = {array || other.array, elsewhere || other.elsewhere, unsettled || other.unsettled};
    return grows;
}

Flow::Flow(const Context& context, const Lifetime& lifetime)
    : context_(context),
      program_(context.program),
      lifetime_(lifetime),
      array_(static_cast<Vertex>(program_.symbols.size())),
      resized_(array_ + 1),
      maybe_array_(array_ + 2),
      elsewhere_(array_ + 3),
      memory_(array_ + 4),
      indirect_result_(array_ + 5),
      origins_(indirect_result_ + 1),
      successors_(origins_.size()),
      replacements_(lifetime.replacements) {
    origins_[array_] = {.array = true};
    origins_[resized_] = {.array = true, .unsettled = true};
    origins_[maybe_array_] = {true, true, true};
    origins_[elsewhere_] = origins_[memory_] = origins_[indirect_result_] = {.elsewhere = true};

    Symbols replacing;
    for (const NodeId write : lifetime.replacements) replacing.insert(program_.function_of(write));
    replacing = context.index.calling(replacing);
    moves_ = context.index[context.subject.array].writes;
    Symbols assigning;
    for (const NodeId write : moves_) assigning.insert(program_.function_of(write));
    assigning = context.index.calling(assigning);
    for (NodeId id = 0; id < program_.size(); ++id) {
        if (!program_.is(id, Kind::Call) || context.is_in_generated(id)) continue;
        const std::vector<SymbolId> targets = context.index.targets(id);
        const auto runs = [&](const Symbols& functions) {
            return std::ranges::any_of(targets, [&](SymbolId target) { return functions.contains(target); });
        };
        if (runs(replacing)) replacements_.push_back(id);
        if (runs(replacing) || runs(assigning)) moves_.push_back(id);
    }
    std::ranges::sort(moves_);
    // A write or call takes effect after its operands have been read.
    for (NodeId& replacement : replacements_) replacement = program_[replacement].end - 1;
    std::ranges::sort(replacements_);

    for (NodeId id = 0; id < program_.size(); ++id) {
        const Node& node = program_[id];
        if (context.is_in_generated(id)) continue;
        if (node.kind == Kind::Call) connect_call(id);
        if (node.kind == Kind::Return && node.end > id + 1) connect(id + 1, program_.function_of(id));
        if (node.kind == Kind::List &&
            context.points_to_element(program_.types[node.type].inner == none ? 0 : program_.types[node.type].inner)) {
            for (const NodeId item : program_.children(id)) connect(item, memory_);
        }
        if (!can_hold(node.type)) continue;
        if (node.kind == Kind::Assign && !context.is_array(id + 1)) {
            const SymbolId target = program_.named(id + 1);
            if (target != none || context.points_to_element(node.type)) {
                connect(program_.child(id, 1), target != none ? vertex_of_symbol(target) : memory_);
            }
        }
        const bool initializes = (node.kind == Kind::Variable || node.kind == Kind::FieldValue) && node.end > id + 1;
        if (initializes && node.symbol != context.subject.array) connect(id + 1, vertex_of_symbol(node.symbol));
    }
    connect_symbols();
    propagate();
    mark_stale_locals(assigning);
    propagate();
}

/// The function such as `bsearch` for which an earlier migration wrote this wrapper, or none.
SymbolId Flow::wrapped_library_function(SymbolId wrapper) const {
    if (!context_.is_generated(wrapper)) return none;
    for (const SymbolId callee : context_.index[wrapper].callees) {
        const std::string& name = context_.name(callee);
        if (!context_.index.is_defined(callee) && buffer_rule(name, 0) &&
            context_.name(wrapper).starts_with(context_.subject.soa + "_call_" + name))
            return callee;
    }
    return none;
}

Flow::Passing Flow::passing(NodeId argument) const {
    const NodeId call = program_[argument].parent;
    const SymbolId callee = program_[call].symbol;
    const int index = program_.argument_index(argument);
    if (callee == none || index < 0 || !program_.is_pointer(argument)) return {};
    if (lifetime_.allocations.contains(call)) return {true, lifetime_.allocations.at(call).old_block == index};
    if (context_.name(callee) == "pthread_create" || context_.name(callee) == "thrd_create") return {};
    if (const SymbolId wrapped = wrapped_library_function(callee); wrapped != none) {
        // The wrapper takes the columns first, and then that function's arguments.
        const int own = index - static_cast<int>(program_.symbols[callee].parameters.size() -
                                                 program_.symbols[wrapped].parameter_texts.size());
        const auto rule = own < 0 ? std::nullopt : buffer_rule(context_.name(wrapped), own);
        return {true, rule && rule->is_returned};
    }
    if (context_.is_generated(callee)) return {true, can_hold(program_[argument].type)};
    const std::vector<SymbolId>& parameters = program_.symbols[callee].parameters;
    const bool has_parameter = context_.index.is_defined(callee) && index < static_cast<int>(parameters.size());
    const bool is_named = std::ranges::count(context_.options.deallocators, context_.name(callee)) > 0;
    if (has_parameter && !is_named && context_.points_to_element(program_.symbols[parameters[index]].type)) return {};
    const auto [known, is_new] = passings_.try_emplace({callee, index});
    if (is_new) {
        const Reach reach = reach_of_argument(context_, argument);
        const bool is_handed_on = has_parameter && context_.points_to_void(program_.symbols[parameters[index]].type) &&
                                  (reach.conversion != none || (reach.escape != none && reach.unknown_callee == none));
        known->second = {!is_handed_on, !is_handed_on && reach.is_returned};
    }
    return known->second;
}

bool Flow::is_staged(NodeId argument) const { return passing(argument).is_staged; }

void Flow::add_leaves(NodeId pointer, Nodes& found) const {
    const Node& node = program_[pointer];
    switch (node.kind) {
        case Kind::Constant: return;
        case Kind::Parentheses:
        case Kind::Update: return add_leaves(pointer + 1, found);
        case Kind::Cast:
            if (program_.is_pointer(pointer + 1) || program_.is_null(pointer)) return add_leaves(pointer + 1, found);
            break;
        case Kind::Binary:
            return add_leaves(
                node.operation == Operation::Comma ? program_.child(pointer, 1) : program_.pointer_operand(pointer),
                found);
        case Kind::Conditional:
            add_leaves(program_.child(pointer, 1), found);
            return add_leaves(program_.child(pointer, 2), found);
        case Kind::Assign:
            return add_leaves(context_.is_array(pointer + 1) ? pointer + 1 : program_.child(pointer, 1), found);
        case Kind::Decay:
            if (context_.is_array(pointer)) return add_leaves(pointer + 1, found);
            break;
        case Kind::Address: {
            const NodeId object = program_.bare(pointer + 1);
            if (program_.is(object, Kind::Subscript)) return add_leaves(program_.pointer_operand(object), found);
            if (program_.is(object, Kind::Dereference)) return add_leaves(object + 1, found);
            if (context_.subject.is_fixed && context_.is_array(object)) return add_leaves(object, found);
            break;
        }
        case Kind::Call: {
            if (!can_hold(node.type)) break;
            const std::size_t count = found.size();
            for (const NodeId argument : program_.children(pointer)) {
                if (passing(argument).is_returned) add_leaves(argument, found);
            }
            if (found.size() > count && wrapped_library_function(node.symbol) != none) return;
            const bool resizes = lifetime_.allocations.contains(pointer) || context_.is_generated(node.symbol);
            if (found.size() > count && !resizes && !context_.index.is_defined(node.symbol)) return;
            break;
        }
        default: break;
    }
    found.push_back(pointer);
}

Nodes Flow::leaves(NodeId pointer) const {
    Nodes found;
    add_leaves(pointer, found);
    return found;
}

/// A field of the element is in memory once it has a column.
Flow::Vertex Flow::vertex_of_symbol(SymbolId symbol) const {
    const Symbol& found = program_.symbols[symbol];
    const bool is_in_memory = found.record == context_.subject.element || context_.index[symbol].is_address_taken;
    return is_in_memory && context_.points_to_element(found.type) && !lifetime_.adopted_locals.contains(symbol)
               ? memory_
               : symbol;
}

NodeId Flow::adoption_before(NodeId mention) const {
    NodeId found = none;
    if (!program_.is(mention, Kind::Reference)) return none;
    for (auto [entry, last] = lifetime_.adopted_locals.equal_range(program_[mention].symbol); entry != last; ++entry) {
        const Node& write = program_[entry->second];
        if (write.root == program_[mention].root && write.end <= mention) found = std::max(found, entry->second);
    }
    return found;
}

Flow::Vertex Flow::vertex_of(NodeId leaf) const {
    const Node& node = program_[leaf];
    if (node.kind == Kind::Reference || program_.is_member(leaf)) {
        if (node.symbol == context_.subject.array) return array_;
        if (const NodeId write = adoption_before(leaf); write != none) {
            const NodeId statement = program_[write].parent;
            const NodeId block = program_.is(statement, Kind::Declarations) ? program_[statement].parent : statement;
            const auto next = std::ranges::lower_bound(replacements_, program_[write].end);
            const bool is_sure = program_.is(block, Kind::Block) && program_.encloses(block, leaf) &&
                                 (next == replacements_.end() || *next >= program_[block].end);
            return is_sure ? resized_ : maybe_array_;
        }
        return can_hold(node.type) ? vertex_of_symbol(node.symbol) : elsewhere_;
    }
    if (node.kind == Kind::Subscript || node.kind == Kind::Dereference) {
        return context_.points_to_element(node.type) ? memory_ : elsewhere_;
    }
    if (node.kind != Kind::Call || !can_hold(node.type)) return elsewhere_;
    if (node.symbol == none) return context_.points_to_element(node.type) ? indirect_result_ : elsewhere_;
    const bool is_wrapper =
        context_.is_generated(node.symbol) && context_.name(node.symbol).find("_measure_") == std::string::npos;
    if (lifetime_.allocations.contains(leaf) || is_wrapper) {
        const bool has_array = std::ranges::any_of(
            program_.children(leaf), [&](NodeId each) { return context_.is_array(program_.uncast(each)); });
        return has_array ? resized_ : elsewhere_;
    }
    return context_.index.is_defined(node.symbol) && !context_.is_generated(node.symbol) ? node.symbol : elsewhere_;
}

Origin Flow::origin(NodeId pointer) const {
    Origin result;
    for (const NodeId leaf : leaves(pointer)) result.absorb(origins_[vertex_of(leaf)]);
    return result;
}

bool Flow::needs_lookup(NodeId pointer) const {
    if (origin(pointer).elsewhere) return true;
    // In `load()->P[i].x` the columns are reached through the same call.
    if (!context_.subject.is_single && context_.is_array(program_.bare(pointer))) return false;
    return !context_.subject.is_fixed && !context_.index.within(moves_, pointer).empty();
}

void Flow::connect(NodeId value, Vertex target) {
    if (!program_.is_pointer(value) && !program_.is(value, Kind::Statement)) return;
    for (const NodeId leaf : leaves(value)) successors_[vertex_of(leaf)].push_back(target);
}

void Flow::connect_call(NodeId call) {
    const Nodes operands = program_.children(call);
    std::vector<SymbolId> targets = context_.index.targets(call);
    const SymbolId callee = program_[call].symbol;
    if (callee != none && (context_.name(callee) == "pthread_create" || context_.name(callee) == "thrd_create")) {
        for (const SymbolId start : context_.index.functions_in(operands[operands.size() - 2])) {
            if (!program_.symbols[start].parameters.empty())
                connect(operands.back(), program_.symbols[start].parameters[0]);
        }
        return;
    }
    for (const SymbolId target : targets) {
        const std::vector<SymbolId>& parameters = program_.symbols[target].parameters;
        for (std::size_t index = 0; index < parameters.size() && index + 1 < operands.size(); ++index) {
            if (!context_.index.is_defined(target) || !can_hold(program_.symbols[parameters[index]].type)) continue;
            if (is_staged(operands[index + 1])) {
                origins_[vertex_of_symbol(parameters[index])].elsewhere = true;
            } else {
                connect(operands[index + 1], vertex_of_symbol(parameters[index]));
            }
        }
    }
}

/// What lasts may outlive a block, and what can be called from out of sight may be given anything.
void Flow::connect_symbols() {
    const bool has_main = program_.symbols_by_key.contains("main");
    for (SymbolId id = 0; id < array_; ++id) {
        const Symbol& symbol = program_.symbols[id];
        if (symbol.kind == Symbol::Kind::Function) {
            if (context_.index[id].is_address_taken) successors_[id].push_back(indirect_result_);
            continue;
        }
        const bool is_open =
            symbol.kind == Symbol::Kind::Parameter && (context_.index[symbol.function].is_address_taken ||
                                                       (!has_main && !program_.symbols[symbol.function].is_static));
        if (is_open || !context_.is_plain_local(id)) origins_[id].elsewhere = true;
    }
}

std::pair<NodeId, NodeId> Flow::stretch_before(NodeId use) const {
    const NodeId root = program_[use].root;
    const auto writes = context_.index.within(context_.index[program_[use].symbol].writes, root);
    const bool is_local = program_.symbols[program_[use].symbol].kind == Symbol::Kind::Local;
    NodeId begin = is_local && !writes.empty() ? std::min(program_[writes[0]].end, use) : root;
    NodeId assured = root;
    for (auto write = std::ranges::lower_bound(writes, use); write != writes.begin() && assured == root;) {
        NodeId scope = program_[*--write].parent;
        if (program_.is(scope, Kind::Declarations)) scope = program_[scope].parent;
        const bool starts_loop = program_.is(scope, Kind::For) && program_.encloses(scope + 1, *write);
        const bool always_runs = (program_.is(scope, Kind::Block) || starts_loop) && program_.encloses(scope, use);
        const bool keeps_value =
            program_.is(*write, Kind::Update) ||
            !context_.index.within(context_.index[program_[use].symbol].mentions, context_.index.value_of(*write))
                 .empty();
        if (always_runs && !keeps_value && program_[*write].end <= use) assured = begin = program_[*write].end;
    }
    NodeId end = use;
    for (NodeId loop = context_.index.loop_around(use); loop != none; loop = context_.index.loop_around(loop)) {
        if (loop < assured && program_[loop + 1].end < assured) break;
        if (loop >= assured) begin = std::min(begin, loop);
        end = program_[loop].end;
    }
    return {begin, end};
}

std::span<const NodeId> Flow::replacements_before(NodeId use) const {
    if (context_.index.within(replacements_, program_[use].root).empty()) return {};
    const auto [begin, end] = stretch_before(use);
    return {std::ranges::lower_bound(replacements_, begin), std::ranges::lower_bound(replacements_, end)};
}

void Flow::mark_stale_locals(const Symbols& assigning) {
    outlives_blocks_ = origins_[memory_].array || !lifetime_.adopted_locals.empty();
    for (SymbolId id = 0; id < array_; ++id) {
        const Symbol& symbol = program_.symbols[id];
        if (!origins_[id].array || symbol.kind == Symbol::Kind::Function) continue;
        const bool is_stale =
            !context_.is_plain_local(id) || std::ranges::any_of(context_.index[id].mentions, [&](NodeId use) {
                return !program_.is_written(use) && !replacements_before(use).empty();
            });
        outlives_blocks_ |= is_stale;
        origins_[id].elsewhere |= is_stale && context_.subject.is_single;
        origins_[id].unsettled |= assigning.contains(symbol.function);
    }
}

void Flow::propagate() {
    std::vector<Vertex> pending(origins_.size());
    for (std::size_t vertex = 0; vertex < pending.size(); ++vertex) pending[vertex] = static_cast<Vertex>(vertex);
    while (!pending.empty()) {
        const Vertex vertex = pending.back();
        pending.pop_back();
        for (const Vertex next : successors_[vertex]) {
            if (origins_[next].absorb(origins_[vertex])) pending.push_back(next);
        }
    }
}

}  // namespace layc::migrate
