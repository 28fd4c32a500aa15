#include "ir/array_operations.hpp"
#include "ir/list_operations.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace layc::ir {
namespace {

const ArrayType& type_of(const Builder& builder, StorageId array) {
    return builder.module().array_types[builder.function().storage(array).array_type];
}

void nest(Builder& builder, const Values& extents, bool parallel, Values& indices,
          const std::function<void(const Values&)>& body) {
    if (indices.size() == extents.size()) return body(indices);
    Op& loop = builder.for_range(builder.index(0), extents[indices.size()], [&](Value index) {
        indices.push_back(index);
        nest(builder, extents, parallel, indices, body);
        indices.pop_back();
    });
    loop.parallel = parallel;
    loop.synthetic = true;
}

bool defaults_to_zero(const Leaf& leaf) {
    return leaf.list || std::all_of(leaf.defaults.begin(), leaf.defaults.end(), [](Bits bits) { return bits == 0; });
}

/// Rounding or a codec may turn a value within the leaf's limits into one outside.
bool may_load_outside_limits(const ArrayType& type, int leaf) {
    return std::ranges::any_of(
        std::ranges::equal_range(type.request.cells, leaf, {}, &Cell::leaf),
        [](const Cell& cell) { return cell.encoding && cell.encoding->kind > Encoding::Kind::Integer; });
}

void store_defaults(Builder& builder, StorageId array, const Values& element, bool is_zeroed) {
    int index = -1;
    for (const Leaf& leaf : type_of(builder, array).leaves) {
        ++index;
        if (leaf.list || (is_zeroed && defaults_to_zero(leaf))) continue;
        for_each_slot(builder, leaf.extents, [&](const Values& inner) {
            builder.store(array, index, joined(element, inner), default_of(builder, leaf, inner)).synthetic = true;
        });
    }
}

}  // namespace

void for_each_index(Builder& builder, const Values& extents, bool parallel,
                    const std::function<void(const Values&)>& body) {
    Values indices;
    nest(builder, extents, parallel, indices, body);
}

void for_each_slot(Builder& builder, const std::vector<std::int64_t>& extents,
                   const std::function<void(const Values&)>& body) {
    Values bounds;
    for (const std::int64_t extent : extents) bounds.push_back(builder.index(extent));
    for_each_index(builder, bounds, false, body);
}

Values extents_of(Builder& builder, StorageId array) {
    Values extents;
    for (int axis = 0; axis < type_of(builder, array).rank; ++axis) extents.push_back(builder.extent(array, axis));
    return extents;
}

Values joined(Values first, const Values& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Value default_of(Builder& builder, const Leaf& leaf, const Values& inner) {
    if (leaf.defaults.size() <= 1) return builder.constant(leaf.scalar, leaf.default_at(0));
    const Storage table{
        .kind = Storage::Kind::Table, .type = leaf.scalar, .extents = leaf.extents, .contents = leaf.defaults};
    return builder.load(builder.function().new_storage(table), 0, inner);
}

void create_array(Builder& builder, StorageId array, const Values& extents) {
    builder.insert({.code = Opcode::Allocate, .operands = extents, .storage = array});
    const auto& leaves = type_of(builder, array).leaves;
    if (std::all_of(leaves.begin(), leaves.end(), defaults_to_zero)) return;
    for_each_index(builder, extents, true, [&](const Values& at) { store_defaults(builder, array, at, true); });
}

void resize_array(Builder& builder, StorageId array, Value length) {
    const Value before = builder.extent(array, 0);
    builder.insert({.code = Opcode::Resize, .operands = {length}, .storage = array});
    builder.for_range(before, length, [&](Value at) { store_defaults(builder, array, {at}, false); }).synthetic = true;
}

void copy_element(Builder& builder, StorageId from, StorageId to, const Values& element,
                  const std::function<void(int, const Values&)>& copy_scalar) {
    int index = -1;
    for (const Leaf& leaf : type_of(builder, from).leaves) {
        ++index;
        if (leaf.is_item()) continue;
        for_each_slot(builder, leaf.extents, [&](const Values& inner) {
            const Values at = joined(element, inner);
            if (!leaf.list) return copy_scalar(index, at);
            const ListPlace list{to, index, at};
            const Value length = list_length(builder, {from, index, at});
            reset_list(builder, list, length);
            for_each_item_scalar(builder, list, builder.index(0), length, copy_scalar);
        });
    }
}

void copy_elements(Builder& builder, StorageId from, StorageId to) {
    const auto copy_scalar = [&](int index, const Values& at) {
        const Leaf& leaf = type_of(builder, from).leaves[index];
        const auto& wanted = type_of(builder, to).leaves[index].limits;
        const bool is_known =
            !wanted || (leaf.limits && leaf.limits->low == wanted->low && leaf.limits->high == wanted->high &&
                        !may_load_outside_limits(type_of(builder, from), index));
        const Value value = builder.load(from, index, at);
        if (!is_known || type_of(builder, to).leaves[index].tolerance) check_limits(builder, to, index, value);
        builder.store(to, index, at, value);
    };
    for_each_index(builder, extents_of(builder, to), true,
                   [&](const Values& element) { copy_element(builder, from, to, element, copy_scalar); });
}

Value checked_index(Builder& builder, Value index, Value extent, const std::string& array_name) {
    const Value wide = builder.convert(index, Scalar::I64);
    const Value from_zero = builder.less_equal(builder.index(0), wide);
    builder.check(builder.both(from_zero, builder.less(wide, extent)), outside_text(array_name), {index, extent});
    return wide;
}

void check_limits(Builder& builder, StorageId storage, int leaf, Value value) {
    if (!builder.function().storage(storage).is_array()) return;
    const Leaf& place = type_of(builder, storage).leaves[leaf];
    const std::string name = builder.module().place_name(builder.function().storage(storage), leaf);
    if (place.tolerance && !place.tolerance->is_absolute && place.scalar == Scalar::F64) {
        const Value size = builder.apply(Opcode::Abs, {value});
        const Value is_too_large = builder.both(builder.less(builder.real(place.scalar, FLT_MAX), size),
                                                builder.less(size, builder.real(place.scalar, HUGE_VAL)));
        builder.check(builder.invert(is_too_large),
                      {"the value ", " is too large for '" + name + "', which `within` keeps to the range of f32"},
                      {value});
    }
    if (!place.limits) return;
    const Value from_low = builder.less_equal(builder.constant(place.scalar, place.limits->low), value);
    const Value to_high = builder.less_equal(value, builder.constant(place.scalar, place.limits->high));
    const std::string range =
        to_string(place.scalar, place.limits->low) + "..=" + to_string(place.scalar, place.limits->high);
    builder.check(builder.both(from_low, to_high),
                  {"the value ", " is outside the range " + range + " of '" + name + "'"}, {value});
}

bool stores_can_show(const Module& module, const Storage& storage, int leaf) {
    if (!storage.is_array()) return false;
    const ArrayType& type = module.array_types[storage.array_type];
    if (type.leaves[leaf].limits || type.leaves[leaf].tolerance) return true;
    return std::ranges::any_of(
        std::ranges::equal_range(type.request.cells, leaf, {}, &Cell::leaf),
        [](const Cell& cell) { return cell.encoding && cell.encoding->kind != Encoding::Kind::Plain; });
}

std::vector<std::string> outside_text(const std::string& array_name) {
    return {"index ", " is outside '" + array_name + "', whose extent is ", ""};
}

std::vector<std::string> negative_extent_text(const std::string& array_name) {
    return {"'" + array_name + "' cannot have the negative extent ", ""};
}

std::vector<std::string> out_of_memory_text(const std::string& array_name) {
    return {"there is not enough memory for '" + array_name + "'"};
}

}  // namespace layc::ir
