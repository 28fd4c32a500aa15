#include "passes/nests/sink_loop.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/effects.hpp"
#include "analysis/nests.hpp"
#include "passes/nests/strips.hpp"

namespace layc::passes {
namespace {

using namespace ir;

Operations body_of(const Op& loop) {
    Operations body;
    for (const Op& op : loop.body().ops) body.push_back(&op);
    body.pop_back();
    return body;
}

/// The accesses to one leaf.
struct RowUses {
    Operations by_rows;
    Operations by_head;
    bool is_written_after_rows = false;
};

/// Whether on this axis rows write only themselves, and all else is at one row that has left the range for good.
bool keeps_to_rows(const Function& function, const Sinking& sinking, const RowUses& uses, std::size_t axis) {
    std::set<std::optional<std::int64_t>> others;
    const auto add_other = [&](const Op* access) {
        others.insert(analysis::offset_from(function, access->indices()[axis], sinking.steps->body().arguments[0]));
    };
    for (const Op* access : uses.by_rows) {
        if (access->indices()[axis] == sinking.rows->body().arguments[0]) continue;
        if (access->code != Opcode::Load) return false;
        add_other(access);
    }
    std::ranges::for_each(uses.by_head, add_other);
    return others.empty() || (others.size() == 1 && *others.begin() && sinking.lead && *others.begin() < sinking.lead);
}

bool accesses_allow_sinking(const Function& function, const Sinking& sinking, const Operations& recomputed) {
    std::map<analysis::Place, RowUses> places;
    bool is_after_rows = false;
    for (const Op* op : body_of(*sinking.steps)) {
        for (const Op* access : analysis::accesses_in(*op)) {
            RowUses& uses = places[{access->storage, access->leaf}];
            (op == sinking.rows ? uses.by_rows : uses.by_head).push_back(access);
            uses.is_written_after_rows |= is_after_rows && access->code != Opcode::Load;
            // What is loaded again later must be what was loaded here.
            if (access->code != Opcode::Load && op != sinking.rows &&
                std::ranges::any_of(uses.by_head, [&](const Op* load) { return std::ranges::count(recomputed, load); }))
                return false;
        }
        is_after_rows |= op == sinking.rows;
    }
    for (const Op* load : recomputed) places[{load->storage, load->leaf}].by_rows.push_back(load);
    for (const Op* store : sinking.read_back) {
        // It stands for the Load that will read it back.
        RowUses& uses = places[{store->storage, store->leaf}];
        if (std::ranges::count_if(uses.by_head, [](const Op* op) { return op->code != Opcode::Load; }) > 1)
            return false;
        if (uses.by_rows.empty()) return false;
    }
    const std::set<analysis::Place> written = analysis::effects_of(*sinking.steps).written;
    return std::ranges::all_of(places, [&](const auto& entry) {
        const RowUses& uses = entry.second;
        if (uses.by_rows.empty() || !written.contains(entry.first)) return true;
        for (std::size_t axis = 0; axis < uses.by_rows[0]->indices().size(); ++axis) {
            if (keeps_to_rows(function, sinking, uses, axis)) return !uses.is_written_after_rows;
        }
        return false;
    });
}

}  // namespace

std::optional<Sinking> find_sinking(const Function& function, Op& steps) {
    const analysis::Effects effects = analysis::effects_of(steps.body());
    if (steps.parallel || !steps.results.empty() || steps.body().ops.back().code != Opcode::Yield ||
        !effects.exits.empty() || !effects.reshaped.empty() || !effects.declared.empty() || effects.prints)
        return std::nullopt;
    const Operations body = body_of(steps);
    const auto rows = std::ranges::max_element(body, {}, [](const Op* op) { return analysis::nest_height(*op); });
    if (rows == body.end() || (*rows)->code != Opcode::For || !(*rows)->results.empty() ||
        analysis::effects_of(**rows).checks > 0)
        return std::nullopt;

    const Value step = steps.body().arguments[0];
    const Recomputer recomputer(steps);
    const analysis::Variation nest(steps, {});
    Sinking sinking{&steps, *rows, analysis::offset_from(function, (*rows)->operands[0], step), {}};
    if (nest.is_inside((*rows)->operands[1]) || (!sinking.lead && nest.is_inside((*rows)->operands[0])))
        return std::nullopt;

    Values wanted = inputs_of({*rows});
    Values given{step};
    for (const Op* op : std::span(body.begin(), rows)) {
        if (op->code != Opcode::Store || !nest.is_inside(op->stored()) || std::ranges::count(wanted, op->stored()) == 0)
            continue;
        const auto address = recomputer.slice({op->indices().begin(), op->indices().end()}, {step});
        if (!address || !loads_in(*address).empty()) continue;
        sinking.read_back.push_back(op);
        given.push_back(op->stored());
    }
    const auto slice = recomputer.slice(wanted, given);
    if (!slice || !accesses_allow_sinking(function, sinking, loads_in(*slice))) return std::nullopt;
    return sinking;
}

void sink_loop(Builder& builder, const Sinking& sinking, Value begin, Value end) {
    const Op& rows = *sinking.rows;
    const Value first_late = sinking.lead ? builder.add(end, builder.index(*sinking.lead - 1)) : rows.operands[0];
    const Value early_end = builder.apply(Opcode::Min, {first_late, rows.operands[1]});
    const Operations body = body_of(*sinking.steps);
    if (sinking.lead || !std::ranges::all_of(body, [&](const Op* op) { return op == &rows || is_pure(*op); })) {
        for_part_of(builder, *sinking.steps, begin, end, {}, [&](ValueMap& map) {
            for (const Op* op : body) {
                if (op != &rows) builder.clone(*op, map);
                if (op == &rows && sinking.lead) builder.clone(*op, map).operands[1] = early_end;
            }
        });
    }

    const Recomputer recomputer(*sinking.steps);
    for_part_of(builder, rows, first_late, rows.operands[1], {}, [&](ValueMap& row) {
        for_part_of(builder, *sinking.steps, begin, end, row, [&](ValueMap& map) {
            for (const Op* store : sinking.read_back) {
                Values at;
                for (const Value index : store->indices()) at.push_back(recomputer.emit(builder, index, map));
                map[store->stored()] = builder.load(store->storage, store->leaf, at);
            }
            recomputer.emit(builder, inputs_of(body_of(rows)), map);
            clone_all(builder, body_of(rows), map);
        });
    });
}

}  // namespace layc::passes
