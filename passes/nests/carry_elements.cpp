#include "passes/nests/carry_elements.hpp"

#include <algorithm>

#include "analysis/effects.hpp"
#include "analysis/linear_address.hpp"
#include "analysis/nests.hpp"
#include "passes/gpu/matrix_tiles.hpp"
#include "passes/nests/recompute.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using Position = Builder::Position;

constexpr int max_carrying_size = 400;
constexpr std::size_t max_carried_elements = 8;

struct CarriedElement {
    Position load;
    Position store;
    /// The place is the same in every iteration, and nothing else in the loop reads it.
    bool is_stored_once = false;
};

class Carrier {
public:
    Carrier(const Module& module, Function& function, Op& loop)
        : module_(module),
          function_(function),
          loop_(loop),
          index_(loop.body().arguments[0]),
          nest_(loop, {}),
          recomputer_(loop),
          accesses_(analysis::accesses_in(loop)) {}

    bool run(Region& region, Position place) {
        std::list<Op>& body = loop_.body().ops;
        for (auto store = body.begin(); store != body.end() && found_.size() < max_carried_elements; ++store) {
            if (store->code != Opcode::Store || !function_.storage(store->storage).is_array()) continue;
            const auto load = std::find_if(body.begin(), store, [&](const Op& op) { return reads_last(op, *store); });
            if (load == store) continue;
            const auto is_other_write = [&](const Op* op) { return op != &*store && op->code != Opcode::Load; };
            // The first load moves before the loop, and its place is one that the store never reaches.
            if (!meets_none(*store, is_other_write) || !meets_none(*load, is_other_write)) continue;
            const auto is_third = [&](const Op* op) { return op != &*store && op != &*load; };
            const bool is_fixed = std::ranges::equal(load->indices(), store->indices());
            found_.push_back({load, store, is_fixed && meets_none(*store, is_third)});
        }
        if (!found_.empty()) carry(region, place);
        return !found_.empty();
    }

private:
    /// Whether the operation loads what the store wrote in the iteration before.
    bool reads_last(const Op& load, const Op& store) const {
        if (load.code != Opcode::Load || load.storage != store.storage || load.leaf != store.leaf) return false;
        for (std::size_t axis = 0; axis < load.indices().size(); ++axis) {
            auto terms = analysis::linear_sum(function_, store.indices()[axis]).terms;
            const std::int64_t step = terms[index_];
            terms.erase(index_);
            if (std::ranges::any_of(terms, [&](const auto& term) { return nest_.is_inside(term.first); }) ||
                analysis::offset_from(function_, store.indices()[axis], load.indices()[axis]) != step)
                return false;
        }
        return recomputer_.slice({load.result()}, {index_}).has_value();
    }

    template <class Counts>
    bool meets_none(const Op& access, const Counts& counts) const {
        return std::ranges::all_of(accesses_, [&](const Op* other) {
            return !counts(other) || analysis::are_apart(function_, nest_, access, *other);
        });
    }

    /// The first load is safe only if the loop runs, so the loop goes into a branch.
    void carry(Region& region, Position place) {
        Builder builder(module_, function_, region, std::next(place));
        builder.location = loop_.location;
        const Values results = loop_.results;
        const Values initial(loop_.operands.begin() + 2, loop_.operands.end());
        const auto run_loop = [&] {
            ValueMap first{{index_, loop_.operands[0]}};
            for (const CarriedElement& element : found_)
                loop_.operands.push_back(recomputer_.emit(builder, element.load->result(), first));
            builder.region().ops.splice(builder.region().ops.end(), region.ops, place);
            for (Value& result : loop_.results) result = function_.new_value(function_.type(result));
            const Values own = loop_.results;
            for (const CarriedElement& element : found_) add_carried(builder, element, first);
            function_.define(loop_);
            return own;
        };
        Op& branch =
            builder.branch(builder.less(loop_.operands[0], loop_.operands[1]), {}, run_loop, [&] { return initial; });
        branch.results = results;
        function_.define(branch);
    }

    void add_carried(Builder& after, const CarriedElement& element, const ValueMap& first) {
        const Type type = function_.type(element.load->result());
        loop_.body().arguments.push_back(function_.new_value(type));
        loop_.results.push_back(function_.new_value(type));
        loop_.body().ops.back().operands.push_back(element.store->stored());
        if (element.is_stored_once) {
            Values at;
            for (const Value index : element.load->indices()) at.push_back(mapped(first, index));
            after.store(element.store->storage, element.store->leaf, at, loop_.results.back());
            loop_.body().ops.erase(element.store);
        }
        replace_with(*element.load, loop_.body().arguments.back());
    }

    const Module& module_;
    Function& function_;
    Op& loop_;
    Value index_;
    analysis::Variation nest_;
    Recomputer recomputer_;
    Operations accesses_;
    std::vector<CarriedElement> found_;
};

bool carry_in(const Module& module, Function& function, Region& region, Target target) {
    bool found = false;
    for (auto next = region.ops.begin(); next != region.ops.end();) {
        const auto op = next++;
        if (op->code == Opcode::For && op->cold) continue;
        // Its tiles will do the same.
        if (target == Target::Cuda && op->parallel && gpu::find_tileable_contraction(function, *op)) continue;
        for (Region& inner : op->regions) found |= carry_in(module, function, inner, target);
        if (op->code != Opcode::For || op->parallel || op->body().ops.back().code != Opcode::Yield) continue;
        const analysis::Effects effects = analysis::effects_of(op->body());
        if (effects.has_loop || effects.checks > 0 || !effects.exits.empty() || !effects.reshaped.empty() ||
            effects.size > max_carrying_size)
            continue;
        found |= Carrier(module, function, *op).run(region, op);
    }
    return found;
}

}  // namespace

bool carry_elements(const Module& module, Function& function, Target target) {
    return carry_in(module, function, function.body, target);
}

}  // namespace layc::passes
