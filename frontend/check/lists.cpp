// Lists. Each type of list is a record of a length and items, so only what sets them apart is here.
#include <fmt/format.h>

#include "frontend/check/checker.hpp"
#include "frontend/limits.hpp"

namespace layc::frontend {

ir::DataType Declarations::list_of(const ir::DataType& item, std::int64_t bound, Location location) {
    const auto known = std::ranges::find_if(module.records, [&](const ir::Record& record) {
        return record.list_bound == bound && item_type(record) == item;
    });
    const auto index = static_cast<int>(known - module.records.begin());
    if (known != module.records.end()) return {.record = index};

    ir::DataType items = item;
    items.extents.insert(items.extents.begin(), 1);
    DataSize size = size_of(items);
    record_sizes_.push_back({size.leaves + 1, size.scalars + 1, size.rank, size.depth + 1, true});
    module.records.push_back(
        {.name = fmt::format("list<{}{}>", to_string(module.records, item),
                             bound == ir::max_list_length ? "" : fmt::format(", {}", bound)),
         .fields = {{.type = {ir::Scalar::I32}, .location = location}, {.type = items, .location = location}},
         .location = location,
         .list_bound = bound});
    return {.record = index};
}

typed::Type Checker::list_type(const ast::Type& written) {
    const Type item = value_type(written.item[0], "a list's item");
    const auto bound = written.bound.empty() ? ir::max_list_length
                                             : integer_in(written.bound[0], 1, ir::max_list_length, "a list's bound");
    if (holds_list(item)) {
        error(written.item[0].location, "a list's items cannot hold lists themselves")
            .help("put the items in an array of their own, and list their indices");
        return {};
    }
    return item.is_error() || !bound ? Type{} : Type::of(declarations_.list_of(item.data, *bound, written.location));
}

typed::Type Checker::without_list(Type type, Location location, std::string_view what) {
    if (!holds_list(type)) return type;
    error(location, fmt::format("{} cannot be {} a list, and lists live only in the elements of arrays", what,
                                spell(type) + (is_list(type) ? ": that is" : ": that holds")))
        .help(
            "use it where it is: by its index, in a 'for', or as a parameter of a 'fn'. To keep a copy, push the "
            "element to another array");
    return {};
}

ir::Field Checker::list_field(const ast::Binding& binding, const Type& type) {
    const ir::DataType item = item_type(records_[*type.data.record]);
    if (item.record && binding.value) {
        error(binding.value->location, "a list starts empty, and only numbers and bools in one take a default");
        return {.name = binding.name.text, .type = type.data, .location = binding.name.location};
    }
    ir::Field field = stored_field(binding, item.record ? Type::of(item) : Type::of(item.scalar));
    field.type = type.data;
    return field;
}

typed::Expression Checker::list_index(const ast::Expression& written, Expressions operands, const std::string& name) {
    Type item = item_of(operands[0].type);
    std::vector<std::int64_t>& extents = item.data.extents;
    const std::size_t inner = operands.size() - 2;
    if (inner > extents.size()) {
        return fail(
            written.location,
            fmt::format("the list '{}' takes {}, but this has {}", name,
                        extents.empty() ? "1 index" : fmt::format("{} indices", extents.size() + 1), inner + 1));
    }
    for (std::size_t axis = 0; axis <= inner; ++axis) {
        warn_if_outside(written.operands[written.operands.size() - 1 - inner + axis], operands[axis + 1],
                        axis == 0 ? std::nullopt : std::optional(extents[axis - 1]), name);
    }
    extents.erase(extents.begin(), extents.begin() + static_cast<std::ptrdiff_t>(inner));
    Expression result = make(Expression::Kind::Index, std::move(item), written, std::move(operands));
    result.text = name;
    return result;
}

}  // namespace layc::frontend
