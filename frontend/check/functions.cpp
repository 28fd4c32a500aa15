// A function's signature, and the variables that are in scope.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/checker.hpp"

namespace layc::frontend {
namespace {

using StatementKind = ast::Statement::Kind;

bool breaks_out(const ast::Block& block) {
    return std::ranges::any_of(block, [](const ast::Statement& statement) {
        if (statement.kind == StatementKind::While || statement.kind == StatementKind::For) return false;
        return statement.kind == StatementKind::Break || std::ranges::any_of(statement.blocks, breaks_out);
    });
}

bool never_ends(const ast::Block& block) {
    return std::ranges::any_of(block, [](const ast::Statement& statement) {
        const auto tests = [&](std::string_view literal) {
            const ast::Expression& condition = statement.expressions[0];
            return condition.kind == ast::Expression::Kind::Boolean && condition.text == literal;
        };
        switch (statement.kind) {
            case StatementKind::Invalid:
            case StatementKind::Return: return true;
            case StatementKind::Assert: return tests("false");
            case StatementKind::While: return tests("true") && !breaks_out(statement.blocks[0]);
            case StatementKind::If:
            case StatementKind::Nested:
                return statement.blocks.size() > statement.expressions.size() &&
                       std::ranges::all_of(statement.blocks, never_ends);
            default: return false;
        }
    });
}

}  // namespace

Diagnostic& Checker::error(Location location, std::string message) {
    fail();
    return declarations_.workspace.diagnostics.error(location, std::move(message));
}

typed::Expression Checker::fail() {
    ++failures_;
    function_.has_errors = true;
    return {};
}

typed::Expression Checker::fail(Location location, std::string message) {
    error(location, std::move(message));
    return {};
}

typed::Function Checker::function(const ast::Declaration& declaration) {
    function_ = {.name = declaration.names[0].text,
                 .location = declaration.names[0].location,
                 .doc = declaration.doc,
                 .is_kernel = declaration.kind == ast::Declaration::Kind::Kernel,
                 .is_fast = declaration.is_fast,
                 .is_prelude = declarations_.is_prelude(),
                 .records = &records_,
                 .parameter_count = declaration.members.size()};
    open_scope();
    for (const ast::Binding& parameter : declaration.members) add_parameter(parameter);
    if (declaration.binding.type) function_.result = value_type(*declaration.binding.type, "a result");
    if (declaration.binding.type && function_.is_kernel)
        function_.result = without_list(function_.result, declaration.binding.type->location, "a kernel's result");
    function_.body = block(declaration.body);
    if (function_.result.is_value() && !never_ends(declaration.body)) {
        error(declaration.end, fmt::format("'{}' can reach its end without returning a value", function_.name))
            .note(declaration.binding.type->location, "its result is declared here");
    }
    return std::move(function_);
}

void Checker::add_parameter(const ast::Binding& parameter) {
    Type declared = type(*parameter.type);
    if (function_.is_kernel) declared = without_list(declared, parameter.type->location, "a kernel's parameter");
    if (parameter.is_mut && function_.is_kernel && declared.is_value()) {
        error(parameter.name.location, "only an array can be a 'mut' parameter of a kernel")
            .help("return the new value instead");
    }
    typed::Constant default_value;
    if (parameter.value && (parameter.is_mut || declared.is_array())) {
        error(parameter.value->location, "an array or a 'mut' parameter cannot have a default");
    } else if (parameter.value) {
        default_value = evaluate(coerce(value(*parameter.value), declared, "the default"), "a default");
    }
    const int id = declare(parameter.name, declared, typed::Variable::Role::Parameter, parameter.is_mut);
    function_.variables[id].default_value = std::move(default_value);
    function_.variables[id].doc = parameter.doc;
}

int Checker::declare(const ast::Name& name, Type type, typed::Variable::Role role, bool is_mutable) {
    const auto earlier = name.text.empty() || name.text == "_" ? std::nullopt : find_local(name.text);
    if (earlier && locals_[*earlier].scope == scopes_.size()) {
        error(name.location, fmt::format("'{}' is already declared here", name.text))
            .note(function_.variables[*earlier].location, "this is the first");
    }
    const int id = static_cast<int>(locals_.size());
    locals_.push_back({.is_missing = type.is_error(), .scope = scopes_.size()});
    function_.variables.push_back({name.text, name.location, std::move(type), role, is_mutable});
    visible_[name.text].push_back(id);
    scopes_.back().push_back(id);
    return id;
}

void Checker::close_scope() {
    for (const int id : scopes_.back()) visible_[function_.variables[id].name].pop_back();
    scopes_.pop_back();
}

std::optional<int> Checker::find_local(const std::string& name) const {
    const auto found = visible_.find(name);
    if (found == visible_.end() || found->second.empty()) return std::nullopt;
    return found->second.back();
}

bool Checker::may_be_declared(const std::string& name) const {
    return doubtful_.contains(name) || declarations_.may_be_declared(name);
}

}  // namespace layc::frontend
