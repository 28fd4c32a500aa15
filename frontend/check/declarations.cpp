#include "frontend/check/declarations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/checker.hpp"
#include "frontend/constants.hpp"
#include "frontend/limits.hpp"
#include "support/suggestion.hpp"

namespace layc::frontend {
namespace {

using DeclarationKind = ast::Declaration::Kind;
using State = Global::State;

/// Each suggestion looks at every name, so a flood of errors goes without.
constexpr std::size_t errors_with_suggestions = 100;
constexpr std::size_t steps_shown_of_cycle = 8;
/// A declaration's frames take about as much stack as this many levels of an expression.
constexpr int declaration_weight = 4;

}  // namespace

bool Global::is_type() const { return kind() >= DeclarationKind::Record && kind() <= DeclarationKind::Array; }
bool Global::is_function() const { return kind() == DeclarationKind::Function || kind() == DeclarationKind::Kernel; }

std::string_view Global::description() const {
    switch (kind()) {
        case DeclarationKind::Constant: return "a constant";
        case DeclarationKind::Record: return "a record type";
        case DeclarationKind::Enum: return "an enum";
        case DeclarationKind::Array: return "an array type";
        case DeclarationKind::Function: return "a function";
        case DeclarationKind::Kernel: return "a kernel";
        default: return "a type";
    }
}

std::vector<const typed::Function*> Declarations::check(const Program& program) {
    is_incomplete_ = program.is_incomplete;
    for (const ast::Declaration& declaration : program.declarations) declare(declaration);
    for (const ast::Binding& definition : program.definitions) replace(definition);

    // Types come first, so that the module has them in the order of the source.
    std::vector<const typed::Function*> kernels;
    for (const bool takes_types : {true, false}) {
        for (const ast::Declaration& declaration : program.declarations) {
            for (const ast::Name& name : declaration.names) {
                const Global* global = find(name.text);
                if (global == nullptr || global->name.location != name.location) continue;
                if (global->is_type() != takes_types || resolve(name) == nullptr) continue;
                if (declaration.kind == DeclarationKind::Kernel) kernels.push_back(global->function.get());
                if (declaration.kind == DeclarationKind::Constant) export_constant(*global);
            }
        }
    }
    return kernels;
}

void Declarations::declare(const ast::Declaration& declaration) {
    for (const ast::Name& name : declaration.names) {
        if (declaration.kind == DeclarationKind::Invalid) {
            doubtful_.insert(name.text);
            continue;
        }
        const auto [entry, is_new] = globals_.try_emplace(name.text, Global{&declaration, name});
        if (is_new) continue;
        Diagnostic& diagnostic =
            workspace.diagnostics.error(name.location, fmt::format("'{}' is already declared", name.text))
                .note(entry->second.name.location, fmt::format("it is {} here", entry->second.description()));
        if (entry->second.is_function() && declaration.kind == entry->second.kind()) {
            diagnostic.help("functions are not overloaded: give each its own name");
        }
    }
}

void Declarations::replace(const ast::Binding& definition) {
    const auto is_constant = [](const Global& global) { return global.kind() == DeclarationKind::Constant; };
    const auto found = globals_.find(definition.name.text);
    if (found != globals_.end() && is_constant(found->second)) {
        found->second.replacement = &*definition.value;
    } else if (!may_be_declared(definition.name.text)) {
        report_unknown(definition.name, fmt::format("the program has no constant '{}'", definition.name.text),
                       [&] { return names(is_constant); });
    }
}

const Global* Declarations::find(const std::string& name) {
    if (supplier_ && !globals_.contains(name)) {
        if (const ast::Declaration* declaration = supplier_(name)) declare(*declaration);
    }
    const auto found = globals_.find(name);
    return found == globals_.end() ? nullptr : &found->second;
}

const Global* Declarations::resolve(const ast::Name& use) {
    Global& global = globals_.at(use.text);
    if (global.state == State::InProgress) report_cycle(global, use.location);
    if (global.state == State::Unchecked) {
        const DepthGuard guard(workspace.depth, use.location, declaration_weight);
        global.state = State::InProgress;
        waiting_.push_back(use);
        global.state = check_global(global) ? State::Valid : State::Invalid;
        waiting_.pop_back();
    }
    return global.state == State::Valid ? &global : nullptr;
}

void Declarations::report_cycle(const Global& global, Location use) {
    const std::string& name = global.name.text;
    Diagnostic& diagnostic = workspace.diagnostics.error(
        use, global.is_function() ? fmt::format("'{}' calls itself, and recursion is not allowed", name)
             : global.kind() == DeclarationKind::Record
                 ? fmt::format("the record '{}' is recursive: it contains itself", name)
                 : fmt::format("'{}' is defined in terms of itself", name));
    auto step = std::find_if(waiting_.rbegin(), waiting_.rend(), [&](auto& user) { return user.text == name; }).base();
    for (; step != waiting_.end() && diagnostic.notes.size() < steps_shown_of_cycle; ++step) {
        diagnostic.note(step->location, fmt::format("'{}' uses '{}' here", std::prev(step)->text, step->text));
    }
    if (!global.is_function()) return;
    diagnostic.help(find_builtin(name) ? "its name hides the built-in function: to call that, rename this one"
                                       : "write it as a loop");
}

std::vector<std::string> Declarations::names(const std::function<bool(const Global&)>& wanted) const {
    std::vector<std::string> result;
    for (const auto& [name, global] : globals_) {
        if (wanted(global)) result.push_back(name);
    }
    return result;
}

bool Declarations::suggests() const { return workspace.diagnostics.error_count() < errors_with_suggestions; }

Diagnostic& Declarations::report_unknown(const ast::Name& name, const std::string& message,
                                         const std::function<std::vector<std::string>()>& candidates) {
    const auto nearest = suggests() ? nearest_name(name.text, candidates()) : std::nullopt;
    return workspace.diagnostics.error(name.location,
                                       nearest ? fmt::format("{}; did you mean '{}'?", message, *nearest) : message);
}

bool Declarations::check_global(Global& global) {
    switch (global.kind()) {
        case DeclarationKind::Constant: return check_constant(global);
        case DeclarationKind::Record: return check_record(global);
        case DeclarationKind::Array: return check_array(global);
        case DeclarationKind::Enum: return check_enum(global);
        case DeclarationKind::Extern: return check_extern(global);
        default:
            global.function = std::make_unique<typed::Function>(Checker(*this).function(*global.declaration));
            return true;
    }
}

bool Declarations::check_constant(Global& global) {
    global.value = Checker(*this).constant(global.declaration->binding, global.replacement);
    return !global.value.type.is_error();
}

void Declarations::export_constant(const Global& global) {
    ir::Field field{global.name.text, global.value.type.data, {}, {}, global.declaration->doc, global.name.location};
    if (const auto& literal = global.value.literal) {
        const auto all_fit = [&](ir::Scalar scalar) {
            return std::ranges::all_of(literal->numbers, [&](const Number& number) { return fits(number, scalar); });
        };
        if (!all_fit(ir::Scalar::I64)) field.type.scalar = ir::Scalar::U64;
        if (!is_float(field.type.scalar) && !all_fit(field.type.scalar)) return;
        for (const Number& number : literal->numbers) field.defaults.push_back(to_bits(number, field.type.scalar));
    } else {
        field.defaults = by_column(module.records, field.type, global.value.constant);
    }
    module.constants.push_back({std::move(field)});
}

bool Declarations::check_record(Global& global) {
    ir::Record record{global.name.text, {}, global.declaration->doc, global.name.location};
    if (global.declaration->members.empty()) {
        workspace.diagnostics.error(record.location, fmt::format("the record '{}' needs a field", record.name));
        return false;
    }
    bool is_valid = true;
    DataSize whole{0, 0};
    std::map<std::string, Location> seen;
    for (const ast::Binding& member : global.declaration->members) {
        Checker checker(*this);
        const typed::Type type = checker.value_type(*member.type, "a field");
        ir::Field field = checker.stored_field(member, type);
        refuse_boundaries(member);
        const auto [first, is_new] = seen.emplace(field.name, field.location);
        if (!is_new) {
            workspace.diagnostics
                .error(field.location, fmt::format("'{}' has two fields '{}'", record.name, field.name))
                .note(first->second, "the first is here");
        }
        is_valid &= !type.is_error();
        if (!is_new || type.is_error()) continue;
        const DataSize size = size_of(field.type);
        whole = {whole.leaves + size.leaves, whole.scalars + size.scalars, std::max(whole.rank, size.rank),
                 std::max(whole.depth, size.depth + 1), whole.has_list || size.has_list};
        if (!check_size(whole, record.location)) return false;
        record.fields.push_back(std::move(field));
    }
    if (is_valid) add_record(global, std::move(record), whole);
    return is_valid;
}

void Declarations::add_record(Global& global, ir::Record record, const DataSize& size) {
    global.type = typed::Type::of({.record = static_cast<int>(module.records.size())});
    module.records.push_back(std::move(record));
    record_sizes_.push_back(size);
}

bool Declarations::check_array(Global& global) {
    const ast::Binding& binding = global.declaration->binding;
    Checker checker(*this);
    global.type = checker.type(*binding.type);
    if (!global.type.is_error() && (!global.type.is_array() || global.type.array_type)) {
        workspace.diagnostics.error(binding.type->location, "an array type needs brackets for its run-time extents")
            .help("write the element's type and then '[]', or '[,]' for rank 2");
        global.type = {};
    }
    ir::ArrayType array{.name = global.name.text,
                        .element = checker.stored_field(binding, global.type),
                        .rank = global.type.rank,
                        .doc = global.declaration->doc,
                        .location = global.name.location};
    if (global.type.is_error()) return false;
    array.element.name.clear();
    array.leaves = leaves_of(module.records, array.element);
    global.type.array_type = static_cast<int>(module.array_types.size());
    if (std::vector<Boundary> boundaries = check_boundaries(binding, array.rank); !boundaries.empty()) {
        workspace.boundaries[*global.type.array_type] = std::move(boundaries);
    }
    module.array_types.push_back(std::move(array));
    return true;
}

DataSize Declarations::size_of(const ir::DataType& type) const {
    DataSize size = type.record ? record_sizes_[*type.record] : DataSize{};
    size.rank += type.extents.size();
    constexpr std::int64_t too_many = limits::value_scalars + 1;
    for (const std::int64_t extent : type.extents) {
        size.scalars = std::min(size.scalars * std::min(extent, too_many), too_many);
    }
    return size;
}

bool Declarations::check_size(const DataSize& size, Location location) {
    const std::string limit = size.leaves > limits::record_leaves    ? fmt::format("{} leaves", limits::record_leaves)
                              : size.scalars > limits::value_scalars ? fmt::format("{} scalars", limits::value_scalars)
                              : size.rank > limits::fixed_rank ? fmt::format("{} fixed extents", limits::fixed_rank)
                              : size.depth > limits::record_nesting
                                  ? fmt::format("{} levels of records", limits::record_nesting)
                                  : "";
    if (!limit.empty()) workspace.diagnostics.error(location, "this type is too large: the limit is " + limit);
    return limit.empty();
}

}  // namespace layc::frontend
