#include "passes/lower/shuffle_network.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace layc::passes {

using namespace ir;

namespace {

bool keeps_lanes(const std::map<std::int64_t, std::int64_t>& moves) {
    return std::ranges::all_of(moves, [](const auto& move) { return move.first == move.second; });
}

}  // namespace

Route transposing_route(std::int64_t position, std::int64_t fields, std::int64_t lanes) {
    Route route;
    // Each run of `fields` registers holds whole records, and is transposed on its own.
    std::int64_t first = position / (fields * lanes) * fields;
    position %= fields * lanes;
    // Parting even lanes from odd ones gives two such runs, with half as many fields.
    while (fields % 2 == 0) {
        fields /= 2;
        first += position % 2 * fields;
        position /= 2;
        route.push_back({first + position / lanes, position % lanes});
    }
    // An odd count puts each value of a field in another lane, so blends can bring them together: numbering the
    // registers by the field of their lane 0, lane k has to move k registers on. That is done bit by bit.
    const std::int64_t lane = position % lanes;
    std::int64_t holder = (position - lane) % fields;
    for (std::int64_t step = 1; step < std::min(fields, lanes); step *= 2) {
        holder = (holder + (lane % fields & step)) % fields;
        route.push_back({first + holder, lane});
    }
    route.push_back({first + holder, position / fields});
    return route;
}

ShuffleNetwork::ShuffleNetwork(const std::vector<Route>& routes, int lanes)
    : lanes_(lanes), stages_(routes.front().size()) {
    for (const Route& route : routes) {
        stages_[0][route[0].holder];
        for (std::size_t stage = 1; stage < route.size(); ++stage) {
            const LanePlace& from = route[stage - 1];
            stages_[stage][route[stage].holder].sources[from.holder][route[stage].lane] = from.lane;
        }
    }
}

int ShuffleNetwork::cost(bool has_two_source_permutes) const {
    int total = 0;
    for (const auto& stage : stages_) {
        for (const auto& [holder, each] : stage) {
            const auto count = static_cast<int>(each.sources.size());
            const auto moved = static_cast<int>(
                std::ranges::count_if(each.sources, [](const auto& source) { return !keeps_lanes(source.second); }));
            // A permutation takes about twice as long as a blend.
            const int blends = std::max(count - 1, 0);
            const int permutes = has_two_source_permutes && count > 1 ? std::min(moved, blends) : moved;
            total += has_two_source_permutes && count > 1 ? blends + permutes : blends + 2 * permutes;
        }
    }
    return total;
}

Value ShuffleNetwork::build(Builder& builder, std::int64_t holder, const std::function<Value(std::int64_t)>& source) {
    return build(builder, stages_.size() - 1, holder, source);
}

Value ShuffleNetwork::build(Builder& builder, std::size_t stage, std::int64_t holder,
                            const std::function<Value(std::int64_t)>& source) {
    Register& built = stages_[stage].at(holder);
    if (built.value != Value::None) return built.value;
    if (stage == 0) return built.value = source(holder);

    std::vector<std::int64_t> unmoved(lanes_);
    std::iota(unmoved.begin(), unmoved.end(), 0);
    // The first source waits to be moved by the shuffle that takes in the second.
    std::vector<std::int64_t> numbers = unmoved;
    Value result = Value::None;
    for (const auto& [from, moves] : built.sources) {
        const Value next = build(builder, stage - 1, from, source);
        const bool is_first = result == Value::None;
        for (const auto& [lane, origin] : moves) numbers[lane] = is_first ? origin : lanes_ + origin;
        result = is_first ? next : builder.shuffle(result, next, std::exchange(numbers, unmoved));
    }
    return built.value = numbers == unmoved ? result : builder.shuffle(result, result, numbers);
}

}  // namespace layc::passes
