#include "passes/lists/lower_lists.hpp"

#include <algorithm>
#include <set>

#include "ir/array_operations.hpp"
#include "passes/lists/compaction.hpp"
#include "passes/lists/device_growth.hpp"
#include "passes/lists/items.hpp"
#include "passes/lists/shared_pushes.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using lists::Arenas;

/// Does to an array's arenas what is done to the array.
void reshape_arenas(const Module& module, Function& function, const Arenas& arenas, bool is_on_gpu) {
    rewrite(module, function, [&](Builder& builder, Op& op) -> std::optional<Values> {
        const bool reshapes = op.code == Opcode::Allocate || op.code == Opcode::Resize || op.code == Opcode::Release ||
                              op.code == Opcode::Swap;
        if (!reshapes || arenas.lists(op.storage).empty()) return std::nullopt;
        if (op.code == Opcode::Resize) {
            const Value is_length = builder.less_equal(builder.index(0), op.operands[0]);
            builder.when(is_length, [&] { arenas.empty_from(builder, op.storage, op.operands[0], is_on_gpu); })
                .synthetic = true;
            if (function.constant(op.operands[0]) != Bits{0}) {
                const Value before = builder.extent(op.storage, 0);
                builder.insert(op);
                // A launch that failed may have left elements that it pushed beyond the end.
                if (is_on_gpu) arenas.empty_from(builder, op.storage, before, true);
                return Values{};
            }
        }
        builder.insert(op);
        for (std::size_t index = 0; index < arenas.arenas(op.storage).size(); ++index) {
            Op same{.code = op.code == Opcode::Allocate ? Opcode::Resize : op.code,
                    .storage = arenas.arenas(op.storage)[index]};
            if (same.code == Opcode::Resize) same.operands = {builder.index(0)};
            if (same.code == Opcode::Swap) same.other = arenas.arenas(op.other)[index];
            builder.insert(std::move(same));
        }
        return Values{};
    });
}

/// While one thread is in a Take, another may move any arena that the loop takes from. A Descriptor makes later
/// accesses look for its memory again.
void follow_moving_arenas(const Module& module, Function& function) {
    std::map<const Op*, std::set<StorageId>> moving;
    walk(function.body, [&](const Op& loop) {
        if (!loop.parallel) return;
        std::set<StorageId> taken;
        walk_inside(loop, [&](const Op& op) {
            if (op.code == Opcode::Take) taken.insert(op.storage);
        });
        walk_inside(loop, [&](const Op& op) {
            if (op.code == Opcode::Take) moving.try_emplace(&op, taken);
        });
    });
    rewrite(module, function, [&](Builder& builder, Op& op) -> std::optional<Values> {
        const auto entry = moving.extract(&op);
        if (!entry) return std::nullopt;
        const Value start =
            builder.insert({.code = op.code, .operands = op.operands, .storage = op.storage}, Scalar::I64);
        for (const StorageId arena : entry.mapped()) {
            if (arena != op.storage) builder.insert({.code = Opcode::Descriptor, .storage = arena}, Scalar::Pointer);
        }
        return Values{start};
    });
}

}  // namespace

void lower_lists(Module& module, Function& function, bool is_for_gpu) {
    const auto holds_lists = [&](const Storage& storage) {
        return storage.is_array() && !module.array_types[storage.array_type].layout.lists.empty();
    };
    if (std::ranges::none_of(function.storages, holds_lists)) return;
    const bool is_on_gpu = is_for_gpu && std::ranges::count(module.kernels, function.name, &Kernel::function) > 0;
    const Arenas arenas(module, function);
    lists::defer_shared_pushes(module, function, arenas, is_on_gpu);
    lists::add_compactions(module, function, arenas, is_on_gpu);
    reshape_arenas(module, function, arenas, is_on_gpu);
    lists::lower_items(module, function, arenas);
    is_on_gpu ? lists::grow_from_host(module, function, arenas) : follow_moving_arenas(module, function);
}

}  // namespace layc::passes
