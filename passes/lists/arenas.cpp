#include "passes/lists/arenas.hpp"

#include <algorithm>

#include "ir/array_operations.hpp"
#include "passes/lower/descriptor.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes::lists {

using namespace ir;

namespace {

/// A spill word has the capacity in these low bits, and the start above them.
constexpr int capacity_bits = 31;

/// Functions share it, so that the module has few.
int arena_type(Module& module, int array_type, std::size_t index) {
    std::vector<int>& known = module.array_types[array_type].arena_types;
    if (index < known.size()) return known[index];
    known.push_back(static_cast<int>(module.array_types.size()));
    const Layout layout = module.array_types[array_type].layout.arenas[index];
    module.array_types.push_back({.leaves = layout.stored, .layout = layout, .is_twin = true});
    return static_cast<int>(module.array_types.size() - 1);
}

}  // namespace

Arenas::Arenas(Module& module, Function& function) : module_(module), function_(function) {
    const std::size_t count = function.storages.size();
    for (std::size_t index = 0; index < count; ++index) {
        const auto id = static_cast<StorageId>(index);
        const Storage array = function.storage(id);
        if (lists(id).empty()) continue;
        std::vector<StorageId>& own = arenas_[id];
        for (const ListLayout& list : std::vector(lists(id))) {
            if (!list.arena) continue;
            const bool is_local = array.kind == Storage::Kind::LocalArray;
            own.push_back(function.new_storage({is_local ? array.kind : Storage::Kind::Bound,
                                                module.place_name(array, list.length), array.location,
                                                arena_type(module, array.array_type, own.size())}));
        }
    }
    const auto bind_arenas = [&](Builder& builder, StorageId array) {
        std::int64_t offset = 0;
        for (const StorageId arena : arenas_[array]) {
            const Value first = builder.insert({.code = Opcode::Descriptor, .storage = array}, Scalar::Pointer);
            const Value address = builder.apply(Opcode::Offset, {first, builder.index(offset += descriptor::size)});
            builder.insert({.code = Opcode::Bind, .operands = {address}, .storage = arena});
        }
    };
    rewrite(module, function, [&](Builder& builder, Op& op) -> std::optional<Values> {
        if (op.code != Opcode::Bind || !arenas_.contains(op.storage)) return std::nullopt;
        builder.insert(op);
        return bind_arenas(builder, op.storage), Values{};
    });
    Builder entry(module, function, function.body, function.body.ops.begin());
    for (const auto& [array, own] : arenas_) {
        if (function.storage(array).kind == Storage::Kind::ArrayParameter) bind_arenas(entry, array);
    }
}

const std::vector<ListLayout>& Arenas::lists(StorageId storage) const {
    static const std::vector<ListLayout> none;
    if (storage == StorageId::None || !function_.storage(storage).is_array()) return none;
    return module_.array_types[function_.storage(storage).array_type].layout.lists;
}

const ListLayout& Arenas::layout(const ListPlace& list) const {
    return *std::ranges::find(lists(list.array), list.length, &ListLayout::length);
}

Run Arenas::load_run(Builder& builder, const ListPlace& list) const {
    const Value word = builder.load(list.array, layout(list).spill, list.indices);
    const Value start = builder.apply(Opcode::Shr, {word, builder.constant(Scalar::U64, capacity_bits)});
    const Value capacity = builder.both(word, builder.constant(Scalar::U64, low_bits(capacity_bits)));
    return {builder.convert(start, Scalar::I64), builder.convert(capacity, Scalar::I64)};
}

void Arenas::store_run(Builder& builder, const ListPlace& list, Run run) const {
    const Value word =
        builder.either(builder.apply(Opcode::Shl, {run.start, builder.index(capacity_bits)}), run.capacity);
    builder.store(list.array, layout(list).spill, list.indices, builder.convert(word, Scalar::U64));
}

void Arenas::empty_from(Builder& builder, StorageId array, Value first, bool in_parallel) const {
    if (lists(array).empty()) return;
    Op& loop = builder.for_range(first, builder.extent(array, 0), [&](Value element) {
        for (const ListLayout& list : lists(array)) {
            const Leaf length = module_.leaf(function_.storage(array), list.length);
            for_each_slot(builder, length.extents, [&](const Values& inner) {
                const Values at = joined({element}, inner);
                builder.store(array, list.length, at, builder.constant(length.scalar, 0));
                if (list.arena) builder.store(array, list.spill, at, builder.constant(Scalar::U64, 0));
            });
        }
    });
    loop.synthetic = true;
    loop.parallel = in_parallel;
}

void copy_slots(Builder& builder, StorageId from, Value source, StorageId to, Value target, Value count) {
    const std::vector<Leaf>& leaves = builder.module().array_types[builder.function().storage(from).array_type].leaves;
    Op& loop = builder.for_range(builder.index(0), count, [&](Value slot) {
        for (int leaf = 0; leaf < std::ssize(leaves); ++leaf) {
            for_each_slot(builder, leaves[leaf].extents, [&](const Values& inner) {
                const Value code = builder.load(from, leaf, joined({builder.add(source, slot)}, inner));
                builder.store(to, leaf, joined({builder.add(target, slot)}, inner), code);
            });
        }
    });
    loop.synthetic = true;
}

StorageId scratch_array(Module& module, Function& function, std::string name, std::vector<Leaf> leaves, int rank) {
    for (Leaf& leaf : leaves) leaf = {leaf.path, leaf.scalar, leaf.extents};
    module.array_types.push_back({.rank = rank, .leaves = leaves, .layout = lay_out_columns(leaves), .is_twin = true});
    return function.new_storage({.kind = Storage::Kind::LocalArray,
                                 .name = std::move(name),
                                 .array_type = static_cast<int>(module.array_types.size() - 1)});
}

Value fetch_and_add(Builder& builder, StorageId counter, Value count) {
    const Value address = builder.insert({.code = Opcode::Block, .storage = counter}, Scalar::Pointer);
    return builder.insert({.code = Opcode::Atomic, .operands = {address, count}}, Scalar::I64);
}

}  // namespace layc::passes::lists
