#include "passes/distribute/kinds.hpp"

#include <algorithm>
#include <set>

#include "ir/array_memory.hpp"
#include "ir/array_operations.hpp"
#include "ir/list_operations.hpp"
#include "ir/words.hpp"

namespace layc::passes::distribute {

using namespace ir;

namespace {

constexpr std::int64_t box_axes = 4;

class KindBuilder {
public:
    KindBuilder(Module& module, int index, const RankOptions& options)
        : module_(module),
          index_(index),
          type_(module.array_types[index]),
          options_(options),
          stored_(type_.leaves.size()) {
        const std::vector<Cell>& cells = type_.layout.plan.cells;
        int key = static_cast<int>(cells.size());
        for (int cell = 0; cell < std::ssize(cells); ++cell) {
            const int own_key = cells[cell].key_bits != 0 ? key++ : -1;
            // Items go with their length.
            if (type_.leaves[cells[cell].leaf].is_item()) continue;
            stored_[cells[cell].leaf].push_back(cell);
            if (own_key >= 0) stored_[cells[cell].leaf].push_back(own_key);
        }
        int bits = has_lists(type_.leaves) ? word_bits : byte_bits;
        for (const Placement& placement : type_.layout.placements) bits = std::max(bits, placement.bits);
        word_ = integer_of(bits, false);
    }

    RankKind run(AxisNeeds& needs) {
        const Layout memory = options_.lies_as_columns ? as_columns(type_.layout) : type_.layout;
        RankKind kind{table(needs, memory)};
        if (!starts_as_zeros(type_)) kind.fill = add_fill();
        const auto is_addressable = [](const Group& group) { return group.block_length == 1 && !group.has_bit_fields; };
        if (options_.is_for_gpu || has_lists(type_.leaves) || !memory.order().is_strided() ||
            !std::ranges::all_of(memory.groups, is_addressable)) {
            kind.pack = add_packing(true);
            kind.unpack = add_packing(false);
        }
        return kind;
    }

private:
    static Layout as_columns(const Layout& layout) {
        Layout columns = lay_out_columns(layout.stored);
        for (const Layout& arena : layout.arenas) columns.arenas.push_back(lay_out_columns(arena.stored));
        return columns;
    }

    std::vector<std::int64_t> table(AxisNeeds& needs, const Layout& memory) const {
        std::vector<std::int64_t> numbers{type_.rank, byte_size(word_), has_lists(type_.leaves) ? 1 : 0,
                                          options_.ghost_depth};
        const auto add_list = [&](const auto& list) {
            numbers.push_back(std::ssize(list));
            numbers.insert(numbers.end(), list.begin(), list.end());
        };
        bool has_choice = false;
        for (int axis = 0; axis < type_.rank; ++axis) has_choice |= needs.of(index_, axis).may_split;
        for (int axis = 0; axis < type_.rank; ++axis) {
            const auto [reach, wraps, granule, may_split] = needs.of(index_, axis);
            // Host code may have stencils of its own.
            const bool has_ghosts = options_.takes_all_types && options_.ghost_depth > 0 && type_.rank > 1;
            numbers.insert(numbers.end(), {std::max<std::int64_t>(reach, has_ghosts ? 1 : 0), wraps ? 1 : 0, granule,
                                           (has_choice ? may_split : axis == 0) ? 1 : 0});
        }
        numbers.push_back(std::ssize(stored_));
        for (const std::vector<int>& parts : stored_) {
            std::set<int> groups;
            numbers.push_back(0);
            for (const int part : parts) {
                numbers.back() += type_.layout.stored[part].slot_count();
                groups.insert(memory.placements[part].group);
            }
            add_list(groups);
        }
        numbers.push_back(1 + std::ssize(memory.arenas));
        add_list(format_table(memory));
        for (const Layout& arena : memory.arenas) add_list(format_table(arena));
        return numbers;
    }

    Builder start(const std::string& verb) {
        std::string name = "lay_" + verb + "_" + std::to_string(index_);
        while (module_.find_function(name) != nullptr) name += '0';
        // Only kernels run on a GPU.
        if (options_.is_for_gpu) module_.kernels.push_back({.function = name});
        Function& function = module_.functions.emplace_back();
        function.name = name;
        return {module_, function};
    }

    static StorageId parameter(Builder& builder, Storage storage) {
        return builder.function().parameters.emplace_back(builder.function().new_storage(std::move(storage)));
    }

    StorageId array_parameter(Builder& builder, int type) const {
        return parameter(builder, {.kind = Storage::Kind::ArrayParameter,
                                   .name = type_.name.empty() ? "array" : type_.name,
                                   .array_type = type});
    }

    static StorageId numbers_parameter(Builder& builder, const char* name, std::vector<std::int64_t> extents) {
        return parameter(builder, {.kind = Storage::Kind::Argument, .name = name, .extents = std::move(extents)});
    }

    std::string add_fill() {
        Builder builder = start("fill");
        const StorageId array = array_parameter(builder, index_);
        for_each_index(builder, extents_of(builder, array), true, [&](const Values& element) {
            for (int leaf = 0; leaf < std::ssize(type_.leaves); ++leaf) {
                if (type_.leaves[leaf].list) continue;
                for_each_slot(builder, type_.leaves[leaf].extents, [&](const Values& inner) {
                    builder.store(array, leaf, joined(element, inner), default_of(builder, type_.leaves[leaf], inner));
                });
            }
        });
        builder.yield();
        return builder.function().name;
    }

    int add_twin(const Layout& layout, int rank) {
        module_.array_types.push_back({.rank = rank, .leaves = layout.stored, .layout = layout, .is_twin = true});
        return static_cast<int>(module_.array_types.size() - 1);
    }

    /// It moves codes, which decoding and encoding again might not give back.
    std::string add_packing(bool packs) {
        const int codes_type = add_twin(type_.layout, type_.rank);
        const int words_type = add_twin(lay_out_columns({{.scalar = word_}}), 1);
        const bool is_serial = has_lists(type_.leaves);
        Builder builder = start(packs ? "pack" : "unpack");
        const StorageId array = array_parameter(builder, codes_type);
        const StorageId words = array_parameter(builder, words_type);
        const StorageId first = numbers_parameter(builder, "first", {box_axes});
        const StorageId end = numbers_parameter(builder, "end", {box_axes});
        const StorageId offsets =
            numbers_parameter(builder, "offsets", {std::max<std::int64_t>(std::ssize(stored_), 1)});
        const Value scalars = builder.load(numbers_parameter(builder, "scalars", {}));
        Values corner;
        Values lengths;
        for (int axis = 0; axis < type_.rank; ++axis) {
            corner.push_back(builder.load(first, 0, {builder.index(axis)}));
            lengths.push_back(builder.sub(builder.load(end, 0, {builder.index(axis)}), corner.back()));
        }
        Values starts;
        for (int leaf = 0; leaf < std::ssize(stored_); ++leaf)
            starts.push_back(builder.load(offsets, 0, {builder.index(leaf)}));
        StorageId cursor = StorageId::None;
        const auto start_at = [&](Value word) {
            builder.store(cursor = builder.declare(Scalar::I64, {}, "cursor"), word);
        };
        if (is_serial) start_at(builder.index(0));
        if (is_serial && packs)
            builder.insert({.code = Opcode::Resize, .operands = {builder.index(0)}, .storage = words});

        const auto next_word = [&] {
            if (is_serial && packs) return builder.insert({.code = Opcode::Append, .storage = words}, Scalar::I64);
            const Value word = builder.load(cursor);
            builder.store(cursor, builder.add(word, builder.index(1)));
            return word;
        };
        const auto put = [&](Value word) { builder.store(words, 0, {next_word()}, builder.convert(word, word_)); };
        const auto take = [&] { return builder.convert(builder.load(words, 0, {next_word()}), Scalar::I64); };
        const auto move = [&](int leaf, const Values& at) {
            if (packs) return put(to_word(builder, builder.load(array, leaf, at)));
            builder.store(array, leaf, at, from_word(builder, take(), type_.layout.stored[leaf].scalar));
        };
        const auto move_leaf = [&](int leaf, const Values& element) {
            for_each_slot(builder, type_.layout.stored[leaf].extents, [&](const Values& inner) {
                if (!type_.layout.stored[leaf].is_length()) return move(leaf, joined(element, inner));
                const ListPlace list{array, leaf, joined(element, inner)};
                const Value length = packs ? list_length(builder, list) : take();
                packs ? put(length) : reset_list(builder, list, length);
                for_each_item_scalar(builder, list, builder.index(0), length, move);
            });
        };
        for_each_index(builder, lengths, options_.is_for_gpu && !is_serial, [&](const Values& steps) {
            Values element;
            Value place = builder.index(0);
            for (int axis = 0; axis < type_.rank; ++axis) {
                element.push_back(builder.add(corner[axis], steps[axis]));
                place = builder.add(builder.mul(place, lengths[axis]), steps[axis]);
            }
            for (std::size_t leaf = 0; leaf < stored_.size(); ++leaf) {
                builder.when(builder.less_equal(builder.index(0), starts[leaf]), [&] {
                    if (!is_serial) start_at(builder.add(builder.mul(place, scalars), starts[leaf]));
                    for (const int part : stored_[leaf]) move_leaf(part, element);
                });
            }
        });
        // Scalar code compiles fastest, and ghosts are thin.
        builder.region().ops.back().cold = !options_.is_for_gpu;
        builder.yield();
        return builder.function().name;
    }

    Module& module_;
    int index_;
    /// A copy, since the module gains types.
    ArrayType type_;
    const RankOptions& options_;
    /// The stored leaves of each declared one.
    std::vector<std::vector<int>> stored_;
    Scalar word_ = Scalar::U64;
};

}  // namespace

RankKind add_kind(Module& module, int array_type, AxisNeeds& needs, const RankOptions& options) {
    return KindBuilder(module, array_type, options).run(needs);
}

}  // namespace layc::passes::distribute
