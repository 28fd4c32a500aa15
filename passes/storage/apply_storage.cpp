#include "passes/storage/apply_storage.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "analysis/effects.hpp"
#include "ir/array_operations.hpp"
#include "passes/cleanup/dead_code.hpp"
#include "passes/rewrite.hpp"
#include "passes/storage/codecs.hpp"
#include "passes/storage/defer_accumulations.hpp"
#include "passes/storage/slicing.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// How a declared array type maps to its twin.
struct Twin {
    int declared = 0;
    int stored = 0;
    /// Where each leaf's cells start, and where the last ends.
    std::vector<std::size_t> first_cell;
    /// The stored leaf with each sliced cell's key.
    std::map<std::size_t, int> keys;
};

Twin add_twin(Module& module, int declared) {
    ArrayType type = module.array_types[declared];
    Twin twin{declared, static_cast<int>(module.array_types.size()), {}, {}};
    const std::vector<Cell>& cells = type.layout.plan.cells;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        if (cells[cell].slot.value_or(0) == 0) twin.first_cell.push_back(cell);
        if (cells[cell].key_bits != 0) twin.keys.emplace(cell, cells.size() + twin.keys.size());
    }
    twin.first_cell.push_back(cells.size());
    module.array_types.push_back(
        {.rank = type.rank, .leaves = type.layout.stored, .layout = type.layout, .is_twin = true});
    return twin;
}

class StorageApplier {
public:
    StorageApplier(const Module& module, Function& function, std::map<StorageId, const Twin*> twins)
        : module_(module), function_(function), twins_(std::move(twins)) {}

    void run() {
        find_sliced_loads(function_.body);
        for (const auto& [storage, twin] : twins_) function_.storage(storage).array_type = twin->stored;
        rewrite(module_, function_, [&](Builder& builder, Op& op) { return expand(builder, op); });
        // Left where it is, a load that only keys replace would stand in for the one that follows a tie.
        if (!sliced_values_.empty()) remove_dead_code(function_, Stage::Unchecked);
    }

private:
    struct Access {
        StorageId array;
        std::size_t cell;
        Values indices;
    };

    const ArrayType& declared(StorageId array) const { return module_.array_types[twins_.at(array)->declared]; }
    const Cell& cell_of(const Access& access) const { return declared(access.array).layout.plan.cells[access.cell]; }
    const Leaf& leaf_of(const Access& access) const { return declared(access.array).leaves[cell_of(access).leaf]; }

    /// Those whose value can still be read wherever it is compared.
    void find_sliced_loads(const Region& region) {
        std::optional<analysis::Effects> effects;
        for (const Op& op : region.ops) {
            for (const Region& inner : op.regions) find_sliced_loads(inner);
            if (op.code != Opcode::Load || !twins_.contains(op.storage)) continue;
            const Twin& twin = *twins_[op.storage];
            const std::size_t cell = twin.first_cell[op.leaf];
            if (!twin.keys.contains(cell) || twin.first_cell[op.leaf + 1] != cell + 1) continue;
            if (!effects) effects = analysis::effects_of(region);
            if (!effects->changes({op.storage, op.leaf})) sliced_loads_.insert(&op);
        }
    }

    std::optional<Values> expand(Builder& builder, Op& op) {
        if (is_comparison(op.code)) return compare(builder, op);
        if (!twins_.contains(op.storage)) return std::nullopt;
        if (op.code == Opcode::Allocate) return allocate(builder, op);
        if (!is_access(op.code) && op.code != Opcode::Address) return std::nullopt;

        const Twin& twin = *twins_[op.storage];
        const std::span<const Value> indices = op.code == Opcode::Address ? op.operands : op.indices();
        Access access{op.storage, twin.first_cell[op.leaf], {indices.begin(), indices.end()}};
        if (!cell_of(access).slot) return access_cell(builder, op, access);

        const ArrayType& type = declared(op.storage);
        Value slot = builder.index(0);
        std::size_t axis = type.rank;
        for (const std::int64_t extent : type.leaves[op.leaf].extents) {
            slot = builder.add(builder.mul(slot, builder.index(extent)), indices[axis++]);
        }
        access.indices.resize(type.rank);
        return access_slot(builder, op, access, slot, twin.first_cell[op.leaf + 1]);
    }

    /// Searches the cells from the access's own up to `end`. A constant slot folds to its one access.
    Values access_slot(Builder& builder, const Op& op, const Access& access, Value slot, std::size_t end) {
        if (end == access.cell + 1) return access_cell(builder, op, access);
        const Access upper{access.array, (access.cell + end) / 2, access.indices};
        std::vector<Type> types;
        for (const Value result : op.results) types.push_back(function_.type(result));
        return builder
            .branch(
                builder.less(slot, builder.index(*cell_of(upper).slot)), types,
                [&] { return access_slot(builder, op, access, slot, upper.cell); },
                [&] { return access_slot(builder, op, upper, slot, end); })
            .results;
    }

    Values access_cell(Builder& builder, const Op& op, const Access& access) {
        if (op.code == Opcode::Store) return store(builder, access, op.stored()), Values{};
        if (op.code == Opcode::Load) {
            const Value value = load(builder, access);
            if (sliced_loads_.erase(&op) != 0) sliced_values_.emplace(value, access);
            return {value};
        }
        Op moved = op;
        moved.leaf = static_cast<int>(access.cell);
        moved.operands = op.code == Opcode::Address ? access.indices : joined(access.indices, {op.stored()});
        if (!op.results.empty()) return {builder.insert(std::move(moved), function_.type(op.result()))};
        builder.insert(std::move(moved));
        return {};
    }

    Codec codec(Builder& builder, const Access& access) const {
        const std::string place = module_.place_name(function_.storage(access.array), static_cast<int>(access.cell));
        return {builder, declared(access.array), access.cell, place};
    }

    Value load(Builder& builder, const Access& access) const {
        return codec(builder, access).decode(builder.load(access.array, static_cast<int>(access.cell), access.indices));
    }

    void store(Builder& builder, const Access& access, Value value) const {
        const Value code = codec(builder, access).encode(value);
        builder.store(access.array, static_cast<int>(access.cell), access.indices, code);
        if (const int bits = cell_of(access).key_bits; bits != 0) {
            const Value key = slice_key(builder, key_leaf(access), bits, codec(builder, access).decode(code));
            builder.store(access.array, twins_.at(access.array)->keys.at(access.cell), access.indices,
                          builder.convert(key, integer_of(bits, false)));
        }
    }

    /// A user's codec may decode to anything.
    Leaf key_leaf(const Access& access) const {
        const bool keeps_limits = cell_of(access).encoding->kind != Encoding::Kind::Codec;
        return {.scalar = leaf_of(access).scalar, .limits = keeps_limits ? leaf_of(access).limits : std::nullopt};
    }

    std::optional<Values> compare(Builder& builder, const Op& op) {
        const std::size_t side = sliced_values_.contains(op.operands[0]) ? 0 : 1;
        const auto found = sliced_values_.find(op.operands[side]);
        if (found == sliced_values_.end() || sliced_values_.contains(op.operands[1 - side])) return std::nullopt;
        const Access& access = found->second;
        const Value key = builder.load(access.array, twins_[access.array]->keys.at(access.cell), access.indices);
        return Values{compare_by_key(builder, key_leaf(access), cell_of(access).key_bits, op, side, key, [&] {
            Values operands = op.operands;
            operands[side] = load(builder, access);
            return builder.apply(op.code, operands);
        })};
    }

    /// New memory is zero, which some encodings do not give for zero. Other defaults are stored afterwards.
    Values allocate(Builder& builder, const Op& op) {
        builder.insert(op);
        const ArrayType& type = declared(op.storage);
        for (std::size_t index = 0; index < type.layout.plan.cells.size(); ++index) {
            const Cell& cell = type.layout.plan.cells[index];
            const Encoding& encoding = *cell.encoding;
            const Leaf& leaf = type.leaves[cell.leaf];
            const bool keeps_zero = encoding.kind != Encoding::Kind::Codec && encoding.low == 0 && encoding.offset == 0;
            if (leaf.list || (keeps_zero && cell.key_bits == 0) ||
                std::ranges::any_of(leaf.defaults, [](Bits bits) { return bits != 0; }))
                continue;
            for_each_index(builder, op.operands, true, [&](const Values& element) {
                for_each_slot(builder, type.layout.stored[index].extents, [&](const Values& inner) {
                    store(builder, {op.storage, index, joined(element, inner)}, builder.constant(leaf.scalar, 0));
                });
            });
        }
        return {};
    }

    const Module& module_;
    Function& function_;
    std::map<StorageId, const Twin*> twins_;
    std::set<const Op*> sliced_loads_;
    std::unordered_map<Value, Access> sliced_values_;
};

}  // namespace

void apply_storage(Module& module) {
    std::map<int, Twin> twins;
    for (Function& function : module.functions) {
        defer_accumulations(module, function);
        std::map<StorageId, const Twin*> used;
        for (std::size_t index = 0; index < function.storages.size(); ++index) {
            const int type = function.storages[index].array_type;
            if (!function.storages[index].is_array() || module.array_types[type].is_twin ||
                module.array_types[type].layout.is_plain())
                continue;
            if (!twins.contains(type)) twins[type] = add_twin(module, type);
            used[static_cast<StorageId>(index)] = &twins[type];
        }
        if (!used.empty()) StorageApplier(module, function, std::move(used)).run();
    }
}

}  // namespace layc::passes
