#include "passes/storage/share_words.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace layc::passes {
namespace {

using namespace ir;

constexpr std::int64_t max_chunk_granule = 1024;

class WordSharer {
public:
    WordSharer(const Module& module, Function& function, bool has_chunks)
        : module_(module), function_(function), has_chunks_(has_chunks) {}

    void visit(Region& region) {
        for (Op& op : region.ops) {
            if (op.parallel) protect(op);
            if (op.parallel && has_chunks_) continue;
            for (Region& inner : op.regions) visit(inner);
        }
    }

    void share_all() {
        walk(function_.body, [&](Op& op) {
            if (is_access(op.code) && function_.storage(op.storage).is_array())
                op.shared = placement_of(op).is_bit_field;
        });
    }

private:
    using Accesses = std::vector<Op*>;

    const ArrayType& type_of(const Op& op) const {
        return module_.array_types[function_.storage(op.storage).array_type];
    }
    const Placement& placement_of(const Op& op) const { return type_of(op).layout.placements[op.leaf]; }
    const Group& group_of(const Op& op) const { return type_of(op).layout.groups[placement_of(op).group]; }
    bool is_pushed(const Op& op) const { return function_.defined_by(op.operands[0], Opcode::Append) != nullptr; }

    void protect(Op& loop) {
        std::map<std::pair<StorageId, int>, Accesses> by_group;
        walk_inside(loop, [&](Op& op) {
            if (!is_access(op.code) || !function_.storage(op.storage).is_array() || !group_of(op).has_bit_fields)
                return;
            by_group[{op.storage, placement_of(op).group}].push_back(&op);
        });
        std::erase_if(by_group, [](const auto& entry) {
            return std::ranges::all_of(entry.second, [](const Op* op) { return op->code == Opcode::Load; });
        });
        for (const auto& [group, accesses] : by_group) loop.parallel &= !may_tear(loop, accesses);
        for (const auto& [group, accesses] : by_group) {
            if (!loop.parallel || (has_chunks_ && claim_words(loop, accesses))) continue;
            for (Op* op : accesses) op->shared = placement_of(*op).is_bit_field;
        }
    }

    bool claim_words(Op& loop, const Accesses& accesses) const {
        // Each worker pushes to an array of its own.
        if (std::ranges::all_of(accesses, [&](const Op* op) { return is_pushed(*op); })) return true;
        const Group& group = group_of(*accesses[0]);
        const std::int64_t granule = group.block_length * group.blocks_per_unit();
        if (type_of(*accesses[0]).rank != 1 || granule > max_chunk_granule ||
            !std::has_single_bit(static_cast<Bits>(granule)))
            return false;
        if (std::ranges::any_of(accesses, [&](const Op* op) { return op->operands[0] != loop.body().arguments[0]; }))
            return false;
        loop.immediate = std::max(loop.immediate, granule);
        return true;
    }

    bool may_tear(const Op& loop, const Accesses& accesses) const {
        std::map<int, std::uint64_t> own_axes;
        for (const Op* op : accesses) {
            if (op->code == Opcode::Load || is_pushed(*op) || !type_of(*op).layout.may_straddle_words(op->leaf))
                continue;
            std::uint64_t axes = 0;
            for (const Value index : op->indices()) axes = axes << 1 | (index == loop.body().arguments[0] ? 1 : 0);
            if ((own_axes.try_emplace(op->leaf, axes).first->second &= axes) == 0) return true;
        }
        return false;
    }

    const Module& module_;
    Function& function_;
    bool has_chunks_;
};

}  // namespace

void share_words(const Module& module, Function& function, bool has_chunks) {
    WordSharer sharer(module, function, has_chunks);
    // The host's own threads may write neighbouring elements, as they could under any other layout.
    function.kind == Function::Kind::Accessor ? sharer.share_all() : sharer.visit(function.body);
}

}  // namespace layc::passes
