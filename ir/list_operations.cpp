#include "ir/list_operations.hpp"

#include <fmt/format.h>

#include "ir/array_operations.hpp"

namespace layc::ir {
namespace {

const std::vector<Leaf>& leaves_around(const Builder& builder, const ListPlace& list) {
    return builder.module().array_types[builder.function().storage(list.array).array_type].leaves;
}

}  // namespace

std::optional<ListPlace> list_of(const Module& module, const Function& function, const Op& access) {
    if (!is_access(access.code) && access.code != Opcode::Address) return std::nullopt;
    const Storage& storage = function.storage(access.storage);
    if (!storage.is_array()) return std::nullopt;
    const ArrayType& type = module.array_types[storage.array_type];
    const std::optional<ListRole>& role = type.leaves[access.leaf].list;
    if (!role) return std::nullopt;
    const auto first = access.operands.begin();
    return ListPlace{access.storage, access.leaf - role->distance, {first, first + type.rank + role->axis}};
}

bool is_part_of_push(const Module& module, const Function& function, const Op& access) {
    const ListPlace list = *list_of(module, function, access);
    const bool fills = access.code == Opcode::Store && access.leaf != list.length;
    const Op* grow = fills ? function.definition(access.operands[list.indices.size()]) : &access;
    return grow != nullptr && grow->code == Opcode::Grow && grow->immediate == 1;
}

Value list_length(Builder& builder, const ListPlace& list) {
    return builder.convert(builder.load(list.array, list.length, list.indices), Scalar::I64);
}

void shorten_list(Builder& builder, const ListPlace& list, Value length) {
    builder.store(list.array, list.length, list.indices, builder.convert(length, Scalar::I32));
}

Value grow_list(Builder& builder, const ListPlace& list, Value count) {
    return builder.insert(
        {.code = Opcode::Grow, .operands = joined(list.indices, {count}), .storage = list.array, .leaf = list.length},
        Scalar::I64);
}

Value push_to_list(Builder& builder, const ListPlace& list) {
    const Value slot = grow_list(builder, list, builder.index(1));
    builder.function().definition(slot)->immediate = 1;
    return slot;
}

void reset_list(Builder& builder, const ListPlace& list, Value length) {
    shorten_list(builder, list, builder.index(0));
    grow_list(builder, list, length);
}

void resize_list(Builder& builder, const ListPlace& list, Value length) {
    const std::vector<Leaf>& leaves = leaves_around(builder, list);
    const std::int64_t bound = leaves[list.length].list->bound;
    const Value wanted = builder.convert(length, Scalar::I64);
    const std::string name = builder.module().place_name(builder.function().storage(list.array), list.length);
    builder.check(
        builder.both(builder.less_equal(builder.index(0), wanted), builder.less_equal(wanted, builder.index(bound))),
        {fmt::format("the list '{}' cannot have the length ", name), fmt::format(": it holds 0 to {} items", bound)},
        {length});

    const Value before = list_length(builder, list);
    const auto lengthen = [&] {
        grow_list(builder, list, builder.sub(wanted, before));
        for_each_item_scalar(builder, list, before, wanted, [&](int leaf, const Values& at) {
            Values inner(at.end() - std::ssize(leaves[leaf].extents), at.end());
            inner[leaves[leaf].list->axis] = builder.index(0);
            builder.store(list.array, leaf, at, default_of(builder, leaves[leaf], inner));
        });
        return Values{};
    };
    builder
        .branch(builder.less(before, wanted), {}, lengthen,
                [&] { return shorten_list(builder, list, wanted), Values{}; })
        .synthetic = true;
}

void compact_lists(Builder& builder, StorageId array) { builder.insert({.code = Opcode::Renew, .storage = array}); }

void for_each_item_scalar(Builder& builder, const ListPlace& list, Value begin, Value end,
                          const std::function<void(int, const Values&)>& body) {
    const std::vector<Leaf>& leaves = leaves_around(builder, list);
    Op& loop = builder.for_range(begin, end, [&](Value slot) {
        for (const int item : item_leaves(leaves, list.length)) {
            const std::vector<std::int64_t>& extents = leaves[item].extents;
            for_each_slot(builder, {extents.begin() + leaves[item].list->axis + 1, extents.end()},
                          [&](const Values& inner) { body(item, joined(joined(list.indices, {slot}), inner)); });
        }
    });
    loop.synthetic = true;
}

}  // namespace layc::ir
