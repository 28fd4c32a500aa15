#include "analysis/races.hpp"

#include <algorithm>

#include <deque>
#include "ir/array_operations.hpp"
#include "ir/list_operations.hpp"

namespace layc::analysis {

using namespace ir;

namespace {

using Accesses = std::vector<GuardedAccess>;

bool is_update(const Op& op) { return op.code == Opcode::Update || op.code == Opcode::Accumulate; }
Opcode operator_of(const Op& update) { return update.combine == Opcode::Sub ? Opcode::Add : update.combine; }

template <class Test>
const Op* first_that(const Accesses& accesses, Test test) {
    const auto found = std::find_if(accesses.begin(), accesses.end(), [&](auto& access) { return test(*access.op); });
    return found == accesses.end() ? nullptr : found->op;
}

class Judge {
public:
    Judge(const Module& module, const Function& function, const Op& loop)
        : module_(module), function_(function), body_(function, loop), prover_(body_) {}

    LoopVerdict run() {
        for (const auto& [id, uses] : body_.storages()) {
            // A `return`, allocation or swap in a parallel loop has had its error from the front end.
            const Storage& storage = function_.storage(id);
            if (storage.kind == Storage::Kind::Result) continue;
            const auto reshape = [&](Opcode code) {
                const auto found = std::find_if(uses.reshapes.begin(), uses.reshapes.end(),
                                                [&](const Op* op) { return op->code == code; });
                return found == uses.reshapes.end() ? nullptr : *found;
            };
            if (const Op* resize = reshape(Opcode::Resize)) {
                verdict_.races.push_back({Race::Kind::Resize, resize, resize});
            } else if (const Op* append = reshape(Opcode::Append)) {
                judge_appended(*append, uses);
            } else {
                std::map<int, Accesses> lists;
                for (const auto& [leaf, accesses] : uses.leaves) {
                    const std::optional<ListPlace> list = list_of(module_, function_, *accesses[0].op);
                    list ? void(std::ranges::copy(accesses, std::back_inserter(lists[list->length])))
                         : judge_leaf(storage, leaf, accesses);
                }
                for (const auto& [length, accesses] : lists) judge_list(accesses);
            }
        }
        return std::move(verdict_);
    }

private:
    void judge_appended(const Op& append, const StorageUses& uses) {
        const auto is_foreign = [&](const Op& op) {
            const Op* source = function_.defined_by(op.indices().front(), Opcode::Append);
            return (op.code != Opcode::Store && op.code != Opcode::Grow) || source == nullptr ||
                   source->storage != op.storage || !body_.defines(source->result());
        };
        const Op* other = nullptr;
        for (const auto& [leaf, accesses] : uses.leaves) {
            if (other == nullptr) other = first_that(accesses, is_foreign);
        }
        if (other == nullptr && !uses.extents.empty()) other = uses.extents.front();
        if (other != nullptr) verdict_.races.push_back({Race::Kind::UseOfAppended, &append, other});
    }

    void judge_leaf(const Storage& storage, int leaf, const Accesses& accesses) {
        const Op* load = first_that(accesses, [](const Op& op) { return op.code == Opcode::Load; });
        const Op* store = first_that(accesses, [](const Op& op) { return op.code == Opcode::Store; });
        const Op* update = first_that(accesses, is_update);
        const bool is_scattered = update == nullptr && load == nullptr && storage.is_array();
        if (is_scattered && !is_extern(storage, leaf)) return;
        if (update == nullptr && store == nullptr) return;
        const Op* rival = first_that(
            accesses, [&](const Op& op) { return is_update(op) && operator_of(op) != operator_of(*update); });
        const bool is_only_updated = load == nullptr && store == nullptr;
        if (is_only_updated && rival == nullptr) return judge_updated(storage, leaf, accesses);

        const Op* write = store != nullptr ? store : update;
        Collision collision{write, load != nullptr     ? load
                                   : is_only_updated   ? rival
                                   : update != nullptr ? update
                                                       : store};
        if (!write->indices().empty()) {
            const Ownership ownership = prover_.prove(accesses, true);
            auto& assumptions = verdict_.assumptions;
            assumptions.insert(assumptions.end(), ownership.assumptions.begin(), ownership.assumptions.end());
            if (!ownership.collision) return;
            // Two Stores alone would be a scatter, and two like updates an accumulation: then the mixture is the cause.
            const auto [first, second] = *ownership.collision;
            const bool are_alike = first->code == second->code && operator_of(*first) == operator_of(*second);
            if (!are_alike) {
                collision = first->code == Opcode::Load ? Collision{second, first} : Collision{first, second};
            } else if (load != nullptr) {
                collision.first = first;
            }
        }
        verdict_.races.push_back({is_scattered ? Race::Kind::ScatteredExtern : kind_of(storage, collision),
                                  collision.first, collision.second});
    }

    void judge_list(const Accesses& accesses) {
        const Op* write = first_that(accesses, [](const Op& op) { return op.code != Opcode::Load; });
        if (write == nullptr) return;
        const Op* other = first_that(accesses, [&](const Op& op) { return !is_part_of_push(module_, function_, op); });
        Ownership ownership = prove_list_owned(accesses, other != nullptr);
        if (ownership.collision && other == nullptr) {
            for (const GuardedAccess& access : accesses) {
                if (access.op->code == Opcode::Grow) verdict_.shared_pushes.push_back(access.op);
            }
            return;
        }
        if (ownership.collision && stays_in_one_list(accesses)) ownership = prove_items_owned(accesses);
        verdict_.assumptions.insert(verdict_.assumptions.end(), ownership.assumptions.begin(),
                                    ownership.assumptions.end());
        if (!ownership.collision) return;
        auto [first, second] = *ownership.collision;
        if (first->code == Opcode::Load) std::swap(first, second);
        if (is_part_of_push(module_, function_, *second)) second = other;
        verdict_.races.push_back({Race::Kind::SharedList, first, second});
    }

    /// A list counts as one leaf, so the proof is about accesses that name no slot.
    Ownership prove_list_owned(Accesses accesses, bool may_assume) {
        std::map<const Op*, const Op*> originals;
        for (GuardedAccess& access : accesses) {
            const ListPlace list = *list_of(module_, function_, *access.op);
            const bool reads = access.op->code == Opcode::Load;
            const Op& whole = whole_lists_.emplace_back(
                Op{.code = reads ? Opcode::Load : Opcode::Store,
                   .operands = reads ? list.indices : joined(list.indices, {access.op->stored()}),
                   .storage = list.array,
                   .leaf = list.length});
            originals[&whole] = std::exchange(access.op, &whole);
        }
        Ownership ownership = prover_.prove(accesses, may_assume);
        for (NoWrap& assumption : ownership.assumptions) assumption.access = originals.at(assumption.access);
        if (auto& pair = ownership.collision) pair = {originals.at(pair->first), originals.at(pair->second)};
        return ownership;
    }

    /// As a loop over the items of one list does, whose length it leaves alone.
    bool stays_in_one_list(const Accesses& accesses) const {
        return first_that(accesses, [&](const Op& op) {
                   const ListPlace list = *list_of(module_, function_, op);
                   return (op.leaf == list.length && op.code != Opcode::Load) ||
                          !std::ranges::all_of(list.indices, [&](Value index) { return body_.is_invariant(index); });
               }) == nullptr;
    }

    Ownership prove_items_owned(const Accesses& accesses) {
        std::map<int, Accesses> by_leaf;
        for (const GuardedAccess& access : accesses) by_leaf[access.op->leaf].push_back(access);
        Ownership all;
        for (const auto& [leaf, of_leaf] : by_leaf) {
            if (first_that(of_leaf, [](const Op& op) { return op.code != Opcode::Load; }) == nullptr) continue;
            Ownership one = prover_.prove(of_leaf, true);
            if (one.collision) return one;
            all.assumptions.insert(all.assumptions.end(), one.assumptions.begin(), one.assumptions.end());
        }
        return all;
    }

    bool is_extern(const Storage& storage, int leaf) const {
        const std::optional<int> named = module_.leaf(storage, leaf).named_type;
        return named && module_.records[*named].external;
    }

    static Race::Kind kind_of(const Storage& storage, const Collision& collision) {
        const auto [write, other] = collision;
        if (is_update(*write) && is_update(*other)) return Race::Kind::MixedUpdates;
        const bool is_assignment =
            write->code == Opcode::Store && (write->indices().empty() || other->code == write->code);
        return !storage.is_array() && is_assignment ? Race::Kind::AssignedVar : Race::Kind::Overlap;
    }

    /// Updates that never meet are cheapest as plain loads and stores. Only limits and storage can tell the difference,
    /// being applied at each store or once at the end, so with them it takes the loop's own variable to make a leaf
    /// owned.
    void judge_updated(const Storage& storage, int leaf, const Accesses& accesses) {
        const bool stores_show = stores_can_show(module_, storage, leaf);
        const bool may_be_owned = stores_show ? share_the_loop_variable(accesses) : !accesses[0].op->indices().empty();
        if (may_be_owned && !prover_.prove(accesses, false).collision) return;
        for (const GuardedAccess& access : accesses) verdict_.accumulations.push_back(access.op);
    }

    bool share_the_loop_variable(const Accesses& accesses) const {
        for (std::size_t axis = 0; axis < accesses.front().op->indices().size(); ++axis) {
            const auto lacks_it = [&](const Op& op) { return !is_loop_variable(op.indices()[axis]); };
            if (first_that(accesses, lacks_it) == nullptr) return true;
        }
        return false;
    }

    /// A stepped loop counts its rounds with an index that has no name, and computes the user's variable from that.
    bool is_loop_variable(Value index) const {
        const auto is_named = [&](Value value) { return !function_.values[index_of(value)].name.empty(); };
        if (unconverted(function_, index) == body_.index()) return true;
        if (is_named(body_.index())) return false;
        const Op* widening = function_.defined_by(index, Opcode::Convert);
        return is_named(index) || (widening != nullptr && is_named(widening->operands[0]));
    }

    const Module& module_;
    const Function& function_;
    LoopBody body_;
    OwnershipProver prover_;
    LoopVerdict verdict_;
    /// The prover remembers the operations that it has seen.
    std::deque<Op> whole_lists_;
};

}  // namespace

LoopVerdict judge_parallel_loop(const Module& module, const Function& function, const Op& loop) {
    return Judge(module, function, loop).run();
}

}  // namespace layc::analysis
