// Shuffles that take values from the lanes of some registers to those of others.
#pragma once

#include <compare>
#include <functional>
#include <map>
#include <vector>

#include "ir/builder.hpp"

namespace layc::passes {

/// A lane of one of the registers of a stage.
struct LanePlace {
    std::int64_t holder = 0;
    std::int64_t lane = 0;

    auto operator<=>(const LanePlace&) const = default;
};

/// Where one value is after each stage, starting with where it comes from.
using Route = std::vector<LanePlace>;

/// The stops of a value between memory that holds records of `fields` lanes each, where it is at `position`, and a
/// register for each field. Each stage takes one shuffle for each register, and there are about log2(fields) of them.
Route transposing_route(std::int64_t position, std::int64_t fields, std::int64_t lanes);

class ShuffleNetwork {
public:
    /// The routes are equally long, and two that meet carry the same value.
    ShuffleNetwork(const std::vector<Route>& routes, int lanes);

    /// In simple instructions. Not every machine can take any lanes of two registers in one.
    int cost(bool has_two_source_permutes) const;
    /// Builds one register of the last stage, asking once for each register of the first that is needed.
    ir::Value build(ir::Builder& builder, std::int64_t holder, const std::function<ir::Value(std::int64_t)>& source);

private:
    struct Register {
        /// For each register of the stage before, which of its lanes goes to which of ours.
        std::map<std::int64_t, std::map<std::int64_t, std::int64_t>> sources;
        ir::Value value = ir::Value::None;
    };

    ir::Value build(ir::Builder& builder, std::size_t stage, std::int64_t holder,
                    const std::function<ir::Value(std::int64_t)>& source);

    int lanes_;
    std::vector<std::map<std::int64_t, Register>> stages_;
};

}  // namespace layc::passes
