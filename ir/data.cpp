#include "ir/data.hpp"

#include <algorithm>

namespace layc::ir {
namespace {

std::string member_path(const std::string& path, const std::string& name) {
    return path.empty() || name.empty() ? path + name : path + "." + name;
}

std::string index_path(const std::vector<std::int64_t>& extents, std::int64_t slot) {
    std::string path;
    for (auto extent = extents.rbegin(); extent != extents.rend(); ++extent) {
        path.insert(0, "[" + std::to_string(slot % *extent) + "]");
        slot /= *extent;
    }
    return path;
}

/// Appends the columns of one value, and returns the number of the leaf after its last.
int add_columns(const std::vector<Record>& records, const DataType& type, const Column& outer,
                std::vector<Column>& columns) {
    const std::int64_t count = product(type.extents);
    int next_leaf = outer.leaf + 1;
    for (std::int64_t slot = 0; slot < count; ++slot) {
        const Column item{outer.path + index_path(type.extents, slot), outer.leaf, outer.slot * count + slot};
        if (!type.record) {
            columns.push_back(item);
            continue;
        }
        next_leaf = outer.leaf;
        for (const Field& field : records[*type.record].fields) {
            next_leaf =
                add_columns(records, field.type, {member_path(item.path, field.name), next_leaf, item.slot}, columns);
        }
    }
    return next_leaf;
}

/// Gives a leaf the indices of a fixed array around it.
void enclose(Leaf& leaf, const std::vector<std::int64_t>& extents) {
    leaf.extents.insert(leaf.extents.begin(), extents.begin(), extents.end());
    if (leaf.list) leaf.list->axis += static_cast<int>(extents.size());
    if (leaf.defaults.size() <= 1) return;
    const std::vector<Bits> once = leaf.defaults;
    for (std::int64_t copy = 1; copy < product(extents); ++copy) {
        leaf.defaults.insert(leaf.defaults.end(), once.begin(), once.end());
    }
}

/// What is written after a list applies to each scalar of its items.
std::vector<Leaf> leaves_of_list(const std::vector<Record>& records, const Field& root) {
    const Record& list = records[*root.type.record];
    Field items = root;
    items.type = list.fields[1].type;
    if (items.type.record) items.defaults.clear();
    std::vector<Leaf> leaves = leaves_of(records, items);
    leaves.insert(leaves.begin(), {.scalar = list.fields[0].type.scalar});
    int distance = 0;
    for (Leaf& leaf : leaves) {
        leaf.list = {distance++, 0, *list.list_bound};
        enclose(leaf, root.type.extents);
    }
    return leaves;
}

}  // namespace

std::int64_t product(const std::vector<std::int64_t>& extents) {
    std::int64_t result = 1;
    for (const std::int64_t extent : extents) result *= extent;
    return result;
}

std::int64_t Leaf::slot_count() const { return product(extents); }

Bits Leaf::default_at(std::int64_t slot) const {
    return defaults.empty() ? 0 : defaults[defaults.size() == 1 ? 0 : slot];
}

std::vector<Leaf> leaves_of(const std::vector<Record>& records, const Field& root) {
    if (root.type.record && records[*root.type.record].list_bound) return leaves_of_list(records, root);
    std::vector<Leaf> leaves;
    if (!root.type.record) {
        leaves.push_back({"", root.type.scalar, root.type.extents, root.limits, root.defaults, root.tolerance});
    } else {
        for (const Field& field : records[*root.type.record].fields) {
            for (Leaf& leaf : leaves_of(records, field)) {
                leaf.path = member_path(field.name, leaf.path);
                if (field.name.empty()) leaf.named_type = root.type.record;
                enclose(leaf, root.type.extents);
                leaves.push_back(std::move(leaf));
            }
        }
        if (!root.defaults.empty()) {
            for (Leaf& leaf : leaves) leaf.defaults.assign(leaf.slot_count(), 0);
            auto value = root.defaults.begin();
            for (const Column& column : columns_of(records, root.type)) {
                leaves[column.leaf].defaults[column.slot] = *value++;
            }
        }
    }
    for (Leaf& leaf : leaves) {
        const auto& values = leaf.defaults;
        if (!values.empty() && std::equal(values.begin() + 1, values.end(), values.begin()))
            leaf.defaults = {values[0]};
    }
    return leaves;
}

std::vector<Column> columns_of(const std::vector<Record>& records, const DataType& root) {
    std::vector<Column> columns;
    add_columns(records, root, {}, columns);
    return columns;
}

bool is_list(const std::vector<Record>& records, const DataType& type) {
    return type.record && type.extents.empty() && records[*type.record].list_bound;
}

DataType item_type(const Record& list) {
    DataType item = list.fields[1].type;
    item.extents.erase(item.extents.begin());
    return item;
}

bool has_lists(const std::vector<Leaf>& leaves) { return std::ranges::any_of(leaves, &Leaf::is_length); }

std::vector<int> item_leaves(const std::vector<Leaf>& leaves, int length) {
    std::vector<int> items;
    for (int index = length + 1; index < std::ssize(leaves); ++index) {
        if (leaves[index].is_item() && index - leaves[index].list->distance == length) items.push_back(index);
    }
    return items;
}

std::string to_string(const std::vector<Record>& records, const DataType& type) {
    std::string text = type.record ? records[*type.record].name : std::string(name_of(type.scalar));
    for (std::size_t axis = 0; axis < type.extents.size(); ++axis) {
        text += (axis == 0 ? "[" : ", ") + std::to_string(type.extents[axis]);
    }
    return type.extents.empty() ? text : text + "]";
}

}  // namespace layc::ir
