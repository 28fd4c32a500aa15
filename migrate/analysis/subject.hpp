#pragma once

#include <optional>

#include "migrate/analysis/index.hpp"
#include "migrate/options.hpp"
#include "migrate/text/problems.hpp"

namespace layc::migrate {

/// A member of the element, or an anonymous union of members, in whatever configurations it has.
struct Column {
    std::string name;
    const Field* field = nullptr;
    /// The most bytes that it has in any configuration.
    std::int64_t size = 0;
    int rank = 0;
    /// Why it must stay in the array of structs, if it must.
    std::string obstacle;
    bool is_moved = false;
    bool is_split = false;
    /// Whether an earlier migration gave it a column.
    bool was_moved = false;
};

/// The array to migrate.
struct Subject {
    SymbolId array = none;
    std::string name;
    /// The name of the struct of arrays, with which all generated names start.
    std::string soa;
    /// The key of the elements' struct, and its name in C.
    std::string element;
    std::string element_text;
    std::vector<const Record*> definitions;
    std::vector<Column> columns;
    /// By the name of each member, an index into `columns`.
    std::map<std::string, std::size_t, std::less<>> column_indices;

    /// Whether it is declared as an array rather than a pointer.
    bool is_fixed = false;
    bool is_const = false;
    /// The struct that it is a member of.
    const Record* holder = nullptr;
    /// Whether there is only ever one such array, so that a global can hold its columns. Otherwise they lie beside
    /// each array, and a function that takes a pointer to an element takes them too.
    bool is_single = false;
    /// The one variable of the struct that it is a member of, if the columns are to be a global all the same.
    SymbolId only_holder = none;
    /// The variable or member for the columns, if an earlier migration declared it.
    SymbolId soa_symbol = none;

    /// How far this migration goes, which is at least as far as an earlier one went.
    Step last_step = Step::Accesses;
    /// Whether the array of structs is the one in use, but while one of `converting` runs.
    bool is_transitional = false;
    Symbols converting;
    /// Those, and all that they call.
    Symbols converted;

    /// Whether a function may run while the columns are in use; and whether it only ever does.
    bool may_see_columns(SymbolId function) const { return !is_transitional || converted.contains(function); }
    bool always_sees_columns(SymbolId function) const { return !is_transitional || converting.contains(function); }
    bool is_embedded() const { return is_fixed && holder != nullptr; }
    const Column* column(std::string_view member) const;
};

/// It fails if there is no such array, or several, or one of a form that cannot be migrated.
Subject find_subject(const Options& options, const Files& files, const Program& program);

/// The same array with its columns in a global, if it is a pointer in a struct of which the program has just one.
std::optional<Subject> as_single(Subject subject, const Program& program);

/// All that the analyses read, and where they report.
struct Context {
    const Options& options;
    const Files& files;
    const Program& program;
    const Index& index;
    Subject& subject;
    Problems& problems;

    const std::string& name(SymbolId symbol) const { return program.symbols[symbol].name; }
    bool is_element(const Type& type) const {
        return type.kind == Type::Kind::Record && type.record == subject.element;
    }
    bool points_to_element(TypeId type) const;
    bool points_to_void(TypeId type) const;
    /// Whether it names the array itself.
    bool is_array(NodeId node) const { return program.named(node) == subject.array; }
    /// Whether a migration of this array wrote the function, or the one that a node is in.
    bool is_generated(SymbolId function) const;
    bool is_in_generated(NodeId node) const { return is_generated(program.function_of(node)); }
    /// A local or parameter that is not static, and whose address nothing has.
    bool is_plain_local(SymbolId symbol) const;
    std::string callee_name(NodeId call) const;
    void refuse(NodeId node, std::string reason, std::string help = "") const;
};

}  // namespace layc::migrate
