#include "migrate/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace layc::migrate {
namespace {

/// How often a loop is taken to run, and how deep loops count.
constexpr double loop_weight = 8;
constexpr int deepest_loop = 4;
constexpr double hot_share = 0.9;

struct Tally {
    int reads = 0;
    int writes = 0;
    double weight = 0;
    std::set<std::string> members;
};

/// Counts the loops around a place, in its function and around the calls that lead to it.
class LoopDepths {
public:
    explicit LoopDepths(const Context& context) : context_(context) {}

    int of(NodeId node) {
        int depth = of_function(context_.program.function_of(node));
        for (NodeId loop = context_.index.loop_around(node); loop != none; loop = context_.index.loop_around(loop)) {
            // One over a few components is no hotter than the same written out.
            const NodeId test = context_.program.is(loop, Kind::For) ? context_.program.child(loop, 1) : none;
            const Range bound = context_.program.is(test, Kind::Binary)
                                    ? range_of(context_, context_.program.child(test, 1), {})
                                    : Range::unknown();
            depth += bound.is_constant() && bound.low > 0 && bound.low <= 4 ? 0 : 1;
        }
        return depth;
    }

private:
    int of_function(SymbolId function) {
        if (function == none || !depths_.try_emplace(function, 0).second) return depths_[function];
        int depth = 0;
        for (const NodeId call : context_.index[function].calls) depth = std::max(depth, of(call));
        return depths_[function] = std::min(depth, deepest_loop);
    }

    const Context& context_;
    std::map<SymbolId, int> depths_;
};

using Rows = std::vector<std::pair<std::string, Tally>>;

Rows heaviest_first(const std::map<std::string, Tally>& tallies) {
    Rows rows(tallies.begin(), tallies.end());
    std::ranges::sort(rows, [](const auto& left, const auto& right) {
        return std::tie(right.second.weight, left.first) < std::tie(left.second.weight, right.first);
    });
    return rows;
}

std::string table(const char* title, const Rows& rows, double total) {
    std::size_t width = std::string_view(title).size();
    for (const auto& [name, tally] : rows) width = std::max(width, name.size());
    std::string text = fmt::format("{:{}}  reads  writes  weight\n", title, width);
    for (const auto& [name, tally] : rows) {
        text +=
            fmt::format("{:{}}  {:5}  {:6}  {:5.1f}%{}{}\n", name, width, tally.reads, tally.writes,
                        100 * tally.weight / total, tally.members.empty() ? "" : "  ", fmt::join(tally.members, ", "));
    }
    return text;
}

}  // namespace

std::string access_report(const Context& context, const Uses& uses) {
    const Program& program = context.program;
    std::map<std::string, Tally> members;
    std::map<std::string, Tally> functions;
    for (const Column& column : context.subject.columns) members[column.name];
    LoopDepths depths(context);
    // A function is held once for each configuration in which it differs.
    std::set<std::pair<Position, Position>> seen;
    double total = 0;
    for (const Access& access : uses.accesses) {
        const SymbolId function = program.function_of(access.node);
        if (function == none || !seen.emplace(program.at(access.node), program[access.node].pivot).second) continue;
        NodeId object = access.node;
        while (program.is(program.user(object), Kind::Member) || program.is(program.user(object), Kind::Decay) ||
               (program.is(object, Kind::Decay) && program.is(program.user(object), Kind::Subscript))) {
            object = program.user(object);
        }
        const double weight = std::pow(loop_weight, depths.of(access.node));
        total += weight;
        for (Tally* tally : {&members[access.column->name], &functions[context.name(function)]}) {
            tally->writes += program.is_written(object) ? 1 : 0;
            tally->reads += program.is_written(object) && program.is(program.user(object), Kind::Assign) ? 0 : 1;
            tally->weight += weight;
        }
        functions[context.name(function)].members.insert(access.column->name);
    }
    const Rows rows = heaviest_first(members);
    Words hot;
    double covered = 0;
    double last_weight = 0;
    for (const auto& [name, tally] : rows) {
        // Members of equal weight are most often used together.
        if (tally.weight == 0 || (covered >= hot_share * total && tally.weight < last_weight)) break;
        if (context.subject.column(name)->obstacle.empty()) hot.push_back(name);
        covered += last_weight = tally.weight;
    }
    total = std::max(total, 1.0);
    std::string text = fmt::format(
        "Accesses to the members of '{}' as they are written, in all branches. Each loop around one "
        "multiplies its weight by {}.\n\n{}\n{}\n",
        context.subject.name, loop_weight, table("member", rows, total),
        table("function", heaviest_first(functions), total));
    if (hot.empty()) return text + "There is no hot set to suggest.\n";
    return text + fmt::format("Suggested hot set, with {:.0f}% of the weight: --members {}\n", 100 * covered / total,
                              fmt::join(hot, ","));
}

}  // namespace layc::migrate
