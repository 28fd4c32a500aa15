#include "passes/distribute/nest_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace layc::passes::distribute {

using namespace ir;

namespace {

constexpr std::size_t most_nested_levels = 6;

/// Whether it does no harm for several ranks to run it, or none.
bool is_repeatable(const Op& op) {
    const analysis::Effects effects = analysis::effects_of(op);
    return effects.written.empty() && effects.reshaped.empty() && effects.declared.empty() && effects.exits.empty() &&
           effects.checks == 0;
}

/// Parallel loops, each of which is all that has effects in the one before.
std::vector<Op*> levels_of(Op& nest) {
    std::vector<Op*> levels{&nest};
    while (levels.size() < most_nested_levels) {
        std::vector<Op*> effective;
        for (Op& op : levels.back()->body().ops) {
            if (!is_repeatable(op)) effective.push_back(&op);
        }
        if (effective.size() != 1 || !effective[0]->parallel || !effective[0]->results.empty()) break;
        levels.push_back(effective[0]);
    }
    return levels;
}

class NestPlanner {
public:
    NestPlanner(const Module& module, const Function& function, const RankArrays& arrays, Op& nest, bool trusts_claims)
        : module_(module), function_(function), levels_(levels_of(nest)), forms_(module, function, levels_) {
        const std::set<StorageId> declared = analysis::effects_of(nest).declared;
        std::map<analysis::Place, std::vector<Op*>> places;
        walk_inside(nest, [&](Op& op) {
            if (op.code == Opcode::Append) plan_.appended.insert(op.storage);
            if (!is_access(op.code) || declared.contains(op.storage) || plan_.appended.contains(op.storage)) return;
            const bool is_array = function.storage(op.storage).is_array();
            if (is_array && !arrays.contains(op.storage)) return;
            places[{op.storage, op.leaf}].push_back(&op);
            if (is_array) add_access(op, trusts_claims);
        });
        for (const auto& [place, ops] : places) classify(place, ops);
    }

    NestPlan run(Diagnostics& diagnostics) {
        std::vector<std::optional<SplitLevel>> usable;
        for (int level = 0; level < std::ssize(levels_); ++level) usable.push_back(split_at(level));
        const auto is_owned = [&](const Access& access) { return must_own(access); };
        const bool has_writes = std::ranges::any_of(accesses_, is_owned);

        std::optional<std::pair<int, int>> best;
        Choice chosen;
        for (unsigned subset = 1; subset < 1U << levels_.size(); ++subset) {
            Choice choice;
            for (int level = 0; level < std::ssize(levels_); ++level) {
                if ((subset >> level & 1) != 0 && usable[level]) choice.levels.emplace_back(level, *usable[level]);
            }
            if (std::ssize(choice.levels) != std::popcount(subset) || std::popcount(subset) > max_levels) continue;
            line_up(choice);
            const std::pair cost(choice.large_arrays_apart, -std::popcount(subset));
            if (!choice.uses.empty() && (!best || cost < *best)) best = cost, chosen = std::move(choice);
        }
        if (!best && has_writes) return report_write(diagnostics), plan_;
        if (!best) chosen.levels = {{0, {levels_[0]}}};
        adopt(chosen, diagnostics);
        return plan_;
    }

private:
    struct Access {
        Op* op;
        /// For each axis of the array.
        std::vector<std::optional<IndexForm>> forms;
    };

    struct Choice {
        std::vector<std::pair<int, SplitLevel>> levels;
        std::map<StorageId, ArrayUse> uses;
        std::set<const Op*> near;
        int large_arrays_apart = 0;
    };

    int rank_of(StorageId array) const { return module_.rank(function_.storage(array)); }
    std::string name_of(const Op& access) const {
        return module_.place_name(function_.storage(access.storage), access.leaf);
    }
    bool is_summed(const Op& access) const { return summed_.contains({access.storage, access.leaf}); }
    bool must_own(const Access& access) const { return access.op->code != Opcode::Load && !is_summed(*access.op); }

    void add_access(Op& op, bool trusts_claims) {
        Access& access = accesses_.emplace_back(Access{&op});
        for (const Value index : op.indices().first(rank_of(op.storage))) {
            auto known = known_forms_.find(index);
            if (known == known_forms_.end()) known = known_forms_.emplace(index, forms_.form_of(index)).first;
            const auto& form = known->second;
            access.forms.push_back(form && (trusts_claims || form->border == IndexForm::Border::None) ? form
                                                                                                      : std::nullopt);
        }
    }

    void classify(analysis::Place place, const std::vector<Op*>& ops) {
        const Storage& storage = function_.storage(place.first);
        const auto adds_alike = [&](const Op* op) {
            return op->code == Opcode::Accumulate && op->combine == ops[0]->combine;
        };
        if (std::ranges::all_of(ops, adds_alike) && !module_.leaf(storage, place.second).list) {
            (storage.is_array() ? summed_ : plan_.accumulated)[place] = ops[0]->combine;
        } else if (!storage.is_array() &&
                   std::ranges::any_of(ops, [](const Op* op) { return op->code != Opcode::Load; })) {
            plan_.owned_variables.insert(place.first);
        }
    }

    static bool is_own(const std::optional<IndexForm>& form, int level, const SplitLevel& split) {
        return form && form->level == level && form->is_exact() && form->scale == split.scale &&
               form->low == split.anchor;
    }

    /// The first write that iterations of this level cannot keep on their own ranks, if they go by the first.
    const Access* stray_write(int level, std::optional<SplitLevel>& split) const {
        std::map<StorageId, std::ptrdiff_t> axes;
        for (const Access& access : accesses_) {
            if (!must_own(access)) continue;
            const auto own = std::ranges::find_if(access.forms, [&](const auto& form) {
                return split ? is_own(form, level, *split) : form && form->level == level && form->is_exact();
            });
            const std::ptrdiff_t axis = own - access.forms.begin();
            if (own == access.forms.end() || axes.try_emplace(access.op->storage, axis).first->second != axis)
                return &access;
            split = {levels_[level], (*own)->scale, (*own)->low};
        }
        return nullptr;
    }

    std::optional<SplitLevel> split_at(int level) const {
        const Op& loop = *levels_[level];
        if (!forms_.is_invariant(loop.operands[0]) || !forms_.is_invariant(loop.operands[1])) return std::nullopt;
        if (level > 0 && !plan_.appended.empty()) return std::nullopt;
        std::optional<SplitLevel> split;
        if (stray_write(level, split) != nullptr) return std::nullopt;
        if (split) return split;
        // With nothing to own, it goes by the plainest read of the largest rank.
        std::tuple<std::size_t, bool, bool> best;
        for (const Access& access : accesses_) {
            for (const auto& form : access.forms) {
                if (!form || form->level != level) continue;
                const Sum anchor = form->low == form->high
                                       ? form->low
                                       : Sum{form->low.terms == form->high.terms ? form->low.terms : Sum{}.terms};
                const std::tuple merit(access.forms.size(), form->scale == 1, anchor == Sum{});
                if (!split || merit > best) best = merit, split = {levels_[level], form->scale, anchor};
            }
        }
        return split;
    }

    /// Takes the access if it follows every level, along the axes that its array has so far.
    bool try_near(Choice& choice, const Access& access) const {
        const auto known = choice.uses.find(access.op->storage);
        std::vector<int> axes;
        NearAccess near{access.op};
        for (const auto& [level, split] : choice.levels) {
            int axis = 0;
            for (; axis < std::ssize(access.forms); ++axis) {
                const auto& form = access.forms[axis];
                const bool follows = access.op->code == Opcode::Load
                                         ? form && form->level == level && form->scale == split.scale
                                         : is_own(form, level, split);
                if (follows && (known == choice.uses.end() || known->second.axes[axes.size()] == axis)) break;
            }
            if (axis == std::ssize(access.forms)) return false;
            axes.push_back(axis);
            near.forms.push_back(*access.forms[axis]);
        }
        ArrayUse& use = choice.uses[access.op->storage];
        use.axes = axes;
        use.accesses.push_back(std::move(near));
        choice.near.insert(access.op);
        return true;
    }

    void line_up(Choice& choice) const {
        for (const Access& access : accesses_) {
            if (must_own(access)) try_near(choice, access);
        }
        // A leaf that is accumulated stays at home only if all of it does.
        for (const auto& [place, combine] : summed_) {
            Choice trial = choice;
            const auto stays = [&, place = place](const Access& access) {
                return analysis::Place(access.op->storage, access.op->leaf) != place || try_near(trial, access);
            };
            if (std::ranges::all_of(accesses_, stays)) choice = std::move(trial);
        }
        std::set<StorageId> apart;
        std::size_t top_rank = 0;
        for (const Access& access : accesses_) top_rank = std::max(top_rank, access.forms.size());
        for (const Access& access : accesses_) {
            const bool is_near =
                access.op->code == Opcode::Load ? try_near(choice, access) : choice.near.contains(access.op);
            if (!is_near && access.forms.size() == top_rank) apart.insert(access.op->storage);
        }
        choice.large_arrays_apart = static_cast<int>(apart.size());
    }

    void report_write(Diagnostics& diagnostics) const {
        std::optional<SplitLevel> split;
        const Op& write = *stray_write(0, split)->op;
        diagnostics
            .error(write.location, fmt::format("with --mpi a parallel loop can only write its iteration's own element, "
                                               "but this writes to another of '{}'",
                                               name_of(write)))
            .note(levels_[0]->location, "the iterations of this loop are spread over the ranks")
            .help(
                "let each iteration write one element of each array, at the same index in all: loop over the elements "
                "that are written, and read the others. Or make the loop serial");
    }

    void adopt(Choice& choice, Diagnostics& diagnostics) {
        for (const auto& [level, split] : choice.levels) plan_.levels.push_back(split);
        plan_.uses = std::move(choice.uses);
        bool is_star = true;
        bool is_repeatable = plan_.appended.empty() && plan_.owned_variables.empty();
        for (auto& [array, use] : plan_.uses) {
            is_repeatable &= !has_lists(module_.array_types[function_.storage(array).array_type].leaves);
            for (const NearAccess& access : use.accesses) {
                const int steps = levels_stepped(access);
                is_star &= steps <= 1;
                use.leaves[tracked_leaf(module_, function_, *access.op)] |= flags_of(access, steps);
            }
        }
        for (const Access& access : accesses_) {
            Op& op = *access.op;
            if (choice.near.contains(&op)) continue;
            if (op.code != Opcode::Load) {
                plan_.accumulated[{op.storage, op.leaf}] = op.combine;
                continue;
            }
            plan_.gathered[op.storage].push_back(&op);
            const auto use = plan_.uses.find(op.storage);
            is_repeatable &= use == plan_.uses.end() || std::ranges::none_of(use->second.leaves, [](const auto& leaf) {
                                 return (leaf.second & Written) != 0;
                             });
            warn_of_gather(choice, access, diagnostics);
        }
        is_repeatable &= plan_.accumulated.empty();
        plan_.flags = (is_star ? Star : LoopFlag{}) | (is_repeatable ? Repeatable : LoopFlag{}) |
                      (plan_.appended.empty() ? LoopFlag{} : Ordered);
    }

    int levels_stepped(const NearAccess& access) const {
        int count = 0;
        for (std::size_t level = 0; level < access.forms.size(); ++level) {
            const IndexForm& form = access.forms[level];
            count += constant_reach(form, plan_.levels[level]) != 0 ? 1 : 0;
        }
        return count;
    }

    std::int64_t flags_of(const NearAccess& access, int steps) const {
        const Op& op = *access.op;
        if (op.code == Opcode::Load) {
            const auto has_border = [](const IndexForm& form) { return form.border != IndexForm::Border::None; };
            if (steps > 0) return Read | ReadAround;
            return std::ranges::any_of(access.forms, has_border) ? Read | ReadAcrossBorder : Read;
        }
        if (op.code != Opcode::Store) return Read | Written;
        const auto& body = levels_.back()->body().ops;
        const bool is_certain =
            plan_.levels.size() == levels_.size() && op.indices().size() == levels_.size() &&
            std::ranges::all_of(plan_.levels, [](const SplitLevel& level) { return level.scale == 1; }) &&
            std::ranges::any_of(body, [&](const Op& each) { return &each == &op; });
        return is_certain ? Written | Replaced : Written;
    }

    /// Not of an array that every iteration walks, nor of one with fewer axes than the ranks' boxes.
    void warn_of_gather(const Choice& choice, const Access& access, Diagnostics& diagnostics) {
        const auto moves = [&](Value index) {
            return std::ranges::any_of(choice.levels,
                                       [&](const auto& level) { return forms_.depends_on(index, level.first); });
        };
        if (access.forms.size() < choice.levels.size() ||
            std::ranges::none_of(access.op->indices().first(access.forms.size()), moves) ||
            !warned_.insert(access.op->storage).second)
            return;
        diagnostics
            .warning(
                access.op->location,
                fmt::format("'{}' is not read near the iteration's own element here, so every rank gathers all of it",
                            function_.storage(access.op->storage).name))
            .help("that is cheap for a small array, or one that seldom changes");
    }

    const Module& module_;
    const Function& function_;
    std::vector<Op*> levels_;
    IndexForms forms_;
    std::map<Value, std::optional<IndexForm>> known_forms_;
    std::vector<Access> accesses_;
    /// The leaves of arrays that are only accumulated.
    std::map<analysis::Place, Opcode> summed_;
    std::set<StorageId> warned_;
    NestPlan plan_;
};

}  // namespace

std::optional<std::int64_t> constant_reach(const IndexForm& form, const SplitLevel& level) {
    constexpr std::int64_t far = std::int64_t{1} << 47;
    const Sum low = form.low.minus(level.anchor);
    const Sum high = form.high.minus(level.anchor);
    if (!low.terms.empty() || !high.terms.empty()) return std::nullopt;
    return std::max(-std::clamp<std::int64_t>(low.constant, -far, 0), std::clamp<std::int64_t>(high.constant, 0, far));
}

NestPlan plan_nest(const Module& module, const Function& function, const RankArrays& arrays, Op& nest,
                   bool trusts_claims, Diagnostics& diagnostics) {
    return NestPlanner(module, function, arrays, nest, trusts_claims).run(diagnostics);
}

}  // namespace layc::passes::distribute
