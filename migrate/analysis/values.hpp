// What can be said of the integers that serve as indices and sizes.
#pragma once

#include <optional>

#include "migrate/analysis/subject.hpp"

namespace layc::migrate {

struct Range {
    bool is_known = true;
    std::int64_t low = 0;
    std::int64_t high = 0;
    /// Whether both ends are sure to occur.
    bool is_tight = true;
    /// The largest constant by which a varying part is multiplied, or `any_step` if that varies too.
    std::int64_t step = 0;

    static constexpr std::int64_t any_step = INT32_MAX;
    static Range exactly(std::int64_t value);
    static Range unknown(std::int64_t step = 1) { return {.is_known = false, .step = step}; }
    bool is_constant() const { return is_known && low == high; }
    auto operator<=>(const Range&) const = default;
};

Range operator+(const Range& left, const Range& right);
Range operator*(const Range& left, const Range& right);

/// The calls, outermost first, through which an analysis came to a function. They give its parameters their values.
using Calls = std::span<const NodeId>;

Range range_of(const Context& context, NodeId node, Calls calls);

/// A number of bytes, in terms of one call's arguments. It holds in every configuration.
struct Product {
    std::multiset<int> arguments;
    std::int64_t constant = 1;
    bool counts_elements = false;
    /// The argument that is an MPI datatype, of which the rest is a count.
    int datatype = -1;

    bool operator==(const Product&) const = default;
};

/// The product of nodes that lie in the last of `calls`, or are arguments of `outermost`, in terms of the latter.
std::optional<Product> product_of(const Context& context, const Nodes& factors, Calls calls, NodeId outermost);

/// The one value that a plain local is given in the function around `use`, or none.
NodeId only_value(const Context& context, NodeId use);

/// The argument that a parameter which is never changed stands for, or none.
NodeId passed_value(const Context& context, NodeId use, Calls calls);

}  // namespace layc::migrate
