#include "passes/stencils/regroup_sums.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace layc::passes::stencils {
namespace {

using namespace ir;

/// A shorter partial sum saves less than it costs to keep.
constexpr std::size_t min_partial_terms = 3;

struct Term {
    NodeId value;
    /// The same at every point, and not a negative constant.
    NodeId coefficient;
    bool is_negative = false;
};
using Terms = std::vector<Term>;

class SumRegrouper {
public:
    SumRegrouper(Stencil& stencil, int axis, bool stages) : graph_(stencil.graph), axis_(axis), stages_(stages) {
        for (const NodeId id : graph_.schedule(stencil.values())) {
            const Node& node = graph_[id];
            bool is_rewritten = node.is(Opcode::Load) && stencil.writes(node.storage, node.leaf);
            for (const NodeId operand : node.operands) {
                ++uses_[operand];
                is_rewritten |= reads_outputs_.contains(operand);
            }
            if (is_rewritten) reads_outputs_.insert(id);
        }
        for (const NodeId value : stencil.values()) ++uses_[value];
    }

    NodeId regrouped(NodeId id) {
        if (!has_neighbours(graph_[id])) return id;
        if (const auto found = memo_.find(id); found != memo_.end()) return found->second;
        const NodeId result = is_linear(graph_[id])
                                  ? regroup(id)
                                  : graph_.rebuilt(id, [&](NodeId operand) { return regrouped(operand); });
        if (reads_outputs_.contains(id)) reads_outputs_.insert(result);
        return memo_[id] = result;
    }

private:
    static bool has_neighbours(const Node& node) {
        return node.reads && node.low != node.high && !node.is(Opcode::Load);
    }

    bool is_linear(const Node& node) const {
        if (!node.fast && !is_integer(node.type)) return false;
        if (node.is(Opcode::Mul)) return graph_[node.operands[0]].axes == 0 || graph_[node.operands[1]].axes == 0;
        return node.is(Opcode::Add) || node.is(Opcode::Sub) || node.is(Opcode::Neg);
    }

    NodeId number(Scalar type, int value) {
        return graph_.constant(type, is_float(type) ? float_bits(type, value) : wrap(type, value));
    }

    bool is_number(NodeId id, int value) { return id == number(graph_[id].type, value); }
    NodeId apply(Opcode code, Nodes operands) { return graph_.apply(code, std::move(operands), true); }
    NodeId times(NodeId first, NodeId second) {
        return is_number(first, 1) ? second : is_number(second, 1) ? first : apply(Opcode::Mul, {first, second});
    }

    Term with_positive_coefficient(Term term) {
        const Scalar type = graph_[term.coefficient].type;
        const auto bits = graph_.constant_of(term.coefficient);
        const bool is_below_zero = bits && (is_float(type) ? std::signbit(float_value(type, *bits))
                                                           : (*bits >> (bit_size(type) - 1) & 1) != 0);
        return is_below_zero ? Term{term.value, apply(Opcode::Neg, {term.coefficient}), !term.is_negative} : term;
    }

    /// What is computed of a single element stays whole, since other points may want it too.
    void flatten(Term term, bool is_root, Terms& terms) {
        const Node& node = graph_[term.value];

        const bool is_taken_apart = has_neighbours(node) ? is_root || uses_[term.value] == 1 : node.is(Opcode::Mul);
        if (!node.reads || !is_linear(node) || !is_taken_apart) {
            terms.push_back(with_positive_coefficient({regrouped(term.value), term.coefficient, term.is_negative}));
        } else if (node.is(Opcode::Mul)) {
            const std::size_t factor = graph_[node.operands[0]].axes == 0 ? 0 : 1;
            flatten({node.operands[1 - factor], times(term.coefficient, node.operands[factor]), term.is_negative},
                    false, terms);
        } else {
            for (std::size_t side = 0; side < node.operands.size(); ++side) {
                const bool flips = node.is(Opcode::Neg) || (node.is(Opcode::Sub) && side == 1);
                flatten({node.operands[side], term.coefficient, term.is_negative != flips}, false, terms);
            }
        }
    }

    Terms merged(const Terms& terms) {
        Terms distinct;
        for (const Term& term : terms) {
            const auto same = std::ranges::find(distinct, term.value, &Term::value);
            if (same == distinct.end()) {
                distinct.push_back(term);
                continue;
            }
            const Opcode code = same->is_negative == term.is_negative ? Opcode::Add : Opcode::Sub;
            same->coefficient = apply(code, {same->coefficient, term.coefficient});
            *same = with_positive_coefficient(*same);
        }
        std::erase_if(distinct,
                      [&](const Term& term) { return is_number(term.coefficient, 0) || is_number(term.value, 0); });
        return distinct;
    }

    /// The sum has the sign of the first term, so that two sums that differ only in sign are one node.
    Term added(Term total, const Term& term) {
        total.value =
            apply(total.is_negative == term.is_negative ? Opcode::Add : Opcode::Sub, {total.value, term.value});
        return total;
    }

    Term sum_of(Terms terms) {
        const auto when = [&](const Term& term) { return std::pair(graph_[term.value].time, term.value); };
        std::ranges::sort(terms, {}, when);
        Terms products;
        for (const Term& term : terms) {
            const auto alike = std::ranges::find(products, term.coefficient, &Term::coefficient);
            alike == products.end() ? products.push_back(term) : void(*alike = added(*alike, term));
        }
        std::ranges::sort(products, {}, when);
        std::optional<Term> total;
        for (Term product : products) {
            product.value = times(product.value, product.coefficient);
            total = total ? added(*total, product) : product;
        }
        return {total->value, number(graph_[total->value].type, 1), total->is_negative};
    }

    Term partial_sum(Terms terms, std::int64_t offset) {
        for (Term& term : terms) term.value = graph_.shifted(term.value, axis_, -offset);
        Term sum = sum_of(std::move(terms));
        sum.value = stages_ ? graph_.make({.kind = Expression::Kind::Staged,
                                           .type = graph_[sum.value].type,
                                           .operands = {sum.value},
                                           .immediate = offset})
                            : graph_.shifted(sum.value, axis_, offset);
        return sum;
    }

    NodeId regroup(NodeId sum) {
        const Scalar type = graph_[sum].type;
        Terms all;
        flatten({sum, number(type, 1)}, true, all);
        Terms rest;
        std::map<std::int64_t, Terms> by_offset;
        for (const Term& term : merged(all)) {
            const Node& node = graph_[term.value];
            const bool can_move =
                node.has_one_offset(axis_) && !reads_outputs_.contains(term.value) && !holds_stage(term.value);
            (can_move ? by_offset[node.low[axis_]] : rest).push_back(term);
        }
        const auto is_long = [](const auto& group) { return group.second.size() >= min_partial_terms; };
        const bool has_partials = std::ranges::count_if(by_offset, is_long) > 1;
        for (const auto& group : by_offset) {
            if (has_partials && is_long(group)) {
                rest.push_back(partial_sum(group.second, group.first));
            } else {
                rest.insert(rest.end(), group.second.begin(), group.second.end());
            }
        }
        if (rest.empty()) return number(type, 0);
        const Term total = sum_of(std::move(rest));
        return total.is_negative ? apply(Opcode::Neg, {total.value}) : total.value;
    }

    bool holds_stage(NodeId id) const {
        return std::ranges::any_of(graph_.schedule({id}),
                                   [&](NodeId part) { return graph_[part].kind == Expression::Kind::Staged; });
    }

    Graph& graph_;
    int axis_;
    bool stages_;
    std::unordered_map<NodeId, int> uses_;
    /// These must be computed at their own point, since other threads write beside it.
    std::set<NodeId> reads_outputs_;
    Graph::Memo memo_;
};

}  // namespace

void regroup_sums(Stencil& stencil, int axis, bool stages) {
    SumRegrouper regrouper(stencil, axis, stages);
    for (Output& output : stencil.outputs) output.value = regrouper.regrouped(output.value);
}

}  // namespace layc::passes::stencils
