#include "migrate/analysis/index.hpp"

#include <algorithm>

namespace layc::migrate {

Index::Index(const Program& program, const Files& files) : program_(program), entries_(program.symbols.size()) {
    for (NodeId id = 0; id < program.size(); ++id) add_node(id);
    for (SymbolId symbol = 0; symbol < static_cast<SymbolId>(entries_.size()); ++symbol) {
        const bool is_function = program.symbols[symbol].kind == Symbol::Kind::Function;
        if (is_function && entries_[symbol].is_address_taken) pointed_functions_.push_back(symbol);
    }
    find_pragmas(files);
    Symbols threaded;
    for (const NodeId statement : parallel_statements_) threaded.merge(functions_in(statement));
    for (NodeId id = 0; id < program.size(); ++id) {
        if (program.is(id, Kind::Function)) {
            for (const SymbolId callee : functions_in(id)) {
                entries_[program[id].symbol].callees.insert(callee);
                entries_[callee].callers.insert(program[id].symbol);
            }
        } else if (program.is(id, Kind::Call) && program[id].symbol != none) {
            const std::string& name = program.symbols[program[id].symbol].name;
            if (name == "pthread_create" || name == "thrd_create") threaded.merge(functions_in(id));
        }
    }
    parallel_functions_ = called_from(threaded);
}

void Index::add_node(NodeId id) {
    const Node& node = program_[id];
    switch (node.kind) {
        case Kind::Reference:
        case Kind::Member:
        case Kind::Arrow: {
            Entry& entry = entries_[node.symbol];
            entry.mentions.push_back(id);
            const NodeId user = program_.user(id);
            const bool is_called = program_.is(user, Kind::Call) && program_.wrapped(id) == user + 1;
            const bool is_function = program_.symbols[node.symbol].kind == Symbol::Kind::Function;
            if (is_function ? !is_called : program_.is(user, Kind::Address)) entry.is_address_taken = true;
            break;
        }
        case Kind::Assign:
        case Kind::Update:
            if (const SymbolId target = program_.named(id + 1); target != none) entries_[target].writes.push_back(id);
            break;
        case Kind::Variable:
        case Kind::FieldValue:
            if (node.end > id + 1) entries_[node.symbol].writes.push_back(id);
            break;
        case Kind::Function: entries_[node.symbol].bodies.push_back(id); break;
        case Kind::Call:
            if (node.symbol != none) entries_[node.symbol].calls.push_back(id);
            break;
        case Kind::Return:
            if (node.end > id + 1) entries_[program_.function_of(id)].returns.push_back(id);
            break;
        default: break;
    }
}

void Index::find_pragmas(const Files& files) {
    std::multimap<Position, std::size_t> by_statement;
    for (const auto& [file, coverage] : program_.coverage) {
        const Outline& outline = files[file].outline;
        for (int index = 0; index < static_cast<int>(outline.directives.size()); ++index) {
            const Directive& directive = outline.directives[index];
            const std::string_view family = outline.word(directive.first + 2);
            if (directive.word != "pragma" || (family != "omp" && family != "acc")) continue;
            int next = directive.last;
            while (next < outline.size() && outline.tokens[next].directive >= 0) ++next;
            if (next < outline.size())
                by_statement.emplace(Position{file, outline.tokens[next].begin}, pragmas_.size());
            pragmas_.push_back({file, index, {}});
        }
    }
    for (NodeId id = 0; id < program_.size() && !by_statement.empty(); ++id) {
        const NodeId parent = program_[id].parent;
        if (parent == none || program_.at(parent) == program_.at(id)) continue;
        for (auto [entry, last] = by_statement.equal_range(program_.at(id)); entry != last; ++entry) {
            pragmas_[entry->second].statements.push_back(id);
        }
    }
    for (const Pragma& pragma : pragmas_) {
        const Outline& outline = files[pragma.file].outline;
        const std::string_view construct = outline.word(outline.directives[pragma.directive].first + 3);
        if (construct == "parallel" || construct == "teams" || construct == "task" || construct == "taskloop") {
            parallel_statements_.insert(pragma.statements.begin(), pragma.statements.end());
        }
    }
}

std::span<const NodeId> Index::within(const Nodes& nodes, NodeId outer) const {
    return {std::ranges::lower_bound(nodes, outer), std::ranges::lower_bound(nodes, program_[outer].end)};
}

NodeId Index::value_of(NodeId write) const {
    if (program_.is(write, Kind::Update)) return none;
    return program_.child(write, program_.is(write, Kind::Assign) ? 1 : 0);
}

std::vector<SymbolId> Index::targets(NodeId call) const {
    if (program_[call].symbol != none) return {program_[call].symbol};
    const Nodes operands = program_.children(call);
    std::vector<SymbolId> found;
    std::ranges::copy_if(pointed_functions_, std::back_inserter(found), [&](SymbolId function) {
        const std::vector<SymbolId>& parameters = program_.symbols[function].parameters;
        if (program_.symbols[function].is_variadic) return parameters.size() < operands.size();
        return std::ranges::equal(parameters, std::span(operands).subspan(1), [&](SymbolId parameter, NodeId argument) {
            const TypeId wanted = program_.symbols[parameter].type;
            if (!program_.is_pointer(argument))
                return program_.inner(wanted).record.empty() || program_.is_null(argument);
            const Type& given = program_.inner(program_[argument].type);
            return program_.types[wanted].kind == Type::Kind::Pointer &&
                   (program_.inner(wanted).record == given.record || given.kind == Type::Kind::Void ||
                    program_.inner(wanted).kind == Type::Kind::Void);
        });
    });
    return found;
}

Symbols Index::functions_in(NodeId outer) const {
    Symbols found;
    for (NodeId id = outer; id < program_[outer].end; ++id) {
        const SymbolId symbol = program_[id].symbol;
        if (program_.is(id, Kind::Reference) && program_.symbols[symbol].kind == Symbol::Kind::Function) {
            found.insert(symbol);
        } else if (program_.is(id, Kind::Call) && symbol == none) {
            for (const SymbolId target : targets(id)) found.insert(target);
        }
    }
    return found;
}

Symbols Index::closure(Symbols functions, Symbols Entry::* edges) const {
    functions.erase(none);
    std::vector<SymbolId> pending(functions.begin(), functions.end());
    while (!pending.empty()) {
        const Entry& entry = entries_[pending.back()];
        pending.pop_back();
        for (const SymbolId next : entry.*edges) {
            if (functions.insert(next).second) pending.push_back(next);
        }
    }
    return functions;
}

bool Index::is_parallel(NodeId node) const {
    for (NodeId at = node; at != none; at = program_[at].parent) {
        if (parallel_statements_.contains(at)) return true;
    }
    return parallel_functions_.contains(program_.function_of(node));
}

NodeId Index::loop_around(NodeId node) const {
    NodeId at = program_[node].parent;
    while (at != none && !program_.is(at, Kind::For) && !program_.is(at, Kind::Loop)) at = program_[at].parent;
    return at;
}

}  // namespace layc::migrate
