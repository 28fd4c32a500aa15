#include "frontend/check/layout_paths.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/checker.hpp"

namespace layc::frontend {
namespace {

/// Narrows the selection and its type to a field.
bool select_field(const ast::Name& name, Selection& selection, ir::DataType& type, Declarations& declarations) {
    const std::vector<ir::Record>& records = declarations.module.records;
    selection.indices.resize(selection.indices.size() + type.extents.size());
    type.extents.clear();
    if (is_list(records, type)) {
        type = item_type(records[*type.record]);
        ++selection.first_leaf;
        selection.indices.emplace_back();
        return select_field(name, selection, type, declarations);
    }
    const std::string missing = fmt::format("{} has no field '{}'", to_string(records, type), name.text);
    if (!type.record) {
        declarations.workspace.diagnostics.error(name.location, missing);
        return false;
    }
    const ir::Record& record = records[*type.record];
    std::vector<std::string> names;
    for (const ir::Field& field : record.fields) {
        selection.leaf_count = static_cast<int>(declarations.size_of(field.type).leaves);
        if (field.name == name.text) {
            type = field.type;
            return true;
        }
        selection.first_leaf += selection.leaf_count;
        if (!field.name.empty()) names.push_back(field.name);
    }
    declarations.report_unknown(name, missing, [&] { return names; })
        .note(record.location, fmt::format("'{}' is declared here", record.name));
    return false;
}

}  // namespace

bool Selection::has_index() const {
    return std::ranges::any_of(indices, [](const auto& index) { return index.has_value(); });
}

bool Selection::holds(const ir::Cell& cell, const ir::Leaf& leaf) const {
    if (cell.leaf < first_leaf || cell.leaf >= first_leaf + leaf_count) return false;
    std::int64_t slot = cell.slot.value_or(0);
    for (std::size_t axis = leaf.extents.size(); axis-- > 0; slot /= leaf.extents[axis]) {
        if (axis < indices.size() && indices[axis] && indices[axis] != slot % leaf.extents[axis]) return false;
    }
    return true;
}

bool is_rest(const ast::Path& path, const ir::ArrayType& array, const ir::Module& module) {
    if (path.steps.size() != 1 || path.steps[0].field.text != "_") return false;
    const std::optional<int> record = array.element.type.record;
    return !record || std::ranges::count(module.records[*record].fields, "_", &ir::Field::name) == 0;
}

std::optional<Selection> select_leaves(const ast::Path& path, const ir::ArrayType& array, Declarations& declarations) {
    Selection selection{0, static_cast<int>(array.leaves.size()), {}, path.steps.size(), path.location};
    ir::DataType type = array.element.type;
    for (const ast::Path::Step& step : path.steps) {
        if (!step.index) {
            if (!select_field(step.field, selection, type, declarations)) return std::nullopt;
            continue;
        }
        if (type.extents.empty()) {
            declarations.workspace.diagnostics.error(step.index->location,
                                                     fmt::format("only a fixed array can be indexed, but this is {}",
                                                                 to_string(declarations.module.records, type)));
            return std::nullopt;
        }
        const auto index = Checker(declarations).integer_in(*step.index, 0, type.extents[0] - 1, "this index");
        if (!index) return std::nullopt;
        selection.indices.push_back(index);
        type.extents.erase(type.extents.begin());
    }
    return selection;
}

}  // namespace layc::frontend
