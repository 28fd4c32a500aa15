#include "migrate/analysis/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "support/suggestion.hpp"

namespace layc::migrate {
namespace {

std::string suggestion_among(const std::string& name, const Words& known) {
    const auto nearest = nearest_name(name, known);
    return nearest ? "; did you mean '" + *nearest + "'?" : "";
}

std::set<const Column*> named_columns(const Subject& subject, const Words& names) {
    std::set<const Column*> columns;
    for (const std::string& name : names) {
        if (subject.column(name) == nullptr) {
            Words known;
            for (const auto& each : subject.column_indices) known.push_back(each.first);
            fail(fmt::format("the elements of '{}' have no member '{}'{}", subject.name, name,
                             suggestion_among(name, known)));
        }
        columns.insert(subject.column(name));
    }
    return columns;
}

bool has_type(const Context& context, const Column& column) {
    const Field& field = *column.field;
    const std::string_view first_word = context.files[field.declaration.whole.file].outline.word(
        context.files[field.declaration.whole.file].outline.token_from(field.declaration.whole.begin));
    // A macro that stands for the type, such as FLOAT, is only in the text.
    const bool is_macro = !field.is_from_macro && field.type_name.find(first_word) == std::string::npos &&
                          field.type_name.find('*') == std::string::npos;
    return std::ranges::any_of(context.options.types, [&](const std::string& type) {
        return type == field.type_name || type == field.plain_type_name || (is_macro && type == first_word);
    });
}

std::set<const Column*> columns_used_in(const Context& context, const Uses& uses) {
    std::set<FileId> files;
    for (const std::string& name : context.options.used_in) {
        FileId file = 0;
        std::error_code error;
        while (file < context.files.size() && !std::filesystem::equivalent(name, context.files[file].path, error))
            ++file;
        if (file == context.files.size()) fail(fmt::format("'{}' is not one of the program's files", name));
        files.insert(file);
    }
    std::set<const Column*> columns;
    for (const Access& access : uses.accesses) {
        if (files.contains(context.program.at(access.node).file)) columns.insert(access.column);
    }
    return columns;
}

/// Why this access needs the components of its member side by side, if it does.
std::string obstacle_to_split(const Context& context, const Flow& flow, const Access& access) {
    const Program& program = context.program;
    const Nodes subscripts = component_subscripts(program, access);
    if (subscripts.empty() || program.is(program.user(subscripts.back()), Kind::Address))
        return "a pointer to it is taken here";
    if (flow.origin(access.pointer).elsewhere ||
        !context.subject.always_sees_columns(program.function_of(access.node))) {
        return "this may also be a plain struct's";
    }
    if (flow.needs_lookup(access.pointer)) return "finding this element may move the array";
    for (const NodeId subscript : subscripts) {
        const NodeId index = program.index_operand(subscript);
        for (NodeId at = index; at < program[index].end; ++at) {
            if (program.is_pointer(at) && flow.origin(at).array) return "this component is chosen by way of the array";
        }
        if (program.has_effects(index) && program.has_effects(access.node))
            return "the order of its two indices matters here";
    }
    return "";
}

void select_splits(const Context& context, const Flow& flow, const Uses& uses) {
    Subject& subject = context.subject;
    const bool takes_all = context.options.split == Words{"all"};
    const std::set<const Column*> named = named_columns(subject, takes_all ? Words{} : context.options.split);
    if (subject.is_embedded() && !context.options.split.empty())
        fail("--split needs an array that is not inside a struct");
    std::set<const Column*> hindered;
    for (const Access& access : uses.accesses) {
        const bool is_required = access.column->is_split || named.contains(access.column);
        if (access.column->rank == 0 || (!takes_all && !is_required)) continue;
        if (!subject.may_see_columns(context.program.function_of(access.node))) continue;
        const std::string obstacle = obstacle_to_split(context, flow, access);
        if (obstacle.empty()) continue;
        hindered.insert(access.column);
        if (is_required)
            context.refuse(access.node, fmt::format("'{}' cannot be split: {}", access.column->name, obstacle));
    }
    for (Column& column : subject.columns) {
        const Declaration& declaration = column.field->declaration;
        const Outline& outline = context.files[declaration.name.file].outline;
        int bounds = 0;
        for (int token = outline.token_from(declaration.name.offset) + 1; outline.word(token) == "[";
             token = outline.closer(token) + 1) {
            ++bounds;
        }
        const bool can_split = column.is_moved && column.rank > 0 && bounds == column.rank && !column.was_moved;
        if (named.contains(&column) && !can_split && !column.is_split) {
            fail(
                fmt::format("'{}' cannot be split: that needs a member that is declared with its bounds, and that "
                            "moves in this run",
                            column.name));
        }
        column.is_split |= can_split && (named.contains(&column) || (takes_all && !hindered.contains(&column)));
    }
}

Step step_reached(const Context& context) {
    const Program& program = context.program;
    Step step = context.subject.soa_symbol == none ? Step::Struct : Step::Variable;
    for (NodeId id = 0; id < program.size(); ++id) {
        if (program.is(id, Kind::Function) && context.is_generated(program[id].symbol))
            step = std::max(step, Step::Functions);
        if (context.is_in_generated(id)) continue;
        if (program.is(id, Kind::Call) && context.is_generated(program[id].symbol))
            step = std::max(step, Step::Allocation);
        if (program.is_member(id) && program.symbols[program[id].symbol].record == context.subject.soa + "_t" &&
            context.subject.column(context.name(program[id].symbol)) != nullptr) {
            return Step::Accesses;
        }
    }
    return step;
}

void add_converting(const Context& context, const std::string& name) {
    Words known;
    const std::size_t count = context.subject.converting.size();
    for (SymbolId id = 0; id < static_cast<SymbolId>(context.program.symbols.size()); ++id) {
        if (!context.index.is_defined(id)) continue;
        known.push_back(context.name(id));
        if (known.back() == name) context.subject.converting.insert(id);
    }
    if (count == context.subject.converting.size() && std::ranges::count(known, name) == 0) {
        fail(fmt::format("the program defines no function '{}'{}", name, suggestion_among(name, known)));
    }
}

/// The structs are brought up to date when a converting function returns, so it has to return, and on one thread.
void check_converting(const Context& context) {
    const Subject& subject = context.subject;
    const auto is_called = [&](const std::string& name) { return context.program.symbols_by_key.contains(name); };
    for (const SymbolId function : subject.converted) {
        const std::string& name = context.name(function);
        for (const NodeId call : context.index[function].calls) {
            const bool is_inside = subject.converted.contains(context.program.function_of(call));
            if (is_inside && (name.ends_with("longjmp") || (name == "exit" && is_called("atexit")))) {
                context.refuse(call, "this leaves a function of --around without converting the columns back");
            } else if (subject.converting.contains(function) && context.index.is_parallel(call) &&
                       !subject.converting.contains(context.program.function_of(call))) {
                context.refuse(call, fmt::format("several threads would convert '{}' at once", subject.name),
                               "give --around the function that starts the threads");
            }
        }
    }
}

}  // namespace

void select_extent(const Context& context) {
    Subject& subject = context.subject;
    const Step reached = step_reached(context);
    subject.last_step = std::max(context.options.last_step, reached);
    if (!context.options.around.empty() || context.options.last_step != Step::Accesses) {
        for (const Symbol& symbol : context.program.symbols) {
            if (symbol.name == subject.soa + "_converted") subject.converting.insert(symbol.function);
        }
    }
    if (!context.options.around.empty() && reached == Step::Accesses && subject.converting.empty()) {
        fail(fmt::format("'{}' is already migrated everywhere, so --around does not apply", subject.name));
    }
    if (!context.options.around.empty() && (!subject.is_single || subject.is_const)) {
        fail("--around needs an array that is global, static or in main, and not const");
    }
    if (subject.last_step == Step::Accesses) {
        for (const std::string& name : context.options.around) add_converting(context, name);
    }
    subject.is_transitional = !subject.converting.empty() || subject.last_step != Step::Accesses;
    subject.converted = context.index.called_from(subject.converting);
    check_converting(context);
}

void select_columns(const Context& context, const Flow& flow, const Uses& uses) {
    const Options& options = context.options;
    Subject& subject = context.subject;
    const std::set<const Column*> named = named_columns(subject, options.members);
    const std::set<const Column*> excepted = named_columns(subject, options.excepted);
    const std::set<const Column*> used = columns_used_in(context, uses);
    const bool takes_all = options.members.empty() && options.types.empty() && options.used_in.empty();
    for (Column& column : subject.columns) {
        const bool is_chosen = !excepted.contains(&column) && (takes_all || named.contains(&column) ||
                                                               used.contains(&column) || has_type(context, column));
        column.is_moved = column.was_moved || (is_chosen && column.obstacle.empty());
        if (!is_chosen || column.is_moved) continue;
        const Position at = column.field->declaration.name;
        if (named.contains(&column)) {
            context.problems.refuse(at, fmt::format("'{}' cannot have a column: {}", column.name, column.obstacle));
        } else {
            context.problems.warn(at,
                                  fmt::format("'{}' stays in the array of structs: {}", column.name, column.obstacle));
        }
    }
    if (std::ranges::none_of(subject.columns, &Column::is_moved)) {
        context.problems.refuse(subject.definitions.front()->definition.start(),
                                "no member of this struct is left to move");
    }
    select_splits(context, flow, uses);
}

}  // namespace layc::migrate
