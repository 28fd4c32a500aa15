#include "driver/repl/migration.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "driver/library/conversion.hpp"
#include "driver/library/errors.hpp"
#include "driver/repl/array_access.hpp"

namespace layc::driver::repl {
namespace {

std::string new_fields_note(const Variable& variable) {
    return fmt::format("'{}' keeps its values by their names; new fields have their defaults", variable.name.text);
}

std::optional<Migration> migrate_value(const Variable& variable, const ir::Module& module) {
    const std::optional<ir::DataType> type = find_value_type(module, variable.type);
    if (!type) throw Error(fmt::format("there would be no type '{}' for it", variable.type.name));
    const Value& old = std::get<Value>(variable.contents);
    if (!type->record) return std::nullopt;
    if (ir::has_lists(ir::leaves_of(module.records, {.type = *type}))) throw Error("a variable cannot hold a list");

    Value now(module.records, {.type = *type});
    std::map<std::string_view, const ir::Column*> places;
    for (const ir::Column& column : now.columns()) places[column.path] = &column;
    for (const ir::Column& column : old.columns()) {
        const std::string what = column.path.empty() ? "its value" : fmt::format("its field '{}'", column.path);
        if (!places.contains(column.path)) throw Error(fmt::format("there would be no place for {}", what));
        const ir::Column& place = *places[column.path];
        if (now.scalar(place) != old.scalar(column) || !keeps_cases(old.cases(column), now.cases(place)))
            throw Error(fmt::format("the type of {} would change", what));
        now.set(place, old.get(column));
    }
    const bool has_grown = now.columns().size() > old.columns().size();
    return Migration{variable.name.text, std::move(now), has_grown ? new_fields_note(variable) : ""};
}

std::optional<Migration> migrate_array(const Variable& variable, const Compiler& before, const Compiler& after) {
    const StoredType& from = *before.layout(variable.type.name);
    const StoredType* to = after.layout(variable.type.name);
    if (to == nullptr) throw Error(fmt::format("there would be no array type '{}' for it", variable.type.name));
    if (lie_alike(from, *to)) return std::nullopt;

    const bool has_same_fields = have_one_element(from, *to);
    std::optional<HostArray> converted;
    if (has_same_fields && follows_layouts(after.backend)) {
        converted.emplace(Conversion(from, *to, after.machine(), after.threads)(*variable.array()));
    } else {
        with_view(before, variable,
                  [&](const formats::ArrayView& view) { converted.emplace(copy_by_names(after, variable, view)); });
    }
    std::string layout = ir::to_string(to->type.layout.plan, to->records, to->type.element);
    if (layout.find('\n') != std::string::npos)
        layout = fmt::format("the layout that ':explain {}' shows", to->type.name);
    return Migration{
        variable.name.text, std::move(*converted),
        has_same_fields ? fmt::format("converted '{}' to {}", variable.name.text, layout) : new_fields_note(variable)};
}

}  // namespace

std::vector<Migration> plan_migrations(const Variables& variables, const Compiler& before, const Compiler& after,
                                       const ir::Module& module) {
    std::vector<Migration> migrations;
    for (const auto& entry : variables) {
        const Variable& variable = entry.second;
        const auto refusal = [&](const std::exception& cause) {
            return Error(
                fmt::format("nothing has changed, because the variable '{0}' could not follow: {1}\n"
                            "  help: ':drop {0}' gives it up",
                            entry.first, cause.what()));
        };
        try {
            auto migration =
                variable.array() != nullptr ? migrate_array(variable, before, after) : migrate_value(variable, module);
            if (migration) migrations.push_back(std::move(*migration));
        } catch (const Error& error) {
            throw refusal(error);
        } catch (const formats::Error& error) {
            throw refusal(error);
        }
    }
    return migrations;
}

}  // namespace layc::driver::repl
