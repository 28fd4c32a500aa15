#include "passes/nests/contraction.hpp"

#include <algorithm>

#include "analysis/effects.hpp"
#include "analysis/linear_address.hpp"
#include "analysis/nests.hpp"
#include "ir/array_operations.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using analysis::Variation;

constexpr Variation::Set by_row = 1;
constexpr Variation::Set by_column = 2;
constexpr Variation::Set by_depth = 4;
constexpr Variation::Set by_cell = by_row | by_column;
/// More totals would not stay in registers, and a longer step is not bound by memory.
constexpr std::size_t max_totals = 4;
constexpr std::size_t max_step_size = 24;

class ContractionFinder {
public:
    ContractionFinder(const Function& function, Contraction& found)
        : function_(function),
          found_(found),
          row_(found.rows->body().arguments[0]),
          column_(found.columns->body().arguments[0]),
          depth_(found.depth->body().arguments[0]),
          recomputer_(*found.rows) {}

    bool run() {
        if (!find_totals()) return false;
        std::unordered_map<Value, Variation::Set> chosen{{row_, by_row}, {column_, by_column}, {depth_, by_depth}};
        for (const Contraction::Total& total : found_.totals) chosen[total.running] = by_cell | by_depth;
        const Variation variation(*found_.rows, chosen);
        return find_bounds(variation) && find_operands(variation) && ends_can_be_rebuilt();
    }

private:
    bool find_totals() {
        const Op& loop = *found_.depth;
        const Op& yield = loop.body().ops.back();
        if (yield.code != Opcode::Yield) return false;
        for (std::size_t index = 0; index < loop.results.size(); ++index)
            found_.totals.push_back(
                {loop.operands[index + 2], loop.body().arguments[index + 1], yield.operands[index]});

        const Variation variation(loop, {{depth_, by_depth}});
        for (const Op& op : loop.body().ops) {
            if (is_pure(op)) continue;
            if (op.code != Opcode::Store || variation.of(op.indices()) != 0) return false;
            const Op* load = only_load_of(op);
            const auto address = recomputer_.slice({op.indices().begin(), op.indices().end()}, {row_, column_});
            if (load == nullptr || !address || !are_stable(function_, *found_.rows, loop, loads_in(*address)))
                return false;
            found_.totals.push_back({load->result(), load->result(), op.stored(), &op});
        }
        return !found_.totals.empty() && found_.totals.size() <= max_totals;
    }

    /// The one Load before the Store at the same indices, if the loop reaches that place in no other way.
    const Op* only_load_of(const Op& store) const {
        const Op* load = nullptr;
        for (const Op& op : found_.depth->body().ops) {
            if (&op == &store) break;
            if (op.code == Opcode::Load && op.storage == store.storage && op.leaf == store.leaf &&
                std::ranges::equal(op.indices(), store.indices()))
                load = &op;
        }
        const Variation nest(*found_.rows, {});
        const bool is_alone = std::ranges::all_of(analysis::accesses_in(*found_.depth), [&](const Op* other) {
            return other == &store || other == load || analysis::are_apart(function_, nest, store, *other);
        });
        return is_alone ? load : nullptr;
    }

    bool find_bounds(const Variation& variation) {
        const auto is_fixed = [&](const Op* loop, std::size_t end) {
            return !variation.is_inside(loop->operands[end]);
        };
        if (!is_fixed(found_.depth, 0) || !is_fixed(found_.depth, 1)) return false;
        found_.begin_offset = analysis::offset_from(function_, found_.columns->operands[0], row_);
        found_.end_offset = analysis::offset_from(function_, found_.columns->operands[1], row_);
        return (is_fixed(found_.columns, 0) && (is_fixed(found_.columns, 1) || found_.end_offset)) ||
               (found_.begin_offset && is_fixed(found_.columns, 1));
    }

    bool find_operands(const Variation& variation) {
        Values queue;
        Values seen;
        for (const Contraction::Total& total : found_.totals) {
            queue.push_back(total.next);
            seen.push_back(total.running);
        }
        for (std::size_t step_size = 0; !queue.empty();) {
            const Value value = queue.back();
            queue.pop_back();
            if (std::ranges::count(seen, value) > 0) continue;
            seen.push_back(value);
            const Variation::Set set = variation.of(value);
            if (set == (by_cell | by_depth)) {
                // Cells beyond the edges take the step too, on zeros.
                const Op& op = *function_.definition(value);
                if (!is_arithmetic(op.code) || !analysis::is_speculable(function_, op) || ++step_size > max_step_size)
                    return false;
                queue = joined(queue, op.operands);
            } else if (!add_operand(value, set)) {
                return false;
            }
        }
        return !found_.row_operands.empty() && !found_.column_operands.empty();
    }

    bool add_operand(Value value, Variation::Set set) {
        const auto slice = recomputer_.slice({value}, {row_, column_, depth_});
        if (!slice || !are_stable(function_, *found_.rows, *found_.columns, loads_in(*slice))) return false;
        if ((set & by_cell) == 0) return true;
        if ((set & by_depth) == 0) return found_.cell_operands.push_back(value), true;
        // Only what comes from a matrix is copied, so that the copy is no larger than the program's own data.
        const Value line = (set & by_row) != 0 ? row_ : column_;
        ((set & by_row) != 0 ? found_.row_operands : found_.column_operands).push_back(value);
        return std::ranges::any_of(loads_in(*slice), [&](const Op* load) { return spans(*load, line); });
    }

    /// Whether the two loops move it along different axes.
    bool spans(const Op& load, Value line) const {
        const auto moves_alone = [&](Value loop, Value other) {
            return std::ranges::any_of(load.indices(), [&](Value index) {
                const auto terms = analysis::linear_sum(function_, index).terms;
                return terms.contains(loop) && !terms.contains(other);
            });
        };
        return moves_alone(line, depth_) && moves_alone(depth_, line);
    }

    bool ends_can_be_rebuilt() const {
        const auto outer = recomputer_.slice(inputs_of({found_.columns}), {row_});
        if (!outer || !are_stable(function_, *found_.rows, *found_.rows, loads_in(*outer))) return false;

        Values wanted = inputs_of(found_.after);
        for (const Contraction::Total& total : found_.totals) {
            if (total.store != nullptr)
                wanted = joined(wanted, {total.store->indices().begin(), total.store->indices().end()});
        }
        const auto slice = recomputer_.slice(wanted, joined({row_, column_}, found_.depth->results));
        return slice && std::ranges::all_of(found_.before, [&](const Op* op) {
                   return op->code != Opcode::Declare && are_stable(function_, *found_.rows, *op, loads_in(*slice));
               });
    }

    const Function& function_;
    Contraction& found_;
    Value row_;
    Value column_;
    Value depth_;
    Recomputer recomputer_;
};

}  // namespace

bool are_stable(const Function& function, const Op& nest, const Op& writers, const Operations& loads) {
    const Variation inside(nest, {});
    return std::ranges::all_of(analysis::accesses_in(writers), [&](const Op* access) {
        return access->code == Opcode::Load || std::ranges::all_of(loads, [&](const Op* load) {
                   return analysis::are_apart(function, inside, *access, *load);
               });
    });
}

std::optional<Contraction> find_contraction(const Function& function, const Op& rows, Op& columns) {
    std::list<Op>& body = columns.body().ops;
    const auto depth = std::ranges::find(body, Opcode::For, &Op::code);
    if (depth == body.end()) return std::nullopt;
    Contraction found{.rows = &rows, .columns = &columns, .depth = &*depth};
    found.before = operations_between(body.begin(), depth);
    found.after = operations_between(std::next(depth), std::prev(body.end()));
    if (!ContractionFinder(function, found).run() || !analysis::has_independent_iterations(function, columns))
        return std::nullopt;
    return found;
}

}  // namespace layc::passes
