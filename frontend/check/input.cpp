// A statement of an interactive session, as a kernel that takes the live variables and hands back their new values.
#include <algorithm>

#include "frontend/check/checker.hpp"
#include "frontend/session.hpp"

namespace layc::frontend {
namespace {

const ast::Statement* find_return(const ast::Statement& statement) {
    if (statement.kind == ast::Statement::Kind::Return) return &statement;
    for (const ast::Block& block : statement.blocks) {
        for (const ast::Statement& inner : block) {
            if (const ast::Statement* found = find_return(inner)) return found;
        }
    }
    return nullptr;
}

typed::Expression use_of(const typed::Function& function, int id) {
    return {.kind = typed::Expression::Kind::Variable,
            .type = function.variables[id].type,
            .location = function.location,
            .mark = function.location,
            .index = id};
}

typed::Statement call_of(Operation operation, std::vector<typed::Expression> operands, Location location) {
    const typed::Expression call{.kind = typed::Expression::Kind::Operator,
                                 .type = {typed::Type::Kind::Nothing},
                                 .location = location,
                                 .mark = location,
                                 .operands = std::move(operands),
                                 .operation = operation};
    return {typed::Statement::Kind::Evaluate, location, {call}};
}

}  // namespace

typed::Function Checker::input(const Input& written) {
    using Role = typed::Variable::Role;
    const Location location = written.kernel.location;
    function_ = {.name = written.kernel.text, .location = location, .is_kernel = true, .records = &records_};
    open_scope();
    std::vector<int> changed;
    for (const LiveVariable& variable : written.variables) {
        if (!variable.is_used) continue;
        const Type declared = type(variable.type);
        const int id = declare(variable.name, declared, Role::Local, variable.is_mutable && declared.is_array());
        if (variable.is_mutable && declared.is_value()) changed.push_back(id);
    }
    // It gets its type once the statement is checked.
    const bool makes_array = declares_array(written.statement);
    const int made = makes_array ? declare({"", location}, {}, Role::Local, true) : 0;
    function_.parameter_count = function_.variables.size();

    open_scope();
    for (const LiveVariable& variable : written.variables) {
        if (!variable.is_used) declare(variable.name, type(variable.type), Role::Local, false);
    }
    Expressions results;
    for (const int parameter : changed) {
        const typed::Variable given = function_.variables[parameter];
        const int copy = declare({given.name, given.location}, given.type, Role::Local, true);
        function_.body.push_back({.kind = typed::Statement::Kind::Define,
                                  .location = location,
                                  .expressions = {use_of(function_, parameter)},
                                  .variable = copy});
        results.push_back(use_of(function_, copy));
    }

    open_scope();
    const std::optional<int> outcome = input_statement(written.statement);
    if (function_.has_errors) {
        // The emitter leaves such a kernel alone.
        function_.result = {};
        return std::move(function_);
    }
    if (makes_array) {
        typed::Variable& parameter = function_.variables[made];
        parameter = function_.variables[*outcome];
        parameter.name = "new_" + parameter.name;
        parameter.is_mutable = parameter.is_reshaped = true;
        function_.body.push_back(
            call_of(Operation::Swap, {use_of(function_, *outcome), use_of(function_, made)}, location));
    } else if (outcome) {
        results.push_back(use_of(function_, *outcome));
    }
    if (!results.empty()) return_all(std::move(results));
    return std::move(function_);
}

bool Checker::declares_array(const ast::Statement& written) {
    if (written.kind != ast::Statement::Kind::Variable) return false;
    const ast::Binding& binding = *written.binding;
    if (binding.value ? binding.value->kind != ast::Expression::Kind::Call : !binding.type) return false;
    const Global* global = declarations_.find(binding.value ? binding.value->text : binding.type->name.text);
    return global != nullptr && global->kind() == ast::Declaration::Kind::Array;
}

std::optional<int> Checker::input_statement(const ast::Statement& written) {
    if (const ast::Statement* stray = find_return(written)) {
        error(stray->location, "'return' is not inside a 'fn' or a kernel").help("an expression alone shows its value");
        return std::nullopt;
    }
    typed::Statement& checked = function_.body.emplace_back(typed::Statement{.location = written.location});
    if (written.kind != ast::Statement::Kind::Evaluate) {
        statement(written, checked);
        return written.kind == ast::Statement::Kind::Variable ? std::optional(checked.variable) : std::nullopt;
    }
    Expression shown = expression(written.expressions[0]);
    if (shown.type.kind == Type::Kind::Nothing || shown.type.is_array()) {
        checked.kind = shown.type.is_array() ? typed::Statement::Kind::Nested : typed::Statement::Kind::Evaluate;
        checked.expressions.push_back(std::move(shown));
        checked.blocks.emplace_back();
        return std::nullopt;
    }
    if (shown.type.kind == Type::Kind::String || holds_list(shown.type)) {
        checked = call_of(Operation::Print, {std::move(shown)}, written.location);
        return std::nullopt;
    }
    checked.kind = typed::Statement::Kind::Define;
    const Type type = checked.expressions.emplace_back(settle(std::move(shown))).type;
    checked.variable = declare({"", written.location}, type, typed::Variable::Role::Local, false);
    return checked.variable;
}

void Checker::return_all(Expressions values) {
    ir::Record record{.name = function_.name + "_values", .location = function_.location};
    Expression all{.kind = Expression::Kind::Record, .location = function_.location, .mark = function_.location};
    for (const Expression& value : values) {
        all.slots.push_back(static_cast<int>(record.fields.size()));
        record.fields.push_back({"value" + std::to_string(record.fields.size()), value.type.data});
    }
    all.type = function_.result = Type::of({.record = static_cast<int>(records_.size())});
    all.operands = std::move(values);
    declarations_.module.records.push_back(std::move(record));
    function_.body.push_back({typed::Statement::Kind::Return, function_.location, {std::move(all)}});
    function_.return_count = 1;
}

}  // namespace layc::frontend
