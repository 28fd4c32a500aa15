// Arrays that lie in the user's memory.
#include <fmt/core.h>

#include <algorithm>

#include "driver/embedding/states.hpp"
#include "ir/array_memory.hpp"

namespace lay::jit {
namespace {

/// Throws unless each group is a C array, of a scalar or of a struct of values as they are declared.
void check_bindable(const driver::ArrayKind& kind, std::size_t pieces) {
    const ir::ArrayType& type = kind.stored().type;
    const ir::Layout& layout = type.layout;
    if (!layout.lists.empty())
        throw Error(
            fmt::format("'{}' cannot be bound, since it holds lists; make one, and set its fields", kind.name()));
    const auto is_c_array = [](const ir::Group& group) {
        return group.block_length == 1 && group.planes == 1 && !group.has_bit_fields;
    };
    const bool is_possible =
        layout.is_plain() && layout.order() == ir::Order::dense() && std::ranges::all_of(layout.groups, is_c_array);
    if (is_possible && layout.groups.size() == pieces) return;
    const std::string advice =
        type.name.empty()
            ? "give it one piece"
            : fmt::format("to bind {}, compile with the layout `{} = {}{}`", pieces == 1 ? "structs" : "columns",
                          type.name, pieces == 1 ? "aos" : "soa", type.rank > 1 ? " row_major pad(0)" : "");
    const std::string problem =
        is_possible ? fmt::format("has {} groups, but is given memory for {}", layout.groups.size(), pieces)
                    : "is not made of C arrays";
    throw Error(fmt::format("'{}' cannot be bound: its layout, `{}`, {}; {}", kind.name(), kind.layout_text(), problem,
                            advice));
}

/// `scalar` is empty if the memory is of structs.
void check_element(const driver::ArrayKind& kind, int group, const std::string& scalar, std::size_t size) {
    const ir::Layout& layout = kind.stored().type.layout;
    const auto wanted = static_cast<std::size_t>(layout.groups[group].block_bits / ir::byte_bits);
    if (scalar.empty() && size != wanted) {
        throw Error(fmt::format("an element of '{}' takes {} bytes, but the struct that it is bound to has {}",
                                kind.name(), wanted, size));
    }
    for (std::size_t leaf = 0; leaf < layout.stored.size() && !scalar.empty(); ++leaf) {
        const ir::Leaf& stored = layout.stored[leaf];
        if (layout.placements[leaf].group != group || ir::name_of(stored.scalar) == scalar) continue;
        throw Error(fmt::format("'{}' is of {}, but the memory that it is bound to is of {}",
                                driver::full_name(kind.name(), {stored.path}), ir::name_of(stored.scalar), scalar));
    }
}

}  // namespace

bool overlap(std::span<const std::byte> first, std::span<const std::byte> second) {
    const std::less<const std::byte*> before;
    return !first.empty() && !second.empty() && before(first.data(), second.data() + second.size()) &&
           before(second.data(), first.data() + first.size());
}

Result<Array> Module::bind(std::string_view type, const Memory& structs,
                           const std::vector<std::int64_t>& extents) const {
    return bind_groups(type, {structs}, extents);
}

Result<Array> Module::bind_groups(std::string_view type, const std::vector<Memory>& groups,
                                  const std::vector<std::int64_t>& extents) const {
    return guarded([&] {
        const int index = state_->find_type(type);
        const auto kind = state_->engine.first_kinds()[index];
        const driver::StoredType& stored = kind->stored();
        check_bindable(*kind, groups.size());
        const auto element_bytes = [&](std::size_t group) {
            return stored.type.layout.groups[group].block_bits / ir::byte_bits;
        };
        const auto bytes = [&](std::size_t group) {
            return static_cast<std::int64_t>(groups[group].count_ * groups[group].element_size_);
        };
        const bool is_sized_by_memory = extents.empty() && stored.type.rank == 1;
        const std::vector<std::int64_t> shape = is_sized_by_memory ? std::vector{bytes(0) / element_bytes(0)} : extents;
        check_extents(*kind, shape);
        std::int64_t size = 1;
        for (const std::int64_t extent : shape) {
            if (extent < 0 || __builtin_mul_overflow(size, extent, &size))
                throw Error(fmt::format("'{}' cannot have the extent {}", kind->name(), extent));
        }

        const std::vector<ir::GroupMemory> needs = ir::memory_of(stored.records, stored.type).groups;
        const bool is_const = std::ranges::any_of(groups, &Memory::is_const_);
        std::vector<std::span<const std::byte>> pieces;
        std::vector<std::byte*> blocks;
        for (std::size_t group = 0; group < groups.size(); ++group) {
            const Memory& memory = groups[group];
            check_element(*kind, static_cast<int>(group),
                          memory.letter_ == 0 ? "" : detail::scalar_name(memory.letter_, memory.element_size_),
                          memory.element_size_);
            if (bytes(group) / element_bytes(group) != size || bytes(group) % element_bytes(group) != 0) {
                throw Error(fmt::format(
                    "'{}' is to have {} elements of {} bytes, but the memory that it is bound to has {} bytes",
                    kind->name(), size, element_bytes(group), bytes(group)));
            }
            if (reinterpret_cast<std::uintptr_t>(memory.data_) % needs[group].alignment != 0)
                throw Error(fmt::format("the memory of '{}' must be aligned to {} bytes", kind->name(),
                                        needs[group].alignment));
            const std::span piece(static_cast<const std::byte*>(memory.data_), static_cast<std::size_t>(bytes(group)));
            if (!is_const && std::ranges::any_of(pieces, [&](const auto& other) { return overlap(piece, other); }))
                throw Error(fmt::format("two groups of '{}' are bound to the same memory", kind->name()));
            pieces.push_back(piece);
            blocks.push_back(const_cast<std::byte*>(piece.data()));
        }

        driver::HostArray memory = kind->empty();
        memory.borrow(shape, std::move(blocks));
        const auto array = state_->hold(index, kind, std::move(memory));
        array->live.is_pinned = true;
        array->bound = std::move(pieces);
        array->is_const = is_const;
        return Array(array);
    });
}

}  // namespace lay::jit
