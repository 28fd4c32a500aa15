#pragma once

#include <unordered_map>
#include <vector>

#include "ir/function.hpp"
#include "ir/numbers.hpp"

namespace layc::analysis {

/// Holds any i64 or u64, and the sum of a few.
using ir::Wide;

/// Both ends are included.
struct ValueRange {
    Wide low = 0;
    Wide high = 0;

    static ValueRange of(ir::Scalar scalar);
    bool within(ValueRange other) const { return low >= other.low && high <= other.high; }
};

/// What is known of scalar integers at one point of a forward walk over a function: an interval for each, and which
/// are bounded by which others. The walker reports what it passes.
class Ranges {
public:
    explicit Ranges(const ir::Function& function) : function_(function) {}

    /// Call these in program order. What `assume` and `enter_loop` add lasts until `restore`.
    void define(const ir::Op& op);
    void define(ir::Value value, ValueRange interval) { facts_[value] = {interval, {}}; }
    void enter_loop(const ir::Op& loop);
    void assume(ir::Value condition, bool holds);
    void restrict(ir::Value value, ValueRange range) { edit(value).interval = range; }
    std::size_t save() const { return undo_.size(); }
    void restore(std::size_t saved);

    ValueRange interval(ir::Value value) const;
    /// Whether this Add, Sub, Mul, Neg or integer Convert gives its result without wrapping.
    bool is_exact(const ir::Op& op) const;
    bool proves(ir::Value condition, int depth = 0) const;

private:
    /// `value + offset`, without wrapping.
    struct Term {
        ir::Value value;
        Wide offset;
    };
    struct Facts {
        ValueRange interval;
        std::vector<Term> at_most;
    };

    std::optional<ValueRange> unwrapped(const ir::Op& op) const;
    Term term_of(ir::Value value) const;
    Facts& edit(ir::Value value);
    /// Both are about `left + gap <= right`.
    void assume_order(ir::Value left, ir::Value right, int gap);
    bool proves_order(Term left, Term right, int depth) const;

    const ir::Function& function_;
    std::unordered_map<ir::Value, Facts> facts_;
    std::vector<std::pair<ir::Value, Facts>> undo_;
};

}  // namespace layc::analysis
