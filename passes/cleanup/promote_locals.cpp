#include "passes/cleanup/promote_locals.hpp"

#include <algorithm>
#include <map>

#include "analysis/effects.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// One scalar or vector of a local, by its number in the promoter.
using Slot = std::size_t;
using Slots = std::vector<Slot>;

class Promoter {
public:
    Promoter(const Module& module, Function& function)
        : module_(module), function_(function), substitution_(function), slots_of_(function.storages.size()) {}

    bool run(Stage stage) {
        if (!find_promotable(stage)) return false;
        written_in(function_.body);
        current_.assign(owners_.size(), Value::None);
        promote(function_.body, {});
        return true;
    }

private:
    bool find_promotable(Stage stage) {
        for (const Storage& storage : function_.storages) promotable_.push_back(storage.kind == Storage::Kind::Local);
        std::vector<StorageId> declared;
        walk(function_.body, [&](const Op& op) {
            if (op.code == Opcode::Declare) declared.push_back(op.storage);
            if (is_access(op.code) && promotable_[index_of(op.storage)] && !constant_position(op))
                promotable_[index_of(op.storage)] = false;
        });
        const auto is_promotable = [&](StorageId local) -> bool { return promotable_[index_of(local)]; };
        if (std::ranges::none_of(declared, is_promotable)) return false;
        for (const StorageId shared : analysis::shared_locals(function_, stage == Stage::Unchecked))
            promotable_[index_of(shared)] = false;
        return std::ranges::any_of(declared, is_promotable);
    }

    std::optional<std::int64_t> constant_position(const Op& op) const {
        if (op.masked) return std::nullopt;
        std::int64_t position = 0;
        auto extent = function_.storage(op.storage).extents.begin();
        for (const Value index : op.indices()) {
            const auto bits = function_.constant(index);
            if (!bits || function_.type(index).is_vector() || *bits >= static_cast<Bits>(*extent)) return std::nullopt;
            position = position * *extent++ + static_cast<std::int64_t>(*bits);
        }
        return position;
    }

    bool is_promoted(const Op& op) const {
        return (is_access(op.code) || op.code == Opcode::Declare) && promotable_[index_of(op.storage)];
    }

    Slot slot_of(const Op& op) {
        const auto [entry, is_new] =
            slots_of_[index_of(op.storage)].try_emplace(*constant_position(op), owners_.size());
        if (is_new) owners_.push_back(op.storage);
        return entry->second;
    }

    /// The slots that the region writes and does not declare. Notes them for each operation with regions.
    Slots written_in(const Region& region) {
        Slots written;
        std::set<StorageId> declared;
        for (const Op& op : region.ops) {
            if (op.code == Opcode::Declare) {
                declared.insert(op.storage);
            } else if (is_promoted(op)) {
                const Slot slot = slot_of(op);
                if (op.code != Opcode::Load) written.push_back(slot);
            }
            if (op.regions.empty()) continue;
            Slots merged;
            for (const Region& inner : op.regions) {
                for (const Slot slot : written_in(inner)) merged.push_back(slot);
            }
            make_unique(merged);
            written.insert(written.end(), merged.begin(), merged.end());
            merged_at_[&op] = std::move(merged);
        }
        std::erase_if(written, [&](Slot slot) { return declared.contains(owners_[slot]); });
        make_unique(written);
        return written;
    }

    static void make_unique(Slots& slots) {
        std::sort(slots.begin(), slots.end());
        slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
    }

    Value read(Builder& builder, Slot slot) const {
        return current_[slot] != Value::None ? current_[slot]
                                             : builder.constant(function_.storage(owners_[slot]).type, 0);
    }

    void add_current(Builder& builder, const Slots& slots, Values& values) const {
        for (const Slot slot : slots) values.push_back(read(builder, slot));
    }

    void add_fresh(const Slots& slots, Values& values) {
        for (const Slot slot : slots) {
            const Storage& storage = function_.storage(owners_[slot]);
            values.push_back(current_[slot] = function_.new_value(storage.type, storage.name));
        }
    }

    void promote(Region& region, const Slots& yielded) {
        for (auto op = region.ops.begin(); op != region.ops.end();) {
            substitution_.apply(*op);
            Builder builder(module_, function_, region, op);
            builder.location = op->location;
            if (is_promoted(*op)) {
                promote_access(builder, *op);
                op = region.ops.erase(op);
                continue;
            }
            if (op->code == Opcode::Yield) add_current(builder, yielded, op->operands);
            if (op->code == Opcode::Leave) add_current(builder, *merged_by_.at(op->label), op->operands);
            if (!op->regions.empty()) promote_control(builder, *op);
            ++op;
        }
    }

    void promote_access(Builder& builder, const Op& op) {
        if (op.code == Opcode::Declare) {
            for (const auto& [position, slot] : slots_of_[index_of(op.storage)]) current_[slot] = Value::None;
            return;
        }
        const Slot slot = slot_of(op);
        if (op.code == Opcode::Load) return substitution_.set(op.result(), read(builder, slot));
        Value value = op.stored();
        if (op.code != Opcode::Store) {
            builder.fast = op.fast;
            value = builder.apply(op.combine, {read(builder, slot), value});
            function_.definition(value)->unordered = op.code == Opcode::Accumulate;
        }
        std::string& name = function_.values[index_of(value)].name;
        if (name.empty() && !function_.constant(value)) name = function_.storage(op.storage).name;
        current_[slot] = value;
    }

    void promote_control(Builder& builder, Op& op) {
        const Slots& slots = merged_at_.at(&op);
        if (op.code == Opcode::For || op.code == Opcode::Loop) {
            add_current(builder, slots, op.operands);
            add_fresh(slots, op.body().arguments);
            function_.define(op);
        }
        if (op.code == Opcode::Scope) merged_by_[op.label] = &slots;
        Values before;
        for (const Slot slot : slots) before.push_back(current_[slot]);
        for (Region& region : op.regions) {
            promote(region, slots);
            for (std::size_t index = 0; index < slots.size(); ++index) current_[slots[index]] = before[index];
        }
        if (op.code == Opcode::Loop) {
            // Nothing after it runs, but it must still name values that are in scope.
            for (const Slot slot : slots) current_[slot] = Value::None;
            return;
        }
        add_fresh(slots, op.results);
        function_.define(op);
    }

    const Module& module_;
    Function& function_;
    Substitution substitution_;
    std::vector<bool> promotable_;
    std::vector<std::map<std::int64_t, Slot>> slots_of_;
    std::vector<StorageId> owners_;
    Values current_;
    std::unordered_map<const Op*, Slots> merged_at_;
    std::unordered_map<Label, const Slots*> merged_by_;
};

}  // namespace

bool promote_locals(const Module& module, Function& function, Stage stage) {
    return Promoter(module, function).run(stage);
}

}  // namespace layc::passes
