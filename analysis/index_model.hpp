// The integers that one loop computes, as affine forms over variables, with the facts that define those variables.
//
// A form is the value itself, not an approximation: an operation that may wrap at w bits gives its mathematical result
// minus 2^w times a variable, its *laps*. Taking it not to wrap is then just setting that variable to zero.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "analysis/integer_solver.hpp"
#include "analysis/loop_body.hpp"

namespace layc::analysis {

/// No array has more elements along an axis.
constexpr Wide largest_extent = Wide{1} << 46;

Interval range_of(ir::Scalar integer);

/// An operation that is `scale * operand + shift` before it wraps.
struct Scaling {
    ir::Value operand = ir::Value::None;
    Wide scale = 1;
    Wide shift = 0;
};

/// For an integer Neg, and an Add, Sub, Mul or Shl with a constant.
std::optional<Scaling> scaling_of(const ir::Function& function, const ir::Op& op);

class IndexModel {
public:
    struct Number {
        Affine form;
        Interval range;
        /// The variable that counts the laps of the operation which gave it, if that may wrap.
        std::optional<int> laps;
    };

    struct Variable {
        Interval range;
        /// It has one value for all iterations.
        bool is_shared = false;
        Conjunction facts;
        /// More facts, unless empty.
        Choice cases;
        /// Two forms if it is their product, or none.
        std::vector<Affine> factors;
    };

    explicit IndexModel(const LoopBody& body) : body_(body), function_(body.function()) {}

    /// Of an integer value.
    Number number(ir::Value value);
    /// What follows from a condition having this outcome.
    Choice consequences(ir::Value condition, bool holds) { return consequences(condition, holds, 0); }
    const Variable& variable(int index) const { return variables_[index]; }
    bool is_shared(const Affine& form) const;

private:
    /// An operation, its type, what else tells it apart, and its operands.
    using Key = std::tuple<ir::Opcode, ir::Scalar, std::int64_t, std::int64_t, std::vector<Affine>>;

    std::optional<Number> describe(ir::Value value, const ir::Op& op);
    std::optional<Number> arithmetic(const ir::Op& op, ir::Scalar scalar);
    std::optional<Number> read(const ir::Op& op, ir::Scalar scalar);
    Number loop_index(ir::Value value, const ir::Op& loop);
    Number selection(ir::Value condition, ir::Value first, ir::Value second);
    Number extremum(ir::Opcode code, const Number& a, const Number& b);
    Number product(const Number& a, const Number& b);
    /// The quotient, rounded towards zero or downwards, and the remainder.
    std::pair<Number, Number> division(const Number& dividend, Wide divisor, bool truncates);
    /// The same, truncating, by a divisor of which only the form is known.
    std::pair<Number, Number> division(const Number& dividend, const Number& divisor);
    Number with_low_bits(ir::Opcode code, const Number& input, Wide bits);
    Number wrapped(const Affine& form, Interval range, ir::Scalar scalar);
    Number new_variable(Interval range, bool is_shared);
    Variable& variable_of(const Number& number) { return variables_[number.form.terms.front().variable]; }
    Choice consequences(ir::Value condition, bool holds, int depth);
    Choice comparison(const ir::Op& op, bool holds);

    const LoopBody& body_;
    const ir::Function& function_;
    std::vector<Variable> variables_;
    std::unordered_map<ir::Value, Number> numbers_;
    /// Equal computations get equal forms, also where neither comes before the other.
    std::map<Key, Number> known_;
    int depth_ = 0;
};

}  // namespace layc::analysis
