#include "driver/library/transfers.hpp"

#include <algorithm>

#include "ir/array_operations.hpp"
#include "ir/list_operations.hpp"
#include "ir/trial_stores.hpp"
#include "ir/words.hpp"

namespace layc::driver {
namespace {

constexpr ir::Arrangement soa{.kind = ir::Arrangement::Kind::Soa};

ir::Builder start_function(ir::Module& module, const std::string& verb, const ir::Field& parameter) {
    std::string name = "lay_" + verb + "_" + std::to_string(module.functions.size());
    while (module.find_function(name) != nullptr) name += '0';
    ir::Function& function = module.functions.emplace_back();
    function.name = std::move(name);
    function.location = parameter.location;
    ir::Builder builder(module, function);
    builder.location = parameter.location;
    return builder;
}

ir::StorageId add_parameter(ir::Builder& builder, ir::Storage storage) {
    storage.location = builder.location;
    ir::Function& function = builder.function();
    return function.parameters.emplace_back(function.new_storage(std::move(storage)));
}

ir::StorageId add_array(ir::Builder& builder, const std::string& name, int array_type) {
    return add_parameter(builder, {.kind = ir::Storage::Kind::ArrayParameter, .name = name, .array_type = array_type});
}

ir::StorageId add_numbers(ir::Builder& builder, ir::Storage::Kind kind, const std::string& name,
                          std::vector<std::int64_t> extents = {}) {
    return add_parameter(builder, {.kind = kind, .name = name, .type = ir::Scalar::I64, .extents = std::move(extents)});
}

int add_batch_type(ir::Module& module, const ir::Layout& layout) {
    module.array_types.push_back({.leaves = layout.stored, .layout = layout, .is_twin = true});
    return static_cast<int>(module.array_types.size() - 1);
}

/// One scalar, in the array and in the batch.
struct Transfer {
    ir::StorageId array;
    ir::StorageId batch;
    int leaf;
    ir::Values in_array;
    ir::Values in_batch;
};

/// One list in the array, and the words that are its side of the batch.
struct ListTransfer {
    ir::ListPlace list;
    ir::StorageId words;
    /// A variable that counts the words so far.
    ir::StorageId cursor;
    /// In each item.
    std::int64_t scalars;

    ir::Value advance(ir::Builder& builder) const {
        const ir::Value index = builder.load(cursor);
        builder.store(cursor, builder.add(index, builder.index(1)));
        return index;
    }
};

/// Reading or writing the file takes far longer than this loop, so it is left scalar, which compiles fastest.
std::string add_transfer(ir::Module& module, const std::string& verb, const ir::Kernel::Parameter& parameter,
                         const std::function<void(ir::Builder&, const Transfer&)>& move,
                         const std::function<void(ir::Builder&, const ListTransfer&)>& move_list) {
    using Kind = ir::Storage::Kind;
    const int batch_type = add_batch_type(module, columns_layout(module.array_types[*parameter.array_type]));
    const bool has_lists = ir::has_lists(module.array_types[*parameter.array_type].leaves);
    const int words_type = has_lists ? add_batch_type(module, words_layout()) : 0;
    const ir::ArrayType& type = module.array_types[*parameter.array_type];
    ir::Builder builder = start_function(module, verb, parameter.field);
    // A value that does not fit is the file's fault, and no line's of the program.
    builder.location = {};
    const ir::StorageId array = add_array(builder, parameter.field.name, *parameter.array_type);
    const ir::StorageId batch = add_array(builder, "batch", batch_type);
    const ir::Value first = builder.load(add_numbers(builder, Kind::Argument, "first"));
    const ir::StorageId axes = add_numbers(builder, Kind::Argument, "axes", {type.rank, 3});
    const ir::StorageId reached = add_numbers(builder, Kind::Result, "reached");
    const ir::StorageId words = has_lists ? add_array(builder, parameter.field.name, words_type) : ir::StorageId::None;
    const ir::StorageId cursor = has_lists ? builder.declare(ir::Scalar::I64, {}, "cursor") : ir::StorageId::None;
    if (has_lists) builder.store(cursor, builder.index(0));
    const auto move_element = [&](ir::Value row) {
        const ir::Value item = builder.add(first, row);
        builder.store(reached, item);
        ir::Values element(type.rank, item);
        for (int axis = 0; axis < type.rank; ++axis) {
            const auto number = [&](int which) {
                return builder.load(axes, 0, {builder.index(axis), builder.index(which)});
            };
            if (type.rank > 1)
                element[axis] =
                    builder.apply(ir::Opcode::Rem, {builder.apply(ir::Opcode::Div, {item, number(0)}), number(1)});
            element[axis] = builder.add(element[axis], number(2));
        }
        for (int leaf = 0; leaf < std::ssize(type.leaves); ++leaf) {
            const ir::Leaf& declared = type.leaves[leaf];
            if (declared.is_item()) continue;
            ir::for_each_slot(builder, declared.extents, [&](const ir::Values& inner) {
                const ir::Values in_array = ir::joined(element, inner);
                if (!declared.list) return move(builder, {array, batch, leaf, in_array, ir::joined({row}, inner)});
                std::int64_t scalars = 0;
                for (const int part : ir::item_leaves(type.leaves, leaf)) scalars += type.leaves[part].slot_count();
                move_list(builder, {{array, leaf, in_array}, words, cursor, scalars / declared.slot_count()});
            });
        }
    };
    builder.for_range(builder.index(0), builder.extent(batch, 0), move_element).cold = true;
    builder.yield();
    return builder.function().name;
}

/// Whether the operation names the array without handing on any of its contents.
bool is_blind(ir::Opcode code) {
    using enum ir::Opcode;
    return code == Store || code == Extent || code == Allocate || code == Resize || code == Append || code == Release;
}

}  // namespace

ir::Layout columns_layout(const ir::ArrayType& type) {
    std::vector<ir::Leaf> leaves;
    for (const ir::Leaf& leaf : type.leaves) leaves.push_back({leaf.path, leaf.scalar, leaf.extents});
    return ir::lay_out_columns(leaves);
}

ir::Layout words_layout() { return ir::lay_out_columns({{.scalar = ir::Scalar::I64}}); }

HostArray borrowed_words(std::string name, std::span<ir::Bits> words) {
    HostArray array(std::move(name), 1, words_layout());
    array.borrow(std::array{std::ssize(words)}, {reinterpret_cast<std::byte*>(words.data())});
    return array;
}

std::vector<bool> leaves_read(const ir::Module& module, const ir::Kernel& kernel, std::size_t position) {
    const ir::Function& function = *module.find_function(kernel.function);
    const auto is_array = [](const ir::Kernel::Parameter& parameter) { return parameter.array_type.has_value(); };
    std::vector<ir::StorageId> arrays = function.parameters;
    std::erase_if(arrays, [&](ir::StorageId storage) { return !function.storage(storage).is_array(); });
    const ir::StorageId array =
        arrays.at(std::ranges::count_if(std::span(kernel.parameters).first(position), is_array));

    std::vector<bool> is_read(module.array_types[function.storage(array).array_type].leaves.size());
    walk(function.body, [&](const ir::Op& op) {
        if ((op.storage != array && op.other != array) || is_blind(op.code)) return;
        ir::is_access(op.code) ? void(is_read[op.leaf] = true) : is_read.assign(is_read.size(), true);
    });
    return is_read;
}

bool lies_as_columns(const ir::Module& module, int array_type) {
    const ir::ArrayType& type = module.array_types[array_type];
    if (type.layout.order() != ir::Order::dense()) return false;
    if (!type.layout.is_plain() || std::ranges::any_of(type.leaves, [&](const ir::Leaf& leaf) {
            return leaf.named_type && module.records[*leaf.named_type].external;
        })) {
        return false;
    }
    const auto is_whole = [](const ir::Cell& cell) { return cell.slots == ir::Slots::Whole; };
    if (type.layout.plan.groups == std::vector{soa} && std::ranges::none_of(type.layout.plan.cells, is_whole))
        return true;
    // An element of one scalar has nothing to arrange.
    return type.leaves.size() == 1 && type.leaves.front().slot_count() == 1 &&
           ir::format_table(type.layout) == ir::format_table(ir::lay_out(module.records, type.element, soa));
}

std::string add_column_transfer(ir::Module& module, const ir::Kernel::Parameter& parameter, int leaf, bool stores) {
    using Kind = ir::Storage::Kind;
    const int words_type = add_batch_type(module, words_layout());
    const ir::ArrayType& type = module.array_types[*parameter.array_type];
    const ir::Leaf& declared = type.leaves[leaf];
    ir::Builder builder = start_function(module, "column", {});
    const ir::StorageId array = add_array(builder, parameter.field.name, *parameter.array_type);
    const ir::StorageId words = add_array(builder, parameter.field.name, words_type);
    const ir::StorageId numbers = add_numbers(builder, Kind::Argument, "numbers", {2 + std::ssize(declared.extents)});
    const auto number = [&](std::int64_t index) { return builder.load(numbers, 0, {builder.index(index)}); };
    const ir::StorageId cursor = builder.declare(ir::Scalar::I64, {}, "cursor");
    const ListTransfer stream{{}, words, cursor, 1};
    const auto take_word = [&] { return builder.load(words, 0, {stream.advance(builder)}); };
    const auto add_word = [&](ir::Value word) {
        builder.store(words, 0, {builder.insert({.code = ir::Opcode::Append, .storage = words}, ir::Scalar::I64)},
                      word);
    };
    const auto move = [&](ir::StorageId target, const ir::Values& at) {
        if (!stores) return add_word(ir::to_word(builder, builder.load(array, leaf, at)));
        const ir::Value value = ir::from_word(builder, take_word(), declared.scalar);
        ir::check_limits(builder, target, leaf, value);
        builder.store(target, leaf, at, value);
    };
    const auto move_element = [&](ir::StorageId target, ir::Value position) {
        ir::Values at(type.rank);
        for (int axis = type.rank - 1; axis > 0; --axis) {
            at[axis] = builder.apply(ir::Opcode::Rem, {position, builder.extent(array, axis)});
            position = builder.apply(ir::Opcode::Div, {position, builder.extent(array, axis)});
        }
        at[0] = position;
        for (std::int64_t axis = 0; axis < std::ssize(declared.extents); ++axis) at.push_back(number(2 + axis));
        if (!declared.list) return move(target, at);
        const int slot = type.rank + declared.list->axis;
        const ir::ListPlace list{array, leaf - declared.list->distance, {at.begin(), at.begin() + slot}};
        const ir::Value length = stores ? take_word() : ir::list_length(builder, list);
        if (!stores) add_word(length);
        if (stores && target == array) ir::resize_list(builder, list, length);
        builder.for_range(builder.index(0), length, [&](ir::Value item) { at[slot] = item, move(target, at); }).cold =
            true;
    };
    const auto move_all = [&](ir::StorageId target) {
        builder.store(cursor, builder.index(0));
        builder.for_range(number(0), number(1), [&](ir::Value position) { move_element(target, position); }).cold =
            true;
    };
    if (stores) move_all(ir::trial_array(builder, parameter.field.name, *parameter.array_type));
    move_all(array);
    builder.yield();
    return builder.function().name;
}

std::string add_validation(ir::Module& module, const ir::Kernel::Parameter& parameter) {
    // Loads from this twin promise nothing about their values.
    ir::Layout raw = module.array_types[*parameter.array_type].layout;
    for (ir::Leaf& leaf : raw.stored)
        leaf = {leaf.path, leaf.scalar == ir::Scalar::Bool ? ir::Scalar::U8 : leaf.scalar, leaf.extents};
    const int raw_type = add_batch_type(module, raw);
    const ir::ArrayType& type = module.array_types[*parameter.array_type];
    module.array_types[raw_type].rank = type.rank;
    ir::Builder builder = start_function(module, "validate", {});
    const ir::StorageId array = add_array(builder, parameter.field.name, raw_type);
    const ir::StorageId declared = ir::trial_array(builder, parameter.field.name, *parameter.array_type);
    ir::for_each_index(builder, ir::extents_of(builder, array), true, [&](const ir::Values& element) {
        for (int leaf = 0; leaf < std::ssize(type.leaves); ++leaf) {
            ir::for_each_slot(builder, type.leaves[leaf].extents, [&](const ir::Values& inner) {
                const ir::Value value = builder.load(array, leaf, ir::joined(element, inner));
                if (type.leaves[leaf].scalar != ir::Scalar::Bool)
                    return ir::check_limits(builder, declared, leaf, value);
                const std::string name = module.place_name(builder.function().storage(declared), leaf);
                builder.check(builder.less_equal(value, builder.integer(ir::Scalar::U8, 1)),
                              {"the bool '" + name + "' holds ", ", which is neither 0 nor 1"}, {value});
            });
        }
    });
    builder.yield();
    return builder.function().name;
}

std::string add_creation(ir::Module& module, const ir::Kernel::Parameter& parameter) {
    const int rank = module.array_types[*parameter.array_type].rank;
    ir::Builder builder = start_function(module, "create", parameter.field);
    const ir::StorageId array = add_array(builder, parameter.field.name, *parameter.array_type);
    const ir::StorageId given = add_numbers(builder, ir::Storage::Kind::Argument, "extents", {rank});
    ir::Values extents;
    for (int axis = 0; axis < rank; ++axis) extents.push_back(builder.load(given, 0, {builder.index(axis)}));
    ir::create_array(builder, array, extents);
    builder.yield();
    return builder.function().name;
}

std::string add_import(ir::Module& module, const ir::Kernel::Parameter& parameter, const std::vector<bool>& kept) {
    const std::vector<ir::Leaf> leaves = module.array_types[*parameter.array_type].leaves;
    const auto store = [&](ir::Builder& builder, ir::StorageId target, int leaf, const ir::Values& at,
                           ir::Value value) {
        if (leaves[leaf].tolerance) ir::check_limits(builder, target, leaf, value);
        builder.store(target, leaf, at, value);
    };
    ir::StorageId trial = ir::StorageId::None;
    const auto move = [&](ir::Builder& builder, const Transfer& scalar) {
        if (trial == ir::StorageId::None) trial = ir::trial_array(builder, parameter.field.name, *parameter.array_type);
        store(builder, kept[scalar.leaf] ? scalar.array : trial, scalar.leaf, scalar.in_array,
              builder.load(scalar.batch, scalar.leaf, scalar.in_batch));
    };
    const auto move_list = [&](ir::Builder& builder, const ListTransfer& transfer) {
        const auto next_word = [&] { return builder.load(transfer.words, 0, {transfer.advance(builder)}); };
        const ir::Value length = next_word();
        ir::grow_list(builder, transfer.list, length);
        ir::for_each_item_scalar(builder, transfer.list, builder.index(0), length, [&](int leaf, const ir::Values& at) {
            store(builder, transfer.list.array, leaf, at, ir::from_word(builder, next_word(), leaves[leaf].scalar));
        });
    };
    return add_transfer(module, "import", parameter, move, move_list);
}

std::string add_export(ir::Module& module, const ir::Kernel::Parameter& parameter) {
    const auto move = [](ir::Builder& builder, const Transfer& scalar) {
        builder.store(scalar.batch, scalar.leaf, scalar.in_batch,
                      builder.load(scalar.array, scalar.leaf, scalar.in_array));
    };
    const auto move_list = [](ir::Builder& builder, const ListTransfer& transfer) {
        const auto add_word = [&](ir::Value word) {
            builder.store(transfer.words, 0, {transfer.advance(builder)}, word);
        };
        const ir::Value length = ir::list_length(builder, transfer.list);
        const ir::Value size = builder.add(builder.index(1), builder.mul(length, builder.index(transfer.scalars)));
        builder.insert({.code = ir::Opcode::Resize,
                        .operands = {builder.add(builder.load(transfer.cursor), size)},
                        .storage = transfer.words});
        add_word(length);
        ir::for_each_item_scalar(builder, transfer.list, builder.index(0), length, [&](int leaf, const ir::Values& at) {
            add_word(ir::to_word(builder, builder.load(transfer.list.array, leaf, at)));
        });
    };
    return add_transfer(module, "export", parameter, move, move_list);
}

}  // namespace layc::driver
