#include "passes/data_reduction/reduce_local_arrays.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/layout_cost.hpp"
#include "ir/storage_limits.hpp"
#include "passes/cleanup/dead_code.hpp"
#include "passes/data_reduction/encodings.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// Pricing takes a layout for each leaf, so in wider records the first encoding is taken as it comes.
constexpr std::size_t max_priced_cells = 128;

class LocalReducer {
public:
    LocalReducer(const Module& module, const analysis::LocalArrays& arrays, const analysis::AccessSummary& traversals,
                 const Options& options)
        : module_(module),
          declared_(module.array_types[arrays.array_type]),
          facts_(arrays.leaves),
          traversals_(traversals),
          options_(options),
          leaves_(declared_.leaves),
          plan_(declared_.layout.plan) {
        find_kept_leaves();
        for (std::size_t cell = 0; cell < plan_.cells.size(); ++cell) narrow(cell);
    }

    const std::vector<std::string>& changes() const { return changes_; }
    /// The leaf's index in the new type, if it has one.
    std::optional<int> kept(int leaf) const { return kept_[leaf]; }

    /// Its layout is that of a flat record of the leaves that stay.
    ArrayType type() const {
        ArrayType type{.rank = declared_.rank, .location = declared_.location};
        std::vector<Record> records = module_.records;
        Record& flat = records.emplace_back();
        for (std::size_t index = 0; index < leaves_.size(); ++index) {
            if (!kept_[index]) continue;
            const Leaf& leaf = type.leaves.emplace_back(leaves_[index]);
            Field& field = flat.fields.emplace_back(Field{leaf.path, {leaf.scalar, leaf.named_type, leaf.extents}});
            if (!leaf.named_type) field.limits = leaf.limits;
            if (leaf.named_type && records[*leaf.named_type].external) field.type.extents.pop_back();
        }
        LayoutPlan plan{plan_.groups, {}, plan_.order};
        for (const Cell& cell : plan_.cells) {
            if (kept_[cell.leaf]) plan.cells.emplace_back(cell).leaf = *kept_[cell.leaf];
        }
        type.layout = lay_out(records, {.type = {.record = static_cast<int>(records.size() - 1)}}, plan);
        return type;
    }

private:
    void find_kept_leaves() {
        std::vector<bool> stays(leaves_.size());
        for (const Cell& cell : plan_.cells) {
            const bool may_refuse =
                cell.encoding->kind == Encoding::Kind::Codec ||
                (cell.encoding->kind == Encoding::Kind::Integer &&
                 storage_limits(leaves_[cell.leaf], *cell.encoding)) ||
                (cell.encoding->kind == Encoding::Kind::Fixed && !keeps_tolerance(leaves_[cell.leaf], *cell.encoding));
            if (facts_[cell.leaf].is_read || may_refuse) stays[cell.leaf] = true;
        }
        // An array needs some memory to have extents.
        if (std::ranges::count(stays, true) == 0) stays.front() = true;
        int count = 0;
        for (std::size_t leaf = 0; leaf < leaves_.size(); ++leaf) {
            kept_.push_back(stays[leaf] ? std::optional(count++) : std::nullopt);
            if (!stays[leaf]) changes_.push_back(leaves_[leaf].path + " is never read");
        }
    }

    double cost() const {
        const Layout layout = lay_out(module_.records, declared_.element, plan_);
        double total = 0;
        for (const analysis::Traversal& traversal : traversals_)
            total += analysis::layout_cost(traversal, leaves_, layout, options_.machine).total;
        return total;
    }

    void narrow(std::size_t index) {
        Cell& cell = plan_.cells[index];
        const std::optional<Limits> range = facts_[cell.leaf].range;
        if (!range || !kept_[cell.leaf] || cell.slot || cell.key_bits != 0 || declared_.request.cells[index].encoding)
            return;
        Leaf& leaf = leaves_[cell.leaf];
        leaf.limits = range;
        const std::vector<Encoding> encodings = encodings_for(leaf, options_.optimizes_size);
        const bool has_planes = plan_.groups[*cell.group].kind == Arrangement::Kind::Soa;
        const auto price = [&](const Encoding& encoding) {
            cell.encoding = encoding;
            return encoding.bits_for(leaf.scalar) < byte_bits && !has_planes ? HUGE_VAL : cost();
        };
        const bool is_priced = encodings.size() > 1 && plan_.cells.size() <= max_priced_cells;
        cell.encoding = is_priced ? std::ranges::min(encodings, {}, price) : encodings.front();
        if (cell.encoding->kind == Encoding::Kind::Plain) return;
        changes_.push_back(fmt::format("{} stays in {}..={} and is stored as {}",
                                       leaf.path.empty() ? "each value" : leaf.path, to_string(leaf.scalar, range->low),
                                       to_string(leaf.scalar, range->high), to_string(*cell.encoding, leaf.scalar)));
    }

    const Module& module_;
    const ArrayType& declared_;
    const std::vector<analysis::LocalArrays::LeafFacts>& facts_;
    const analysis::AccessSummary& traversals_;
    const Options& options_;
    std::vector<Leaf> leaves_;
    LayoutPlan plan_;
    std::vector<std::optional<int>> kept_;
    std::vector<std::string> changes_;
};

}  // namespace

void reduce_local_arrays(Module& module, Function& function, const analysis::LocalArrays& arrays,
                         const analysis::AccessSummary& traversals, const Options& options) {
    if (arrays.leaves.empty()) return;
    const LocalReducer reducer(module, arrays, traversals, options);
    if (reducer.changes().empty()) return;
    ArrayType type = reducer.type();
    const Storage& first = function.storage(arrays.storages.front());
    module.array_types[arrays.array_type].layout_reason +=
        fmt::format("\nThe local array `{}` on line {} takes {:.12g} bytes per element: {}.", first.name,
                    first.location.line, type.layout.bytes_per_element(), fmt::join(reducer.changes(), "; "));

    for (const StorageId storage : arrays.storages)
        function.storage(storage).array_type = static_cast<int>(module.array_types.size());
    module.array_types.push_back(std::move(type));
    rewrite(module, function, [&](Builder&, Op& op) -> std::optional<Values> {
        if (!is_access(op.code) || std::ranges::count(arrays.storages, op.storage) == 0) return std::nullopt;
        if (!reducer.kept(op.leaf)) return Values{};
        op.leaf = *reducer.kept(op.leaf);
        return std::nullopt;
    });
    remove_dead_code(function, Stage::Unchecked);
}

}  // namespace layc::passes
