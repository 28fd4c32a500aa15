#include "passes/distribute/serial_code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/effects.hpp"
#include "ir/array_operations.hpp"

namespace layc::passes::distribute {

using namespace ir;

namespace {

class Replicator {
public:
    Replicator(const Module& module, Function& function, const RankArrays& arrays, Region& region,
               Builder::Position statement)
        : module_(module),
          function_(function),
          arrays_(arrays),
          region_(region),
          statement_(statement),
          builder_(module, function, region, statement) {
        builder_.location = statement->location;
    }

    void run(Diagnostics& diagnostics) {
        Op& op = *statement_;
        if ((op.code == Opcode::Allocate || op.code == Opcode::Resize) && arrays_.contains(op.storage))
            return reshape(op);
        collect(region_, statement_);
        const bool prints = analysis::effects_of(op).prints;
        for (const auto& [array, sites] : sites_) {
            const auto all_are = [&, &sites = sites](Opcode code) {
                return std::ranges::all_of(sites, [&](const Site& site) {
                    return site.op->code == code &&
                           !module_.leaf(function_.storage(site.op->storage), site.op->leaf).list;
                });
            };
            if (all_are(Opcode::Store) && !prints) {
                store_where_owned(array, sites);
            } else if (all_are(Opcode::Load) && op.code == Opcode::Load) {
                load_for_all(op);
            } else {
                work_on_whole(array, sites, diagnostics);
            }
        }
        // Nothing is printed after a run error.
        if (prints) RankArrays::ask(builder_, Request::Agree);
        for (const Site& site : replaced_) site.region->ops.erase(site.op);
    }

private:
    struct Site {
        Region* region;
        Builder::Position op;
    };

    /// This rank's memory, and the box of it that is its own.
    struct Located {
        StorageId storage;
        std::vector<Span> spans;
        Value is_everything;
    };

    void collect(Region& region, Builder::Position op) {
        const bool uses_elements = is_access(op->code) || op->code == Opcode::Append || op->code == Opcode::Resize ||
                                   op->code == Opcode::Renew;
        if (uses_elements && arrays_.contains(op->storage)) sites_[op->storage].push_back({&region, op});
        for (Region& inner : op->regions) {
            for (auto each = inner.ops.begin(); each != inner.ops.end(); ++each) collect(inner, each);
        }
    }

    void reshape(const Op& op) {
        for (const Value extent : op.operands) {
            builder_
                .check(builder_.less_equal(builder_.index(0), extent),
                       negative_extent_text(function_.storage(op.storage).name), {extent})
                .synthetic = true;
        }
        arrays_.ask(builder_, op.code == Opcode::Allocate ? Request::Allocate : Request::Resize, op.storage, {},
                    op.operands);
        RankArrays::note_reshape(builder_, op.storage);
        region_.ops.erase(statement_);
    }

    std::vector<std::int64_t> leaf_table(const std::vector<Site>& sites) const {
        std::set<std::int64_t> leaves;
        for (const Site& site : sites) {
            if (is_access(site.op->code)) leaves.insert(tracked_leaf(module_, function_, *site.op));
        }
        std::vector<std::int64_t> table{std::ssize(leaves)};
        table.insert(table.end(), leaves.begin(), leaves.end());
        return table;
    }

    Located locate(StorageId array, bool writes) {
        const Value answer =
            arrays_.ask(builder_, Request::Locate, array, leaf_table(sites_[array]), {builder_.index(writes ? 1 : 0)});
        Located found{RankArrays::bind(builder_, array), {}, builder_.equal(answer, builder_.index(1))};
        for (int axis = 0; axis < module_.rank(function_.storage(array)); ++axis)
            found.spans.push_back(RankArrays::span(builder_, axis));
        return found;
    }

    /// Makes the indices local.
    static Value is_owned(Builder& builder, const Located& located, Values& indices) {
        Value all = builder.boolean(true);
        for (std::size_t axis = 0; axis < located.spans.size(); ++axis) {
            const auto [first, end, shift] = located.spans[axis];
            indices[axis] = builder.sub(indices[axis], shift);
            all = builder.both(
                all, builder.both(builder.less_equal(first, indices[axis]), builder.less(indices[axis], end)));
        }
        return all;
    }

    void store_where_owned(StorageId array, const std::vector<Site>& sites) {
        const Located located = locate(array, true);
        for (const Site& site : sites) {
            Builder builder(module_, function_, *site.region, site.op);
            builder.location = site.op->location;
            Values indices(site.op->indices().begin(), site.op->indices().end());
            builder.when(is_owned(builder, located, indices),
                         [&] { builder.store(located.storage, site.op->leaf, indices, site.op->stored()); });
            replaced_.push_back(site);
        }
    }

    void load_for_all(Op& load) {
        const Located located = locate(load.storage, false);
        const Type type = function_.type(load.result());
        Values indices = load.operands;
        const Value own = builder_
                              .branch(
                                  is_owned(builder_, located, indices), {type},
                                  [&] { return Values{builder_.load(located.storage, load.leaf, indices)}; },
                                  [&] { return Values{builder_.constant(type, 0)}; })
                              .result();
        const auto from_owner = [&] {
            RankArrays::add_term(builder_, Opcode::Or, own);
            RankArrays::ask(builder_, Request::Combine);
            return Values{RankArrays::next_total(builder_, type.scalar)};
        };
        replace_with(load,
                     builder_.branch(located.is_everything, {type}, [&] { return Values{own}; }, from_owner).result());
    }

    void work_on_whole(StorageId array, const std::vector<Site>& sites, Diagnostics& diagnostics) {
        const bool writes = std::ranges::any_of(sites, [](const Site& site) { return site.op->code != Opcode::Load; });
        arrays_.ask(builder_, Request::Gather, array, leaf_table(sites), {builder_.index(writes ? 1 : 0)});
        const StorageId whole = RankArrays::bind(builder_, array);
        for (const Site& site : sites) {
            site.op->storage = whole;
            if (site.op->code != Opcode::Append && site.op->code != Opcode::Resize) continue;
            Builder after(module_, function_, *site.region, std::next(site.op));
            after.location = site.op->location;
            after.insert({.code = Opcode::Resize, .operands = {after.extent(whole, 0)}, .storage = array});
        }
        diagnostics
            .warning(statement_->location,
                     fmt::format("this is serial, so every rank runs it on a gathered copy of '{}'",
                                 function_.storage(array).name))
            .help("a 'parallel for' would work on each rank's own part");
    }

    const Module& module_;
    Function& function_;
    const RankArrays& arrays_;
    Region& region_;
    Builder::Position statement_;
    Builder builder_;
    std::map<StorageId, std::vector<Site>> sites_;
    std::vector<Site> replaced_;
};

}  // namespace

void replicate_statement(const Module& module, Function& function, const RankArrays& arrays, Region& region,
                         Builder::Position statement, Diagnostics& diagnostics) {
    Replicator(module, function, arrays, region, statement).run(diagnostics);
}

}  // namespace layc::passes::distribute
