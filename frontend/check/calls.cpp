// Calls of functions and kernels, and records that are built like calls.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/checker.hpp"
#include "frontend/check/foreign_names.hpp"
#include "frontend/constants.hpp"

namespace layc::frontend {
namespace {

using typed::Expression;
using Kind = Expression::Kind;
using Declared = ast::Declaration::Kind;

std::string count_of(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::vector<bool> given_slots(const std::vector<int>& slots, std::size_t count) {
    std::vector<bool> is_given(count);
    for (const int slot : slots) is_given[slot] = true;
    return is_given;
}

}  // namespace

Expression Checker::call(const ast::Expression& written) {
    if (written.kind == ast::Expression::Kind::MethodCall) {
        const ast::Expression& owner = written.operands[0];
        if (owner.kind == ast::Expression::Kind::Name && is_foreign_module(owner.text) && !find_local(owner.text) &&
            declarations_.find(owner.text) == nullptr) {
            return abandon(written);
        }
    }
    const Global* global = declarations_.find(written.text);
    if (global != nullptr && global->kind() != Declared::Constant) {
        if (declarations_.resolve({written.text, written.mark}) == nullptr) return abandon(written);
        if (global->is_function()) return call_function(written, *global);
        if (global->kind() == Declared::Record) return construct(written, *global);
        if (global->kind() == Declared::Enum) {
            error(written.mark, fmt::format("nothing converts to the enum '{}'", written.text))
                .help(fmt::format("name a case, as in '{}.{}'", written.text, global->declaration->cases[0].text));
        } else if (global->kind() == Declared::Extern) {
            error(written.mark, fmt::format("only host code can make a value of the extern type '{}'", written.text));
        } else {
            error(written.mark, "a new array needs a variable of its own")
                .help(fmt::format("write 'var name = {}(...);'", written.text));
        }
        return abandon(written);
    }
    const auto local = written.kind == ast::Expression::Kind::Call ? find_local(written.text) : std::nullopt;
    const auto operation = find_builtin(written.text);
    if (local || global != nullptr) {
        Diagnostic& diagnostic = error(written.mark, fmt::format("'{}' is {}, so it cannot be called", written.text,
                                                                 local ? "a variable" : "a constant"))
                                     .note(local ? function_.variables[*local].location : global->name.location,
                                           operation ? "this hides the built-in function" : "it is declared here");
        const Type& type = local ? function_.variables[*local].type : global->value.type;
        if (type.is_array() || !type.data.extents.empty()) {
            diagnostic.help(fmt::format("an element is '{}[i]'", written.text));
        }
        return abandon(written);
    }
    if (const auto scalar = find_scalar(written.text)) return cast(*scalar, written);
    if (operation && (declarations_.is_prelude() || !is_prelude_only(*operation))) return builtin(*operation, written);
    return report_unknown_function(written);
}

Expression Checker::report_unknown_function(const ast::Expression& written) {
    const auto candidates = [&] {
        auto names = declarations_.names([](const Global& global) { return global.kind() != Declared::Constant; });
        std::ranges::copy(builtin_names(), std::back_inserter(names));
        std::ranges::copy(scalar_names(), std::back_inserter(names));
        return names;
    };
    const std::string unknown = fmt::format("unknown function '{}'", written.text);
    if (const std::string_view ours = lay_spelling(written.text); !ours.empty()) {
        error(written.mark, fmt::format("{}; did you mean '{}'?", unknown, ours));
    } else if (declarations_.may_be_declared(written.text)) {
        return abandon(written);
    } else if (const std::string_view substitute = lay_substitute(written.text); !substitute.empty()) {
        error(written.mark, unknown).help(fmt::format("write '{}'", substitute));
    } else {
        declarations_.report_unknown({written.text, written.mark}, unknown, candidates);
    }
    return abandon(written);
}

Expression Checker::abandon(const ast::Expression& written) {
    for (const ast::Expression& operand : written.operands) expression(operand);
    return fail();
}

bool Checker::check_plain_arguments(const ast::Expression& written, std::size_t least, std::size_t most) {
    const int before = failures_;
    const std::size_t given = written.operands.size();
    if (given < least || given > most) {
        Diagnostic& diagnostic = error(written.mark, fmt::format("'{}' takes {}{}, but this call has {}", written.text,
                                                                 least == most ? "" : fmt::format("{} or ", least),
                                                                 count_of(most, "argument"), given));
        if (written.text == "min" || written.text == "max") {
            diagnostic.help(
                fmt::format("write '{0}(a, {0}(b, c))' for three, or 'best {0}= x;' in a loop", written.text));
        }
    }
    for (const ast::Expression& operand : written.operands) {
        if (operand.label) error(operand.label->location, fmt::format("'{}' takes no named arguments", written.text));
    }
    return failures_ == before;
}

std::optional<std::vector<int>> Checker::match_arguments(const ast::Expression& written, const std::vector<Slot>& slots,
                                                         const Global& callee) {
    const int before = failures_;
    const std::string_view noun = callee.is_function() ? "parameter" : "field";
    const std::string declared_here = fmt::format("'{}' is declared here", written.text);
    const auto slot_names = [&] {
        std::vector<std::string> names;
        for (const Slot& slot : slots) names.push_back(slot.name);
        return names;
    };
    std::vector<int> matched;
    std::vector<bool> is_given(slots.size());
    bool has_labels = false;
    for (const ast::Expression& operand : written.operands) {
        std::size_t slot = matched.size();
        if (operand.label) {
            has_labels = true;
            slot = std::ranges::find(slots, operand.label->text, &Slot::name) - slots.begin();
        } else if (has_labels) {
            error(operand.location, "an argument without a name cannot follow a named one");
            break;
        } else if (slot == slots.size()) {
            error(operand.location,
                  fmt::format("'{}' has {}, but this call has {}", written.text, count_of(slots.size(), noun),
                              count_of(written.operands.size(), "argument")))
                .note(callee.name.location, declared_here);
            break;
        }
        if (slot == slots.size()) {
            const std::string missing = fmt::format("'{}' has no {} '{}'", written.text, noun, operand.label->text);
            declarations_.report_unknown(*operand.label, missing, slot_names).note(callee.name.location, declared_here);
            fail();
        } else if (is_given[slot]) {
            error(operand.label->location, fmt::format("the {} '{}' is given twice", noun, slots[slot].name));
        } else {
            is_given[slot] = true;
            matched.push_back(static_cast<int>(slot));
        }
    }
    return failures_ == before ? std::optional(matched) : std::nullopt;
}

Expression Checker::construct(const ast::Expression& written, const Global& record) {
    // Checking an argument may add records, so these are copies.
    const std::vector<ir::Field> fields = records_[*record.type.data.record].fields;
    std::vector<Slot> slots;
    for (const ir::Field& field : fields) slots.push_back({field.name, field.location, Type::of(field.type)});
    auto matched = match_arguments(written, slots, record);
    if (!matched) return abandon(written);

    Expressions operands;
    for (const int slot : *matched) {
        operands.push_back(coerce(value(written.operands[operands.size()]), slots[slot].type,
                                  fmt::format("the field '{}' of {}", slots[slot].name, written.text)));
    }
    const std::vector<bool> is_given = given_slots(*matched, slots.size());
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        if (is_given[slot]) continue;
        matched->push_back(static_cast<int>(slot));
        operands.push_back(
            make_constant(frontend::make_constant(leaves_of(records_, fields[slot])), fields[slot].type, written.mark));
    }
    Expression result = make(Kind::Record, record.type, written, std::move(operands));
    result.slots = std::move(*matched);
    return result;
}

Expression Checker::argument(const ast::Expression& written, const Slot& slot, const std::string& callee) {
    const std::string what = fmt::format("the parameter '{}' of '{}'", slot.name, callee);
    if (slot.type.is_value() && !slot.is_mutable) return coerce(value(written), slot.type, what);
    Expression given = expression(written);
    if (given.type.is_error() || slot.type.is_error()) return fail();
    if (slot.is_mutable && !require_mutable(given, fmt::format("'{}'", callee))) return {};
    Type offered = given.type;
    if (!slot.type.array_type) offered.array_type.reset();
    if (offered != slot.type) {
        Diagnostic& diagnostic = error(
            written.location, fmt::format("{} needs {}, but this is {}", what, spell(slot.type), spell(given.type)));
        diagnostic.note(slot.location, "the parameter is declared here");
        if (offered.is_array() && offered.data == slot.type.data && offered.rank == slot.type.rank) {
            diagnostic.help(fmt::format("a parameter of the type {} takes any such array",
                                        spell({Type::Kind::Array, offered.data, offered.rank})));
        } else if (is_list(offered) && slot.type.is_array()) {
            diagnostic.help(fmt::format("a list is no array: give the parameter the type {}", spell(offered)));
        }
        return {};
    }
    if (slot.is_mutable && !slot.type.is_array()) pin(given, fmt::format("the 'mut' parameter '{}'", slot.name));
    return given;
}

void Checker::check_caller(const typed::Function& callee, Location location) {
    if (callee.is_kernel && !function_.is_kernel) {
        error(location, fmt::format("only a kernel can call the kernel '{}'", callee.name));
    } else if (callee.is_kernel && is_in_parallel_loop()) {
        error(location, fmt::format("the kernel '{}' cannot be called in a parallel loop", callee.name))
            .help("make it a 'fn'");
    } else if (callee.serial_work && is_in_parallel_loop()) {
        error(location, fmt::format("'{}' cannot be called in a parallel loop", callee.name))
            .note(callee.serial_work->location, callee.serial_work->what + " is only allowed outside parallel loops");
    } else if (!function_.serial_work) {
        function_.serial_work = callee.serial_work;
    }
    if (callee.has_errors && callee.result.kind != Type::Kind::Nothing) fail();
    function_.has_errors |= callee.has_errors;
}

Expression Checker::call_function(const ast::Expression& written, const Global& global) {
    const typed::Function& callee = *global.function;
    std::vector<Slot> slots;
    for (const typed::Variable& parameter : std::span(callee.variables).first(callee.parameter_count)) {
        slots.push_back({parameter.name, parameter.location, parameter.type, parameter.is_mutable});
    }
    check_caller(callee, written.mark);
    auto matched = match_arguments(written, slots, global);
    if (!matched) return abandon(written);

    Expressions operands;
    std::vector<bool> is_mutable;
    const std::size_t pin_count = pins_.size();
    for (const int slot : *matched) {
        operands.push_back(argument(written.operands[operands.size()], slots[slot], callee.name));
        is_mutable.push_back(slots[slot].is_mutable);
    }
    pins_.resize(pin_count);
    const std::vector<bool> is_given = given_slots(*matched, slots.size());
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        if (is_given[slot]) continue;
        if (const typed::Constant& fallback = callee.variables[slot].default_value) {
            matched->push_back(static_cast<int>(slot));
            operands.push_back(make_constant(fallback, slots[slot].type.data, written.mark));
        } else if (global.declaration->members[slot].value) {
            return fail();
        } else {
            error(written.mark, fmt::format("this call of '{}' lacks the argument '{}'", callee.name, slots[slot].name))
                .note(slots[slot].location, "the parameter is declared here");
            return {};
        }
    }
    Expression result = make(Kind::Call, callee.result, written, std::move(operands));
    if (result.type.is_error()) return fail();
    result.callee = &callee;
    result.slots = std::move(*matched);
    check_aliasing(result, is_mutable);
    for (std::size_t at = 0; at < is_mutable.size(); ++at) {
        result.has_effects |= is_mutable[at];
        if (callee.variables[result.slots[at]].is_reshaped)
            note_reshape(result.operands[at], written.mark, callee.name);
    }
    return result;
}

}  // namespace layc::frontend
