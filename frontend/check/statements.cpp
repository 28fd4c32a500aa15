// Statements other than loops.
#include <fmt/core.h>

#include "frontend/check/checker.hpp"
#include "frontend/constants.hpp"
#include "frontend/limits.hpp"

namespace layc::frontend {

using typed::Statement;

typed::Block Checker::block(const ast::Block& written) {
    // An error inside leaves out its own statement, and not those around it.
    const int outer_failures = failures_;
    typed::Block result;
    open_scope();
    for (const ast::Statement& item : written) {
        const DepthGuard guard(declarations_.workspace.depth, item.location);
        Statement checked{.location = item.location};
        if (statement(item, checked)) result.push_back(std::move(checked));
    }
    close_scope();
    failures_ = outer_failures;
    return result;
}

bool Checker::statement(const ast::Statement& written, Statement& result) {
    const int before = failures_;
    switch (written.kind) {
        case ast::Statement::Kind::Invalid:
            for (const ast::Name& name : written.names) doubtful_.insert(name.text);
            fail();
            break;
        case ast::Statement::Kind::Variable:
            variable(*written.binding, result);
            locals_[result.variable].is_missing |= failures_ != before;
            break;
        case ast::Statement::Kind::Assign: assignment(written, result); break;
        case ast::Statement::Kind::Evaluate: evaluation(written.expressions[0], result); break;
        case ast::Statement::Kind::If:
        case ast::Statement::Kind::Nested:
            result.kind = written.kind == ast::Statement::Kind::If ? Statement::Kind::If : Statement::Kind::Nested;
            for (const ast::Expression& test : written.expressions) result.expressions.push_back(condition(test));
            for (const ast::Block& body : written.blocks) result.blocks.push_back(block(body));
            break;
        case ast::Statement::Kind::While:
        case ast::Statement::Kind::For: loop(written, result); break;
        case ast::Statement::Kind::Break:
        case ast::Statement::Kind::Continue:
            result.kind =
                written.kind == ast::Statement::Kind::Break ? Statement::Kind::Break : Statement::Kind::Continue;
            jump(written);
            break;
        case ast::Statement::Kind::Return: return_statement(written, result); break;
        case ast::Statement::Kind::Assert:
            result.kind = Statement::Kind::Assert;
            result.expressions.push_back(condition(written.expressions[0]));
            if (written.expressions.size() > 1) result.expressions.push_back(expression(written.expressions[1]));
            break;
    }
    return failures_ == before;
}

typed::Expression Checker::condition(const ast::Expression& written) {
    return coerce(value(written), Type::of(ir::Scalar::Bool), "a condition");
}

void Checker::variable(const ast::Binding& binding, Statement& result) {
    const std::string what = fmt::format("'{}'", binding.name.text);
    Type declared = binding.type ? type(*binding.type) : Type{};
    const bool is_call = binding.value && binding.value->kind == ast::Expression::Kind::Call;
    const Global* array = is_call ? declarations_.find(binding.value->text) : nullptr;
    result.kind = Statement::Kind::Define;
    bool has_default_type = false;
    bool is_copy = false;
    if (array != nullptr && array->kind() == ast::Declaration::Kind::Array) {
        Expression made{.type = new_array(*binding.value, *array, result), .location = binding.value->location};
        declared = binding.type ? coerce(std::move(made), declared, what).type : made.type;
    } else if (binding.value) {
        Expression given = value(*binding.value);
        has_default_type = !binding.type && given.type.is_untyped();
        if (const Expression* root = root_of(given))
            is_copy = function_.variables[locate(*root, 0).variable].type.is_array();
        result.expressions.push_back(binding.type ? coerce(std::move(given), declared, what)
                                                  : settle(std::move(given)));
        if (!binding.type) declared = result.expressions[0].type;
    } else if (!binding.is_mut || !binding.type) {
        error(binding.name.location, what + (binding.is_mut ? " needs a type or a value" : " needs a value"));
    } else if (declared.is_array() && !declared.array_type) {
        error(binding.type->location, "a new array needs a named type, which gives it a layout")
            .help(fmt::format("declare 'array Name: {};', and write 'var {} = Name(...);'", spell(declared),
                              binding.name.text));
    } else if (declared.is_array()) {
        note_serial_work(binding.name.location, "making an array");
        result.kind = Statement::Kind::NewArray;
        const auto zero = frontend::make_constant(ir::Scalar::I64, 0);
        result.expressions.assign(declared.rank, make_constant(zero, {ir::Scalar::I64}, result.location));
    } else {
        const auto defaults = frontend::make_constant(leaves_of(records_, {.type = declared.data}));
        result.expressions.push_back(make_constant(defaults, declared.data, result.location));
    }
    declared = without_list(declared, binding.name.location, binding.is_mut ? "a 'var'" : "a 'let'");
    result.variable = declare(binding.name, declared, typed::Variable::Role::Local, binding.is_mut);
    locals_[result.variable].has_default_type = has_default_type;
    locals_[result.variable].is_copy = is_copy;
}

typed::Type Checker::new_array(const ast::Expression& written, const Global& array, Statement& result) {
    result.kind = Statement::Kind::NewArray;
    if (declarations_.resolve({written.text, written.mark}) == nullptr) return abandon(written).type;
    note_serial_work(written.mark, "making an array");
    check_plain_arguments(written, array.type.rank, array.type.rank);
    for (const ast::Expression& extent : written.operands) result.expressions.push_back(integer(extent, "an extent"));
    return array.type;
}

/// Assigning to an unknown name is a declaration in other languages, so its later uses are not reported.
typed::Expression Checker::assigned_place(const ast::Statement& written) {
    const ast::Expression& left = written.expressions[0];
    if (written.operation || left.kind != ast::Expression::Kind::Name || visible_.contains(left.text) ||
        may_be_declared(left.text) || declarations_.find(left.text) != nullptr || find_builtin_constant(left.text)) {
        return expression(left);
    }
    report_misspelled(left).help(fmt::format("to declare it, write 'var {0} = ...' or 'let {0} = ...'", left.text));
    doubtful_.insert(left.text);
    return {};
}

/// After `var total = 0;`, adding a float is a fault of the declaration.
bool Checker::check_default_type(const Expression& place, const Expression& given) {
    if (place.kind != Expression::Kind::Variable || !locals_[place.index].has_default_type) return true;
    if (!given.type.is_scalar() || !place.type.is_scalar() || !is_float(given.type.data.scalar)) return true;
    if (is_float(place.type.data.scalar) && (given.type.is_untyped() || given.type == place.type)) return true;
    const typed::Variable& variable = function_.variables[place.index];
    error(given.location,
          fmt::format("'{}' is {}, but this is {}", variable.name, spell(place.type), spell(given.type)))
        .note(variable.location, fmt::format("it has the type of its literal: to change that, write 'var {}: {} = ...'",
                                             variable.name, name_of(given.type.data.scalar)));
    return false;
}

void Checker::assignment(const ast::Statement& written, Statement& result) {
    result.kind = Statement::Kind::Assign;
    result.operation = written.operation;
    Expression place = assigned_place(written);
    if (place.type.is_array()) {
        error(written.location, "a whole array cannot be assigned").help("use 'copy(from, to)' or 'swap(a, b)'");
        return;
    }
    Expression given = value(written.expressions[1]);
    const std::string what = fmt::format("'{}='", written.operation ? info(*written.operation).name : "");
    if (!require_mutable(place, what) || given.type.is_error() || !check_default_type(place, given)) return;
    if (!written.operation) {
        given = coerce(std::move(given), place.type, "the left side");
    } else if (!check_domain(*written.operation, place.type, place.location)) {
        return;
    } else if (!is_shift(*written.operation)) {
        given = spread(std::move(given), place.type, what + " here");
    } else if (check_domain(*written.operation, given.type, given.location)) {
        given = settle(std::move(given));
    }
    result.expressions.push_back(std::move(place));
    result.expressions.push_back(std::move(given));
}

void Checker::evaluation(const ast::Expression& written, Statement& result) {
    result.kind = Statement::Kind::Evaluate;
    const Expression& done = result.expressions.emplace_back(expression(written));
    if (done.type.is_error() || done.type.kind == Type::Kind::Nothing || done.callee != nullptr) return;
    if (done.kind == Expression::Kind::Operator && done.operation == Operation::Pop) return;
    Diagnostic& diagnostic = error(written.location, "this value is not used");
    if (written.kind == ast::Expression::Kind::Operator && written.operation == Operation::Equal) {
        diagnostic.help("'==' compares: assign with '='");
    } else if (done.type == function_.result || (done.type.is_untyped() && function_.result.is_value())) {
        diagnostic.help("to return it, write 'return' before it");
    }
}

void Checker::return_statement(const ast::Statement& written, Statement& result) {
    result.kind = Statement::Kind::Return;
    ++function_.return_count;
    if (is_in_parallel_loop()) {
        error(written.location, "'return' is not allowed in a parallel loop")
            .help("keep the answer in a 'var' with 'min=', 'max=' or '|=', and return it after the loop");
    }
    const std::string what = fmt::format("the result of '{}'", function_.name);
    if (written.expressions.empty()) {
        if (function_.result.is_value())
            error(written.location, fmt::format("{} needs {}", what, spell(function_.result)));
        return;
    }
    Expression given = value(written.expressions[0]);
    if (function_.result.kind != Type::Kind::Nothing) {
        result.expressions.push_back(coerce(std::move(given), function_.result, what));
    } else if (!given.type.is_error()) {
        error(given.location, fmt::format("'{}' has no result type, so it cannot return a value", function_.name))
            .note(function_.location,
                  fmt::format("add '-> {}' after its parameters", spell(Type::of(given.type.data))));
    }
}

}  // namespace layc::frontend
