#include "analysis/reductions.hpp"

#include <algorithm>
#include <unordered_map>

namespace layc::analysis {
namespace {

using namespace ir;

/// Follows each carried value forward. A value is *of* a reduction if it is the running total at some point; any use of
/// one other than to accumulate into it or to merge it with others of the same reduction ends the search.
class Finder {
public:
    Finder(const Function& function, const Op& loop)
        : function_(function), loop_(loop), combines_(loop.results.size()) {
        for (std::size_t index = 0; index < loop.results.size(); ++index) {
            reduction_of_[loop.body().arguments[index + 1]] = static_cast<int>(index);
        }
    }

    std::optional<std::vector<Opcode>> run() {
        if (!loop_.results.empty()) visit(loop_.body(), loop_);
        if (!holds_) return std::nullopt;
        std::vector<Opcode> combines;
        for (const auto& combine : combines_) {
            if (!combine) return std::nullopt;
            combines.push_back(*combine);
        }
        return combines;
    }

private:
    static constexpr int none = -1;

    int reduction_of(Value value) const {
        const auto found = reduction_of_.find(value);
        return found != reduction_of_.end() ? found->second : none;
    }

    void merge(std::span<const Value> into, std::span<const Value> from) {
        for (std::size_t index = 0; index < into.size(); ++index) {
            const int reduction = reduction_of(from[index]);
            holds_ &= reduction_of_.try_emplace(into[index], reduction).first->second == reduction;
        }
    }

    void require_unrelated(std::span<const Value> values) {
        holds_ &= std::all_of(values.begin(), values.end(), [&](Value value) { return reduction_of(value) == none; });
    }

    void visit(const Region& region, const Op& owner) {
        for (const Op& op : region.ops) {
            const std::span<const Value> operands = op.operands;
            switch (op.code) {
                case Opcode::Yield:
                    merge(region.arguments.empty() ? std::span(owner.results)
                                                   : std::span(region.arguments).last(operands.size()),
                          operands);
                    break;
                case Opcode::Leave:
                    holds_ &= scopes_.contains(op.label);
                    if (holds_) merge(scopes_.at(op.label)->results, operands);
                    break;
                case Opcode::Scope: scopes_[op.label] = &op; break;
                case Opcode::For:
                    require_unrelated(operands.first(2));
                    merge(std::span(op.body().arguments).subspan(1), operands.subspan(2));
                    merge(op.results, operands.subspan(2));
                    break;
                case Opcode::Loop: merge(op.body().arguments, operands); break;
                case Opcode::Select:
                    require_unrelated(operands.first(1));
                    merge(op.results, operands.subspan(1, 1));
                    merge(op.results, operands.subspan(2, 1));
                    break;
                default: step(op);
            }
            for (const Region& inner : op.regions) visit(inner, op);
        }
    }

    void step(const Op& op) {
        const auto total = std::find_if(op.operands.begin(), op.operands.end(),
                                        [&](Value value) { return reduction_of(value) != none; });
        if (total == op.operands.end()) return;
        const Opcode combine = op.code == Opcode::Sub ? Opcode::Add : op.code;
        const bool is_selection = combine == Opcode::Min || combine == Opcode::Max;
        const bool is_associative = is_selection || combine == Opcode::Add || combine == Opcode::And ||
                                    combine == Opcode::Or || combine == Opcode::Xor;
        if (!is_associative) {
            holds_ = false;
            return;
        }
        const bool is_first = total == op.operands.begin();
        const bool rounds = is_float(function_.type(*total).scalar);
        const int reduction = reduction_of(*total);
        holds_ &= reduction_of(op.operands[is_first ? 1 : 0]) == none;
        holds_ &= is_first || (op.code != Opcode::Sub && !(rounds && is_selection));
        holds_ &= !rounds || op.fast || op.unordered;
        holds_ &= combines_[reduction].value_or(combine) == combine;
        combines_[reduction] = combine;
        reduction_of_[op.result()] = reduction;
    }

    const Function& function_;
    const Op& loop_;
    std::unordered_map<Value, int> reduction_of_;
    std::unordered_map<Label, const Op*> scopes_;
    std::vector<std::optional<Opcode>> combines_;
    bool holds_ = true;
};

}  // namespace

std::optional<std::vector<Opcode>> find_reductions(const Function& function, const Op& loop) {
    return Finder(function, loop).run();
}

}  // namespace layc::analysis
