#include "migrate/analysis/subject.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/suggestion.hpp"

namespace layc::migrate {
namespace {

bool holds_structs(const Program& program, const Symbol& symbol) {
    return symbol.kind != Symbol::Kind::Function && !symbol.declarations.empty() && !symbol.is_in_system_header &&
           program.inner(symbol.type).kind == Type::Kind::Record;
}

bool exists_once(const Program& program, const Symbol& variable) {
    return variable.kind == Symbol::Kind::Global ||
           (variable.kind == Symbol::Kind::Local &&
            (variable.is_static || program.symbols[variable.function].name == "main"));
}

class SubjectFinder {
public:
    SubjectFinder(const Options& options, const Files& files, const Program& program)
        : options_(options), files_(files), program_(program), problems_(files) {
        const std::size_t mark = options.array.find_last_of(":.>");
        subject_.name = options.array.substr(mark + 1);
        subject_.soa = subject_.name + "_SoA";
        if (mark != std::string::npos)
            scope_ = options.array.substr(0, options.array.find_last_not_of(":.->", mark) + 1);
        if (scope_.starts_with("struct ")) scope_.erase(0, scope_.find(' ') + 1);
    }

    Subject find() {
        subject_.array = choose();
        const Symbol& array = program_.symbols[subject_.array];
        subject_.element = program_.inner(array.type).record;
        subject_.is_fixed = program_.types[array.type].kind == Type::Kind::Array;
        subject_.is_const = program_.inner(array.type).is_const;
        subject_.holder = array.kind == Symbol::Kind::Field ? program_.record(array.record) : nullptr;
        subject_.is_single = exists_once(program_, array);
        for (const auto& [position, record] : program_.records) {
            if (record.key == subject_.element) subject_.definitions.push_back(&record);
        }
        check(array);
        const std::string& spelling = subject_.definitions.front()->spelling;
        subject_.element_text = spelling.empty() ? "struct " + subject_.name + "_element" : spelling;
        for (const Record* record : subject_.definitions) add_columns(*record);
        find_earlier_migration(array);
        return subject_;
    }

private:
    [[noreturn]] void stop(Position at, const std::string& reason, const std::string& help = "") {
        problems_.refuse(at, reason, help);
        throw Failure(problems_.render());
    }

    static Position place(const Symbol& symbol) { return symbol.declarations.front().name; }

    std::string scope_of(const Symbol& symbol) const {
        if (symbol.kind == Symbol::Kind::Field) return symbol.record + ".";
        if (symbol.function != none) return program_.symbols[symbol.function].name + ":";
        return files_.name(place(symbol).file) + ":";
    }

    /// A member may also be named through a variable of its struct, or a typedef of it.
    bool is_in_scope(const Symbol& symbol) const {
        const std::string scope = scope_of(symbol);
        if (scope_.empty() || scope.substr(0, scope.size() - 1) == scope_) return true;
        return symbol.kind == Symbol::Kind::Field && std::ranges::any_of(program_.symbols, [&](const Symbol& other) {
                   return other.name == scope_ && (program_.types[other.type].record == symbol.record ||
                                                   program_.inner(other.type).record == symbol.record);
               });
    }

    /// Whether a local is declared as an array, or is ever given what a call returns.
    bool has_own_memory(SymbolId local) const {
        for (NodeId id = 0; id < program_.size(); ++id) {
            const bool is_assigned = program_.is(id, Kind::Assign) && program_.named(id + 1) == local;
            if (!is_assigned && !(program_.is(id, Kind::Variable) && program_[id].symbol == local)) continue;
            if (program_.is(program_.uncast(program_.child(id, is_assigned ? 1 : 0)), Kind::Call)) return true;
        }
        return program_.types[program_.symbols[local].type].kind == Type::Kind::Array;
    }

    enum class Standing : std::uint8_t { Global, OfMain, Member, Local, Parameter };

    Standing standing(SymbolId id) const {
        const Symbol& symbol = program_.symbols[id];
        if (symbol.kind == Symbol::Kind::Global) return Standing::Global;
        if (symbol.kind == Symbol::Kind::Field) return Standing::Member;
        if (symbol.kind != Symbol::Kind::Local) return Standing::Parameter;
        return program_.symbols[symbol.function].name == "main" && has_own_memory(id) ? Standing::OfMain
                                                                                      : Standing::Local;
    }

    /// Those of a lower standing are most often aliases of the one with the highest.
    SymbolId choose() {
        for (const Standing wanted : {Standing::Global, Standing::OfMain, Standing::Member, Standing::Local}) {
            std::vector<SymbolId> found;
            for (SymbolId id = 0; id < static_cast<SymbolId>(program_.symbols.size()); ++id) {
                const Symbol& symbol = program_.symbols[id];
                if (symbol.name == subject_.name && holds_structs(program_, symbol) && is_in_scope(symbol) &&
                    standing(id) == wanted) {
                    found.push_back(id);
                }
            }
            if (found.size() == 1) return found.front();
            for (const SymbolId id : found) {
                const Symbol& symbol = program_.symbols[id];
                problems_.refuse(place(symbol), fmt::format("this is one of several arrays named '{}'", subject_.name),
                                 fmt::format("choose it with --array {}{}", scope_of(symbol), subject_.name));
            }
            if (!found.empty()) throw Failure(problems_.render());
        }
        fail_to_find();
    }

    [[noreturn]] void fail_to_find() {
        std::set<std::string> known;
        for (const Symbol& symbol : program_.symbols) {
            if (symbol.declarations.empty() || symbol.is_in_system_header) continue;
            if (symbol.kind != Symbol::Kind::Parameter && holds_structs(program_, symbol)) known.insert(symbol.name);
        }
        for (const Symbol& symbol : program_.symbols) {
            if (symbol.name != subject_.name || known.contains(symbol.name) || symbol.declarations.empty()) continue;
            if (holds_structs(program_, symbol)) {
                stop(place(symbol), fmt::format("'{}' is only a parameter", symbol.name),
                     "name the array that the callers pass");
            }
            stop(place(symbol),
                 fmt::format("'{}' is neither a one-dimensional array of structs nor a pointer to one", symbol.name));
        }
        const auto nearest = nearest_name(subject_.name, {known.begin(), known.end()});
        fail(fmt::format("the program has no array of structs named '{}'{}", options_.array,
                         nearest && *nearest != options_.array ? "; did you mean '" + *nearest + "'?" : ""));
    }

    void check(const Symbol& array) {
        const Position at = place(array);
        if (subject_.definitions.empty()) {
            stop(at, fmt::format("the struct of '{}' is not defined in the program's own files", array.name));
        }
        if (std::ranges::none_of(array.declarations, &Declaration::defines)) {
            stop(at, fmt::format("none of the files given defines '{}'", array.name),
                 "name all of the program's files");
        }
        if (program_.inner(array.type).is_volatile)
            stop(at, "the elements are volatile, so their addresses may matter");
        if (array.is_thread_local) stop(at, fmt::format("each thread has a '{}' of its own", array.name));
        if (subject_.is_embedded() && program_.types[array.type].size == 0) {
            stop(at, fmt::format("'{}' is a flexible array member, and leaves no room for columns", array.name));
        }
        std::vector<const Record*> records = subject_.definitions;
        if (subject_.holder != nullptr) records.push_back(subject_.holder);
        for (const Record* record : records) {
            const Position start = record->definition.start();
            if (record->is_union) stop(start, "this is a union, whose members share their memory");
            if (record->is_from_macro) stop(start, "a macro defines this struct", "write the definition out");
            if (record->is_in_function)
                stop(start, "this struct is defined in a function", "move it above the function");
        }
    }

    void add_columns(const Record& record) {
        for (const Field& field : record.fields) {
            const auto [entry, is_new] = subject_.column_indices.try_emplace(field.name, subject_.columns.size());
            if (is_new) subject_.columns.push_back({field.name, &field});
            Column& column = subject_.columns[entry->second];
            int rank = 0;
            for (TypeId type = field.type; program_.types[type].kind == Type::Kind::Array;
                 type = program_.types[type].inner) {
                ++rank;
            }
            if (program_.types[field.type].kind == Type::Kind::Array && field.largest_size == 0 &&
                field.is_in_first_parse) {
                stop(field.declaration.name, "the elements end in a flexible array member, and so differ in size");
            }
            column.rank = is_new || rank == column.rank ? rank : 0;
            column.size = std::max(column.size, field.largest_size);
            if (!field.obstacle.empty()) column.obstacle = field.obstacle;
            const bool is_elsewhere = field.is_from_macro || !record.definition.contains(field.declaration.name);
            const bool is_unconditional =
                files_[record.definition.file].outline.branch_at(record.definition.begin) ==
                files_[record.definition.file].outline.branch_at(field.declaration.name.offset);
            if (is_elsewhere && field.parses != record.parses && (is_unconditional || !field.is_from_macro)) {
                column.obstacle = "a macro or an included file declares it only in some configurations";
            }
            for (const std::string& name : field.names) {
                Column& other =
                    subject_.columns[subject_.column_indices.try_emplace(name, entry->second).first->second];
                if (&other != &column || column.field->is_anonymous_union != field.is_anonymous_union) {
                    other.obstacle = column.obstacle = "it is in a union only in some configurations";
                }
            }
        }
    }

    void find_earlier_migration(const Symbol& array) {
        const Record* earlier = program_.record(subject_.soa + "_t");
        for (SymbolId id = 0; id < static_cast<SymbolId>(program_.symbols.size()); ++id) {
            const Symbol& symbol = program_.symbols[id];
            if (symbol.name != subject_.soa || symbol.declarations.empty()) continue;
            if (earlier == nullptr)
                stop(place(symbol), fmt::format("the name '{}' is needed for the columns", symbol.name));
            const bool is_beside =
                symbol.kind == array.kind && symbol.function == array.function && symbol.record == array.record;
            if (subject_.is_single ? symbol.kind == Symbol::Kind::Global : is_beside) subject_.soa_symbol = id;
        }
        if (earlier == nullptr) return;
        const auto base = std::ranges::find(earlier->fields, "AoS", &Field::name);
        if (base != earlier->fields.end() && program_.inner(base->type).record != subject_.element) {
            stop(earlier->definition.start(), fmt::format("another array named '{}' has been migrated", array.name),
                 "rename one of them");
        }
        for (const Field& field : earlier->fields) {
            const auto found = subject_.column_indices.find(field.name);
            if (found == subject_.column_indices.end()) continue;
            Column& column = subject_.columns[found->second];
            const Outline& outline = files_[field.declaration.name.file].outline;
            const int name = outline.token_from(field.declaration.name.offset);
            column.was_moved = true;
            column.is_split = subject_.is_embedded() ? false : outline.word(name + 1) == "[";
        }
    }

    const Options& options_;
    const Files& files_;
    const Program& program_;
    Problems problems_;
    Subject subject_;
    std::string scope_;
};

}  // namespace

const Column* Subject::column(std::string_view member) const {
    const auto found = column_indices.find(member);
    return found == column_indices.end() ? nullptr : &columns[found->second];
}

Subject find_subject(const Options& options, const Files& files, const Program& program) {
    const Subject subject = SubjectFinder(options, files, program).find();
    const std::optional<Subject> single = as_single(subject, program);
    return single && single->soa_symbol != none ? *single : subject;
}

std::optional<Subject> as_single(Subject subject, const Program& program) {
    if (subject.holder == nullptr || subject.is_fixed || subject.soa_symbol != none) return std::nullopt;
    const auto is_holder = [&](TypeId type) {
        while (program.types[type].kind == Type::Kind::Array) type = program.types[type].inner;
        return program.types[type].record == subject.holder->key;
    };
    for (SymbolId id = 0; id < static_cast<SymbolId>(program.symbols.size()); ++id) {
        const Symbol& symbol = program.symbols[id];
        if (symbol.kind == Symbol::Kind::Global && symbol.name == subject.soa) subject.soa_symbol = id;
        if (!is_holder(symbol.type)) continue;
        if (subject.only_holder != none || !exists_once(program, symbol) ||
            program.types[symbol.type].kind == Type::Kind::Array ||
            std::ranges::none_of(symbol.declarations, &Declaration::defines)) {
            return std::nullopt;
        }
        subject.only_holder = id;
    }
    // Others could be made as literals, or on the heap.
    for (NodeId id = 0; id < program.size(); ++id) {
        const bool is_literal = program.is(id, Kind::Expression) && is_holder(program[id].type);
        if (is_literal) return std::nullopt;
        if (!program.is(id, Kind::Sizeof) || !is_holder(program[id].symbol)) continue;
        NodeId call = id;
        while (program.is(program[call].parent, Kind::Binary) || program.is(program[call].parent, Kind::Parentheses))
            call = program[call].parent;
        call = program[call].parent;
        if (!program.is(call, Kind::Call) || (program.is_pointer(call) && !program.is_discarded(call)))
            return std::nullopt;
    }
    subject.holder = nullptr;
    subject.is_single = true;
    return subject.only_holder == none ? std::nullopt : std::optional(subject);
}

bool Context::points_to_element(TypeId type) const {
    return program.types[type].kind == Type::Kind::Pointer && is_element(program.inner(type));
}

bool Context::points_to_void(TypeId type) const {
    return program.types[type].kind == Type::Kind::Pointer && program.inner(type).kind == Type::Kind::Void;
}

bool Context::is_generated(SymbolId function) const {
    return function != none && name(function).starts_with(subject.soa) && name(function)[subject.soa.size()] == '_';
}

bool Context::is_plain_local(SymbolId symbol) const {
    return symbol != none && program.symbols[symbol].function != none && !program.symbols[symbol].is_static &&
           !index[symbol].is_address_taken;
}

std::string Context::callee_name(NodeId call) const {
    return program[call].symbol == none ? "a function pointer" : "'" + name(program[call].symbol) + "'";
}

void Context::refuse(NodeId node, std::string reason, std::string help) const {
    problems.refuse(program.at(node), std::move(reason), std::move(help));
}

}  // namespace layc::migrate
