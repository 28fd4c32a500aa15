// The names that a program declares. Each is checked when it is first needed, so that they may come in any order.
#pragma once

#include <map>
#include <set>

#include "frontend/loader.hpp"
#include "frontend/workspace.hpp"

namespace layc::frontend {

struct Global {
    enum class State { Unchecked, InProgress, Valid, Invalid };

    const ast::Declaration* declaration = nullptr;
    ast::Name name;
    State state = State::Unchecked;
    /// What `-D` gives a constant.
    const ast::Expression* replacement = nullptr;
    /// One of these, by the kind of declaration.
    typed::Expression value;
    typed::Type type;
    std::unique_ptr<typed::Function> function;

    ast::Declaration::Kind kind() const { return declaration->kind; }
    bool is_type() const;
    bool is_function() const;
    /// As in "a constant".
    std::string_view description() const;
};

/// Measures of a record or another type of data, which are known before it is expanded.
struct DataSize {
    std::size_t leaves = 1;
    std::int64_t scalars = 1;
    /// The most inner indices of any leaf.
    std::size_t rank = 0;
    int depth = 0;
    bool has_list = false;
};

class Declarations {
public:
    /// Finds the prelude's declarations on demand.
    using Supplier = std::function<const ast::Declaration*(const std::string&)>;

    Declarations(ir::Module& module, Workspace& workspace, Supplier supplier = {})
        : module(module), workspace(workspace), supplier_(std::move(supplier)) {}

    /// Checks everything, adds records, constants and array types to the module, and returns the kernels.
    std::vector<const typed::Function*> check(const Program& program);

    const Global* find(const std::string& name);
    /// Checks the declaration of a name that `find` knows. Null if that has an error, which has then been reported.
    const Global* resolve(const ast::Name& use);
    /// Whether an earlier error may explain why this name is unknown.
    bool may_be_declared(const std::string& name) const { return is_incomplete_ || doubtful_.contains(name); }
    std::vector<std::string> names(const std::function<bool(const Global&)>& wanted) const;
    /// Whether it is still worth searching for what a wrong name may have meant.
    bool suggests() const;
    /// Reports that there is no such `what`, with the nearest of the candidates.
    Diagnostic& report_unknown(const ast::Name& name, const std::string& message,
                               const std::function<std::vector<std::string>()>& candidates);

    bool is_prelude() const { return supplier_ != nullptr; }
    DataSize size_of(const ir::DataType& type) const;
    /// The one type of lists with this item and bound.
    ir::DataType list_of(const ir::DataType& item, std::int64_t bound, Location location);
    /// Reports a type that is past a limit.
    bool check_size(const DataSize& size, Location location);

    ir::Module& module;
    Workspace& workspace;

private:
    void declare(const ast::Declaration& declaration);
    void replace(const ast::Binding& definition);
    void report_cycle(const Global& global, Location use);
    bool check_global(Global& global);
    bool check_constant(Global& global);
    bool check_record(Global& global);
    bool check_array(Global& global);
    void export_constant(const Global& global);
    void add_record(Global& global, ir::Record record, const DataSize& size);
    // boundaries.cpp
    /// One for each axis, or none if the declaration has no `boundary`.
    std::vector<Boundary> check_boundaries(const ast::Binding& array, int rank);
    void refuse_boundaries(const ast::Binding& field);
    // named_types.cpp
    bool check_enum(Global& global);
    bool check_extern(Global& global);

    Supplier supplier_;
    std::map<std::string, Global> globals_;
    std::set<std::string> doubtful_;
    bool is_incomplete_ = false;
    std::vector<DataSize> record_sizes_;
    /// The declarations that wait for one another, each with the use that led to it.
    std::vector<ast::Name> waiting_;
};

}  // namespace layc::frontend
