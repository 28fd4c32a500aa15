// Names, fields, indices, and the other expressions that are neither operators nor calls.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/checker.hpp"
#include "frontend/check/foreign_names.hpp"
#include "frontend/constants.hpp"
#include "frontend/limits.hpp"

namespace layc::frontend {
namespace {

using typed::Expression;
using Kind = Expression::Kind;
using Written = ast::Expression::Kind;

/// What messages call an array: `xs`, `event.hits`.
std::string source_name(const ast::Expression& written) {
    if (written.kind == Written::Index) return source_name(written.operands[0]);
    if (written.kind == Written::Member) return source_name(written.operands[0]) + "." + written.text;
    return written.kind == Written::Name ? written.text : written.text.empty() ? "[...]" : written.text + "(...)";
}

std::string count_of_indices(std::size_t count) {
    return fmt::format("{} {}", count, count == 1 ? "index" : "indices");
}

}  // namespace

Expression Checker::expression(const ast::Expression& written) {
    const DepthGuard guard(declarations_.workspace.depth, written.mark);
    switch (written.kind) {
        case Written::Invalid: break;
        case Written::Number: return numeral(written);
        case Written::Boolean:
            return make_constant(frontend::make_constant(ir::Scalar::Bool, written.text == "true" ? 1 : 0),
                                 {ir::Scalar::Bool}, written.location);
        case Written::String:
            return {
                .kind = Kind::String, .type = {Type::Kind::String}, .location = written.location, .text = written.text};
        case Written::Name: return name(written);
        case Written::Operator: return apply(written.operation, written);
        case Written::Conditional: return conditional(written);
        case Written::Member: return member(written);
        case Written::Index: return index(written);
        case Written::Call:
        case Written::MethodCall: return call(written);
        case Written::FixedArray: return fixed_array(written);
    }
    return fail();
}

Expression Checker::numeral(const ast::Expression& written) {
    try {
        return make_literal({parse_number(written.text)}, {}, written.location);
    } catch (const NumberError& problem) {
        return fail(problem, written.location);
    }
}

Expression Checker::require_value(Expression expression) {
    switch (expression.type.kind) {
        case Type::Kind::Nothing:
            return fail(expression.location, "a value is needed here, but this call returns none");
        case Type::Kind::String: return fail(expression.location, "a string can only be given to 'print' or 'assert'");
        case Type::Kind::Array:
            error(expression.location, fmt::format("a value is needed here, but '{}' is a whole array",
                                                   function_.variables[expression.index].name))
                .help("work on its elements in a loop, as in 'for x in xs { total += x; }', or use 'copy(from, to)'");
            return {};
        default: return expression;
    }
}

Expression Checker::require_integer(Expression result, std::string_view what) {
    if (result.type.is_error() || result.type.is_integer()) return settle(std::move(result));
    Diagnostic& diagnostic =
        error(result.location, fmt::format("{} must be an integer, but this is {}", what, spell(result.type)));
    if (result.type.is_scalar() && ir::is_float(result.type.data.scalar)) {
        diagnostic.help(
            "'i64(...)' drops its fraction; to keep that, count in whole steps and scale them: '0.1 * f64(i)'");
    } else if (result.type.is_scalar() || is_enum(result.type)) {
        diagnostic.help("convert it with 'i64(...)'");
    }
    return {};
}

Expression Checker::name(const ast::Expression& written) {
    if (const auto id = find_local(written.text)) {
        if (locals_[*id].is_missing) fail();
        Expression result = make(Kind::Variable, function_.variables[*id].type, written, {});
        result.index = *id;
        return result;
    }
    if (const Global* global = declarations_.find(written.text)) {
        if (global->kind() != ast::Declaration::Kind::Constant) {
            if (global->is_type() && declarations_.resolve({written.text, written.mark}) == nullptr) return fail();
            error(written.mark, fmt::format("'{}' is {}, not a value", written.text, global->description()))
                .note(global->name.location, "it is declared here");
            return {};
        }
        if (declarations_.resolve({written.text, written.mark}) == nullptr) return fail();
        Expression result = global->value;
        result.location = result.mark = written.location;
        return result;
    }
    if (const auto number = find_builtin_constant(written.text))
        return make_literal({real_number(*number)}, {}, written.location);
    return report_unknown_name(written);
}

std::string Checker::qualified_name(const std::string& name) const {
    if (lay_spelling(name) == "pi") return "pi";
    for (const ir::Record& record : records_) {
        if (std::ranges::count(record.cases, name) != 0) return record.name + "." + name;
    }
    for (const std::vector<int>& scope : scopes_) {
        for (const int id : scope) {
            const typed::Variable& variable = function_.variables[id];
            if (!variable.type.is_value() || !variable.type.data.record || !variable.type.data.extents.empty())
                continue;
            if (std::ranges::count(records_[*variable.type.data.record].fields, name, &ir::Field::name) != 0) {
                return variable.name + "." + name;
            }
        }
    }
    return {};
}

Expression Checker::report_unknown_name(const ast::Expression& written) {
    if (may_be_declared(written.text)) return fail();
    if (find_builtin(written.text) || find_scalar(written.text)) {
        Diagnostic& diagnostic =
            error(written.mark, fmt::format("'{0}' is not a value: call it, as in '{0}(x)'", written.text));
        if (find_scalar(written.text))
            diagnostic.help(
                fmt::format("for a new array, declare 'array Values: {}[];' and write 'Values(n)'", written.text));
        return {};
    }
    if (is_foreign_module(written.text)) {
        error(written.mark, fmt::format("unknown name '{}'", written.text))
            .help("built-in functions and constants stand alone, as in 'sqrt(2 * pi)'");
        return {};
    }
    if (visible_.contains(written.text)) {
        const auto ended = std::find_if(function_.variables.rbegin(), function_.variables.rend(),
                                        [&](const typed::Variable& variable) { return variable.name == written.text; });
        error(written.mark, fmt::format("'{}' is unknown here, because its block has ended", written.text))
            .note(ended->location, "it is declared here");
        return {};
    }
    report_misspelled(written);
    return {};
}

Diagnostic& Checker::report_misspelled(const ast::Expression& written) {
    const std::string unknown = fmt::format("unknown name '{}'", written.text);
    if (const std::string meant = declarations_.suggests() ? qualified_name(written.text) : ""; !meant.empty()) {
        return error(written.mark, fmt::format("{}; did you mean '{}'?", unknown, meant));
    }
    fail();
    return declarations_.report_unknown({written.text, written.mark}, unknown, [&] {
        std::vector<std::string> names;
        for (const std::vector<int>& scope : scopes_) {
            for (const int id : scope) names.push_back(function_.variables[id].name);
        }
        const auto is_constant = [](const Global& global) { return global.kind() == ast::Declaration::Kind::Constant; };
        std::ranges::copy(declarations_.names(is_constant), std::back_inserter(names));
        names.insert(names.end(), {"true", "false", "pi", "inf", "nan"});
        return names;
    });
}

Expression Checker::member(const ast::Expression& written) {
    if (auto chosen = enum_case(written)) return std::move(*chosen);
    if (const ast::Expression& digits = written.operands[0]; digits.kind == Written::Number) {
        return fail(written.location, fmt::format("a number needs a digit after its point: write '{}.0'", digits.text));
    }
    Expression record = expression(written.operands[0]);
    if (record.type.is_error()) return {};
    const std::string missing = fmt::format("{} has no field '{}'", spell(record.type), written.text);
    const bool has_elements = record.type.is_array() || !record.type.data.extents.empty() || is_list(record.type);
    if (has_elements || !record.type.data.record || records_[*record.type.data.record].fields[0].name.empty()) {
        Diagnostic& diagnostic = error(written.mark, missing);
        const bool means_length = written.text == "len" || written.text == "length" || written.text == "size";
        const Type element = is_list(record.type) ? item_of(record.type) : record.type;
        if (has_elements && (means_length || element.data.record)) {
            diagnostic.help(fmt::format(means_length ? fmt::runtime("its length is 'len({0})'")
                                                     : fmt::runtime("pick an element first, as in '{0}[i].{1}'"),
                                        source_name(written.operands[0]), written.text));
        }
        return {};
    }
    const ir::Record& declared = records_[*record.type.data.record];
    int first_leaf = 0;
    for (const ir::Field& field : declared.fields) {
        const int leaf_count = static_cast<int>(declarations_.size_of(field.type).leaves);
        if (field.name == written.text) {
            Expression result = make(Kind::Member, Type::of(field.type), written, {});
            result.has_effects = record.has_effects;
            result.operands.push_back(std::move(record));
            result.index = first_leaf;
            result.leaf_count = leaf_count;
            return result;
        }
        first_leaf += leaf_count;
    }
    const auto fields = [&] {
        std::vector<std::string> names;
        for (const ir::Field& field : declared.fields) names.push_back(field.name);
        return names;
    };
    const Global* method = declarations_.find(written.text);
    Diagnostic& diagnostic = declarations_.report_unknown({written.text, written.mark}, missing, fields)
                                 .note(declared.location, fmt::format("'{}' is declared here", declared.name));
    if (method != nullptr && method->is_function()) {
        diagnostic.help(fmt::format("to call the function, write '.{}()'", written.text));
    }
    return fail();
}

Expression Checker::index(const ast::Expression& written) {
    Expressions operands;
    operands.push_back(expression(written.operands[0]));
    for (const auto& one : std::span(written.operands).subspan(1)) operands.push_back(integer(one, "an index"));
    const Type whole = operands[0].type;
    if (whole.is_error()) return {};

    const std::string array = source_name(written.operands[0]);
    if (is_list(whole)) return list_index(written, std::move(operands), array);
    const std::size_t rank = whole.rank;
    const std::size_t most = rank + whole.data.extents.size();
    Expressions into_list;
    if (whole.data.record && records_[*whole.data.record].list_bound && operands.size() > most + 1) {
        into_list.assign(operands.begin() + static_cast<std::ptrdiff_t>(most), operands.end());
        operands.resize(most + 1);
    }
    const std::size_t given = operands.size() - 1;
    if (most == 0)
        return fail(written.location, fmt::format("only an array can be indexed, but this is {}", spell(whole)));
    if (given < rank || given > most) {
        return fail(written.location, fmt::format("'{}' takes {}, but this has {}", array,
                                                  count_of_indices(given < rank ? rank : most), given));
    }
    const auto& boundaries = declarations_.workspace.boundaries;
    const bool may_cross = whole.array_type ? boundaries.contains(*whole.array_type) : !boundaries.empty();
    for (std::size_t axis = may_cross ? rank : 0; axis < given; ++axis) {
        const auto extent = axis < rank ? std::nullopt : std::optional(whole.data.extents[axis - rank]);
        warn_if_outside(written.operands[axis + 1], operands[axis + 1], extent, array);
    }
    Type element = whole.is_array() ? Type::of(whole.data) : whole;
    element.data.extents.erase(element.data.extents.begin(), element.data.extents.begin() + (given - rank));
    Expression result = make(Kind::Index, std::move(element), written, std::move(operands));
    result.text = array;
    if (result.type.is_untyped()) return pick_literal(std::move(result));
    if (into_list.empty() || result.type.is_error()) return result;
    into_list[0] = std::move(result);
    return list_index(written, std::move(into_list), array);
}

/// An element of a table of literals is a literal itself, whatever its neighbours fit.
Expression Checker::pick_literal(Expression element) {
    const Expression& table = element.operands[0];
    if (!table.literal || !element.type.is_scalar()) return element;
    ir::Bits slot = 0;
    for (std::size_t axis = 0; axis < table.type.data.extents.size(); ++axis) {
        const typed::Constant& position = element.operands[axis + 1].constant;
        const ir::Bits extent = table.type.data.extents[axis];
        if (!position || bits_of(position) >= extent) return element;
        slot = slot * extent + bits_of(position);
    }
    return make_literal({table.literal->numbers[slot]}, {}, element.location);
}

Expression Checker::conditional(const ast::Expression& written) {
    Expressions operands;
    operands.push_back(condition(written.operands[0]));
    operands.push_back(value(written.operands[1]));
    operands.push_back(value(written.operands[2]));
    Type common = unify(std::span(operands).subspan(1), written.mark, "the two sides of '?'");
    return make(Kind::Conditional, std::move(common), written, std::move(operands));
}

Expression Checker::fixed_array(const ast::Expression& written) {
    Expressions elements;
    for (const ast::Expression& element : written.operands) elements.push_back(value(element));
    Type whole = unify(elements, written.mark, "the elements of a fixed array");
    if (whole.is_error()) return {};
    whole.data.extents.insert(whole.data.extents.begin(), std::ssize(elements));
    if (!declarations_.check_size(declarations_.size_of(whole.data), written.mark)) return fail();
    if (!std::ranges::all_of(elements, [](const Expression& element) { return element.literal != nullptr; })) {
        return make(Kind::FixedArray, std::move(whole), written, std::move(elements));
    }
    std::vector<Number> numbers;
    for (const Expression& element : elements) {
        try {
            for (const Number& number : element.literal->numbers) {
                numbers.push_back(whole.kind == Type::Kind::Real ? as_real(number) : number);
            }
        } catch (const NumberError& problem) {
            return fail(problem, element.location);
        }
    }
    return make_literal(std::move(numbers), whole.data.extents, written.location);
}

}  // namespace layc::frontend
