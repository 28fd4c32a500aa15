#include "passes/nests/block_nests.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/effects.hpp"
#include "analysis/nests.hpp"
#include "passes/gpu/matrix_tiles.hpp"
#include "passes/loops/hoist_invariants.hpp"
#include "passes/loops/version_checked_loops.hpp"
#include "passes/nests/fuse_loops.hpp"
#include "passes/nests/sink_loop.hpp"
#include "passes/nests/strips.hpp"
#include "passes/nests/tile_contraction.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using Position = Builder::Position;

constexpr int contraction_height = 3;
constexpr int max_blocked_size = 600;
/// More steps would reuse a tile's totals better, but the triangle that they leave runs untiled.
constexpr std::int64_t steps_per_block = 48;

void hide_from_reports(Op& op) { op.synthetic |= op.code == Opcode::For; }

/// Works on a copy of one nest.
class NestBlocker {
public:
    NestBlocker(Module& module, Function& function, const Machine& machine, const Op& nest)
        : module_(module),
          function_(function),
          machine_(machine),
          first_new_value_(function.values.size()),
          tests_(module, function, test_region_) {
        tests_.location = nest.location;
        ValueMap map;
        Op& copy = Builder(module, function, copy_).clone(nest, map);
        applies_ = remove_predictable_checks(tests_, copy);
        walk(copy_, hide_from_reports);
    }

    /// Whether it found anything to tile.
    bool run() {
        hoist_invariants(module_, function_, copy_);
        const auto nest = std::prev(copy_.ops.end());
        if (analysis::has_independent_iterations(function_, *nest)) {
            tile_rows(copy_, nest);
        } else {
            block_steps(nest);
        }
        return !remark_.empty();
    }

    void install(Region& region, Position nest) {
        module_.remarks.push_back({function_.name, nest->location, remark_});
        nest->synthetic = true;
        walk_inside(*nest, hide_from_reports);
        region.ops.splice(nest, test_region_.ops);
        Builder builder(module_, function_, region, nest);
        builder.location = nest->location;
        Op& branch = builder.when(applies_, [] {});
        branch.regions[0].ops.splice(branch.regions[0].ops.begin(), copy_.ops);
        branch.regions[1].ops.splice(branch.regions[1].ops.begin(), region.ops, nest);
    }

private:
    Builder before(Region& region, Position op) {
        Builder builder(module_, function_, region, op);
        builder.location = op->location;
        return builder;
    }

    bool is_in_block() const { return !block_.empty(); }
    bool runs_over_block(const Op& loop) const { return std::ranges::equal(std::span(loop.operands).first(2), block_); }
    bool is_known_to_tests(Value value) const { return index_of(value) < first_new_value_; }
    bool has_known_bounds(const Op& loop) const {
        return is_known_to_tests(loop.operands[0]) && is_known_to_tests(loop.operands[1]);
    }

    void block_steps(Position steps) {
        fuse_all_loops(module_, function_, steps->body());
        const auto sinking = find_sinking(function_, *steps);
        if (!sinking || !has_known_bounds(*steps)) return;
        const Value count = count_between(tests_, steps->operands[0], steps->operands[1]);
        applies_ = tests_.both(applies_, tests_.less(tests_.index(steps_per_block * 2), count));
        Builder builder = before(copy_, steps);
        Op& blocks = for_strips(builder, steps->operands[0], steps->operands[1], builder.index(steps_per_block),
                                [&](Value, Value first, Value last) {
                                    block_ = {first, last};
                                    sink_loop(builder, *sinking, first, last);
                                });
        copy_.ops.erase(steps);
        const auto late_rows = std::prev(blocks.body().ops.end(), 2);
        if (!analysis::has_independent_iterations(function_, *late_rows)) return;
        tile_rows(blocks.body(), late_rows);
        if (!remark_.empty()) remark_ = fmt::format("blocked: {} steps at a time; {}", steps_per_block, remark_);
    }

    /// Turns `for k { for j }` into `for j { for k }` in each row, unless it is a contraction as it stands.
    void sink_steps(Op& rows) {
        Region& body = rows.body();
        for (auto next = body.ops.begin(); next != body.ops.end();) {
            const auto op = next++;
            if (op->code != Opcode::For || find_contraction(function_, rows, *op)) continue;
            const auto sinking = find_sinking(function_, *op);
            if (!sinking || (!is_in_block() && (sinking->lead || !has_known_bounds(*op)))) continue;
            if (!is_in_block()) applies_ = tests_.both(applies_, tests_.less(op->operands[0], op->operands[1]));
            Builder builder = before(body, op);
            sink_loop(builder, *sinking, op->operands[0], op->operands[1]);
            body.ops.erase(op);
        }
    }

    /// For a loop with independent iterations.
    void tile_rows(Region& region, Position rows) {
        const analysis::Effects effects = analysis::effects_of(*rows);
        const auto declares = [](const Op& op) { return op.code == Opcode::Declare; };
        if (effects.checks > 0 || std::ranges::any_of(rows->body().ops, declares)) return;
        sink_steps(*rows);
        hoist_invariants(module_, function_, region);

        std::list<Op>& body = rows->body().ops;
        std::vector<Contraction> contractions;
        std::vector<Operations> between(1);
        for (auto op = body.begin(); op != std::prev(body.end()); ++op) {
            const auto found = op->code == Opcode::For ? find_contraction(function_, *rows, *op) : std::nullopt;
            if (found && (is_in_block() ? runs_over_block(*found->depth) : can_test_size(*found))) {
                contractions.push_back(*found);
                between.emplace_back();
            } else {
                between.back().push_back(&*op);
            }
        }
        const Recomputer recomputer(*rows);
        const auto can_stand_alone = [&](const Operations& part) {
            const auto slice = recomputer.slice(inputs_of(part), {rows->body().arguments[0]});
            return slice && are_stable(function_, *rows, *rows, loads_in(*slice));
        };
        if (contractions.empty() || !std::ranges::all_of(between, can_stand_alone)) return;

        Builder builder = before(region, rows);
        for (std::size_t index = 0; index < between.size(); ++index) {
            for_part_of(builder, *rows, rows->operands[0], rows->operands[1], {}, [&](ValueMap& map) {
                recomputer.emit(builder, inputs_of(between[index]), map);
                clone_all(builder, between[index], map);
            });
            if (index == contractions.size()) break;
            if (!is_in_block()) applies_ = tests_.both(applies_, is_worth_tiling(tests_, contractions[index]));
            remark_ = machine_.target == Target::Cuda
                          ? set_apart(builder, contractions[index])
                          : tile_contraction(module_, builder, contractions[index], machine_);
        }
        if (!is_in_block()) remark_ = "blocked: " + remark_;
        region.ops.erase(rows);
    }

    /// The GPU's own passes make the tiles, of a parallel nest that holds nothing else.
    std::string set_apart(Builder& builder, const Contraction& contraction) {
        const Op& rows = *contraction.rows;
        Op& alone = for_part_of(builder, rows, rows.operands[0], rows.operands[1], {}, [&](ValueMap& map) {
            Recomputer(rows).emit(builder, inputs_of({contraction.columns}), map);
            builder.clone(*contraction.columns, map).parallel = true;
        });
        alone.parallel = true;
        return gpu::find_tileable_contraction(function_, alone) ? "it runs on the GPU in tiles of shared memory"
                                                                : "it runs on the GPU with a thread for each cell";
    }

    bool can_test_size(const Contraction& found) const {
        return has_known_bounds(*found.rows) && has_known_bounds(*found.depth) &&
               (found.begin_offset || is_known_to_tests(found.columns->operands[0])) &&
               (found.end_offset || is_known_to_tests(found.columns->operands[1]));
    }

    Module& module_;
    Function& function_;
    const Machine& machine_;
    std::size_t first_new_value_;
    Region copy_;
    /// What runs before the nest, to choose between its versions.
    Region test_region_;
    Builder tests_;
    Value applies_ = Value::None;
    /// The bounds of a block of steps, if the outermost loop has been cut into blocks.
    Values block_;
    std::string remark_;
};

bool block_in(Module& module, Function& function, const Machine& machine, Region& region) {
    bool found = false;
    for (auto next = region.ops.begin(); next != region.ops.end();) {
        const auto op = next++;
        if (op->code == Opcode::For && op->results.empty() && analysis::nest_height(*op) == contraction_height &&
            analysis::effects_of(*op).size <= max_blocked_size) {
            if (NestBlocker blocker(module, function, machine, *op); blocker.run()) {
                blocker.install(region, op);
                found = true;
                continue;
            }
        }
        // Threads would share the panels.
        if (op->parallel) continue;
        for (Region& inner : op->regions) found |= block_in(module, function, machine, inner);
    }
    return found;
}

}  // namespace

bool block_nests(Module& module, Function& function, const Machine& machine) {
    return block_in(module, function, machine, function.body);
}

}  // namespace layc::passes
