#include "analysis/frequencies.hpp"

#include <algorithm>

#include "analysis/loop_cost.hpp"

namespace layc::analysis {
namespace {

using namespace ir;

/// Keeps the counts of very deep nests finite.
constexpr double max_runs = 1e30;
/// Code that a profile never saw run still breaks ties.
constexpr double least_rate = 1e-6;
/// Guessed trips and exits may add up to more runs than enter a loop. This share is taken to come out of it anyway.
constexpr double least_guessed_survival = 0.125;

}  // namespace

Frequencies::Frequencies(const Function& function, Trips trips)
    : function_(function),
      trips_(std::move(trips)),
      chances_(function.values.size(), 0.5),
      is_from_data_(function.values.size()),
      needed_in_(function.values.size()) {
    follow(function.body, nullptr, 1);
    find_needs(function.body);
}

double Frequencies::needs(const Op& op) const {
    const Region* region = op.results.empty() ? nullptr : needed_in_[index_of(op.result())];
    return region == nullptr ? runs(op) : std::min(runs(op), runs(*region));
}

double Frequencies::follow(const Region& region, const Region* parent, double entries) {
    entries = std::min(entries, max_runs);
    regions_[&region] = {entries, parent, parent == nullptr ? 0 : regions_.at(parent).depth + 1};
    for (const Op& op : region.ops) {
        ops_[&op] = entries;
        entries = follow(op, region, entries);
        guess_results(op);
    }
    return entries;
}

double Frequencies::follow(const Op& op, const Region& parent, double entries) {
    if (op.code == Opcode::Leave) leaving_[op.label] += entries;
    if (op.code == Opcode::Leave || op.code == Opcode::Fail) return 0;
    if (op.regions.empty()) return entries;
    if (op.code == Opcode::If) {
        const std::size_t condition = index_of(op.operands[0]);
        const double rate = op.pass_rate ? *op.pass_rate : op.cold ? 0 : chances_[condition];
        // A test of indices or arguments picks whole stretches of elements, which are as dense as all of them.
        const bool thins = op.pass_rate || op.cold || is_from_data_[condition];
        const double first = follow(op.regions[0], &parent, entries * (thins ? std::max(rate, least_rate) : 1));
        const double second = follow(op.regions[1], &parent, entries * (thins ? std::max(1 - rate, least_rate) : 1));
        return std::min(entries, first + second);
    }
    if (op.code == Opcode::Scope) {
        const double through = follow(op.body(), &parent, entries);
        const double left = leaving_[op.label];
        leaving_.erase(op.label);
        return std::min(entries, through + left);
    }
    const double rounds = entries * (trips_.contains(&op) ? trips_.at(&op) : expected_runs(function_, op, op.body()));
    const double left = rounds - follow(op.body(), &parent, rounds);
    if (op.code == Opcode::Loop) return 0;
    return std::max(entries - left, entries * (op.trips ? least_rate : least_guessed_survival));
}

void Frequencies::guess_results(const Op& op) {
    const auto chance = [&](Value value) { return chances_[index_of(value)]; };
    const auto is_from_data = [&](Value value) -> bool { return is_from_data_[index_of(value)]; };
    const bool depends = std::ranges::any_of(op.operands, is_from_data) ||
                         (op.code == Opcode::Load ? function_.storage(op.storage).is_array() : !op.regions.empty());
    for (std::size_t index = 0; index < op.results.size(); ++index) {
        is_from_data_[index_of(op.results[index])] = depends;
        if (function_.type(op.results[index]).scalar != Scalar::Bool) continue;
        double& result = chances_[index_of(op.results[index])];
        switch (op.code) {
            case Opcode::Constant: result = op.immediate != 0 ? 1 : 0; break;
            case Opcode::Not: result = 1 - chance(op.operands[0]); break;
            case Opcode::And: result = chance(op.operands[0]) * chance(op.operands[1]); break;
            case Opcode::Or: result = 1 - (1 - chance(op.operands[0])) * (1 - chance(op.operands[1])); break;
            case Opcode::If: {
                const Op& first = op.regions[0].ops.back();
                const Op& second = op.regions[1].ops.back();
                if (first.code != Opcode::Yield || second.code != Opcode::Yield) break;
                const double rate = chance(op.operands[0]);
                result = rate * chance(first.operands[index]) + (1 - rate) * chance(second.operands[index]);
                break;
            }
            default: break;
        }
    }
}

/// Backwards, so that the uses of a value are known by the time that its operands get theirs.
void Frequencies::find_needs(const Region& region) {
    for (auto op = region.ops.rbegin(); op != region.ops.rend(); ++op) {
        for (const Region& inner : op->regions) find_needs(inner);
        const bool can_wait = is_arithmetic(op->code) || op->code == Opcode::Load;
        const Region* wanted = can_wait ? needed_in_[index_of(op->result())] : nullptr;
        for (const Value operand : op->operands) {
            const Region*& place = needed_in_[index_of(operand)];
            place = common_ancestor(place, wanted != nullptr ? wanted : &region);
        }
    }
}

const Region* Frequencies::common_ancestor(const Region* first, const Region* second) const {
    while (first != nullptr && first != second) {
        const Region*& deeper = regions_.at(first).depth > regions_.at(second).depth ? first : second;
        deeper = regions_.at(deeper).parent;
    }
    return second;
}

}  // namespace layc::analysis
