// What a point of a random program may do with each leaf. This is what keeps the program free of races.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/differential/types.hpp"

namespace layc::differential {

/// `scale * size + offset`, where the size is one of the kernel's two parameters.
struct Extent {
    enum class Size { None, Long, Short };

    Size size = Size::None;
    int scale = 0;
    int offset = 1;

    bool operator==(const Extent&) const = default;
};

std::string name(Extent extent);

/// A loop's variable, from zero to below its bound.
struct Counter {
    std::string name;
    Scalar scalar = Scalar::I64;
    Extent bound;
    /// It takes each index of an axis in turn.
    bool is_index = false;
};

/// Text that may only be evaluated where all its guards hold.
struct Guarded {
    std::string text;
    std::vector<std::string> guards;

    bool operator==(const Guarded&) const = default;
};

enum class Use { Read, ReadWrite, Accumulate, Scatter, Append, None };

struct Access {
    Use use = Use::Read;
    /// The indices to choose from, for each axis that a parallel loop has claimed.
    std::map<int, std::vector<Guarded>> claimed;
    /// Of Accumulate, such as `+=`.
    std::string update;

    bool operator==(const Access&) const = default;
};

struct Variable {
    std::string name;
    /// Never a fixed array: its extents are the variable's.
    Type element;
    std::vector<Extent> extents;
    /// The name of its array type; empty for a local.
    std::string array_type;
    std::vector<Leaf> leaves;
    /// One for each leaf.
    std::vector<Access> accesses;
    bool has_boundary = false;

    std::string length(int axis) const;
};

struct Scope {
    std::vector<Variable> variables;
    std::vector<Counter> counters;
    /// Other names for elements, from `for [i], e in a`.
    std::map<std::string, std::string> aliases;
    /// Set in a `fn` that gives a value.
    std::optional<Scalar> result;
    /// If set, a `u64` to which blocks add what they compute. Most values would otherwise never reach the output.
    std::string digest;
    bool in_function = false;
    bool in_parallel = false;
    bool in_long_loop = false;
    bool may_break = false;
    bool may_continue = false;
    int depth = 0;
    int loop_depth = 0;

    Variable& add(const Types& types, const std::string& name, Type type, Use use);
    void add(const Types& types, const Counter& counter);
};

/// `scale * counter + offset` along an axis, or as far from its end, with the guards that it needs.
Guarded affine_index(const Counter& counter, int scale, int offset, bool reversed, Extent extent,
                     const std::string& length);

/// Narrows every use, so that iterations with different values of the counter are independent.
void divide_among_iterations(Random& random, Scope& scope, const Counter& counter);

}  // namespace layc::differential
