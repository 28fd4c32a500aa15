#include "migrate/analysis/values.hpp"

#include <algorithm>

namespace layc::migrate {
namespace {

constexpr int deepest_definition = 12;

class RangeFinder {
public:
    explicit RangeFinder(const Context& context) : context_(context), program_(context.program) {}

    Range of(NodeId node, Calls calls, int depth) const {
        node = program_.uncast(node);
        if (node == none || depth > deepest_definition) return Range::unknown();
        const auto operand = [&](int index) { return of(program_.child(node, index), calls, depth + 1); };
        switch (program_[node].kind) {
            case Kind::Constant:
            case Kind::Sizeof: return Range::exactly(program_[node].value);
            case Kind::Reference: return of_variable(node, calls, depth + 1);
            case Kind::Assign: return operand(1);
            case Kind::Conditional: return either(operand(1), operand(2));
            case Kind::Unary:
                return program_.is(node, Operation::Subtract) ? operand(0) * Range::exactly(-1) : Range::unknown();
            case Kind::Binary: return combine(program_[node].operation, operand(0), operand(1));
            default: return Range::unknown();
        }
    }

private:
    static Range either(const Range& left, const Range& right) {
        return {left.is_known && right.is_known, std::min(left.low, right.low), std::max(left.high, right.high), false,
                std::max(left.step, right.step)};
    }

    static Range combine(Operation operation, const Range& left, const Range& right) {
        const bool is_by_constant = right.is_constant() && right.low > 0;
        switch (operation) {
            case Operation::Add: return left + right;
            case Operation::Subtract: return left + right * Range::exactly(-1);
            case Operation::Multiply: return left * right;
            case Operation::Divide:
                if (!is_by_constant) return Range::unknown();
                return {left.is_known, left.low / right.low, left.high / right.low, left.is_tight,
                        left.is_constant() ? 0 : std::max<std::int64_t>(left.step / right.low, 1)};
            case Operation::Remainder:
                return is_by_constant ? Range{true, 0, right.low - 1, false, 1} : Range::unknown();
            case Operation::And: return is_by_constant ? Range{true, 0, right.low, false, 1} : Range::unknown();
            default: return Range::unknown();
        }
    }

    /// Whether a test of the variable, or a way out of the loop, may keep some of its values from a use.
    bool may_be_guarded(NodeId use, NodeId body) const {
        for (NodeId at = body; at < program_[body].end; ++at) {
            const bool tests = program_.is(at, Kind::Branch) || program_.is(at, Kind::Conditional) ||
                               program_.is(at, Operation::Logical);
            if (program_.is(at, Kind::Jump) || program_.is(at, Kind::Return)) return true;
            if (tests && !context_.index.within(context_.index[program_[use].symbol].mentions, at + 1).empty())
                return true;
        }
        return false;
    }

    std::optional<Range> of_counter(NodeId use, NodeId loop, Calls calls, int depth) const {
        const Nodes parts = program_.children(loop);
        const Nodes& writes = context_.index[program_[use].symbol].writes;
        const auto starts = context_.index.within(writes, parts[0]);
        const auto steps = context_.index.within(writes, parts[2]);
        if (steps.size() != 1 || !program_.is(steps[0], Kind::Update) || !program_.encloses(parts[3], use))
            return std::nullopt;
        const NodeId amount = program_.child(steps[0], 1);
        const Range step = amount == none ? Range::exactly(1) : of(amount, calls, depth);
        const Range unknown = Range::unknown(step.is_constant() ? std::abs(step.low) : Range::any_step);
        const NodeId test = program_.bare(parts[1]);
        if (starts.size() != 1 || !context_.index.within(writes, parts[3]).empty() ||
            !program_.is(test, Kind::Binary) || program_.named(test + 1) != program_[use].symbol || unknown.step == 0) {
            return unknown;
        }
        const Range start = of(context_.index.value_of(starts[0]), calls, depth);
        const Range bound = of(program_.child(test, 1), calls, depth);
        // A bound such as `7 * n` gives away a walk over several objects.
        if (!start.is_known || !bound.is_known)
            return Range::unknown(bound.is_known ? unknown.step : std::max(unknown.step, bound.step));
        const bool is_tight = start.is_constant() && bound.is_constant() && !may_be_guarded(use, parts[3]);
        const std::int64_t gap = program_.is(test, Operation::Less) || program_.is(test, Operation::Greater) ? 1 : 0;
        if (program_.is(test, Operation::Less) || program_.is(test, Operation::AtMost)) {
            const std::int64_t length = std::max<std::int64_t>(bound.high - gap - start.low, 0);
            return Range{true, start.low, start.low + length - length % unknown.step, is_tight, unknown.step};
        }
        if (!program_.is(test, Operation::Greater) && !program_.is(test, Operation::AtLeast)) return unknown;
        return Range{true, std::min(bound.low + gap, start.high), start.high, is_tight && unknown.step == 1,
                     unknown.step};
    }

    Range of_variable(NodeId use, Calls calls, int depth) const {
        const Index::Entry& entry = context_.index[program_[use].symbol];
        if (entry.is_address_taken) return Range::unknown();
        for (NodeId loop = context_.index.loop_around(use); loop != none; loop = context_.index.loop_around(loop)) {
            if (!program_.is(loop, Kind::For)) continue;
            if (const auto range = of_counter(use, loop, calls, depth)) return *range;
        }
        if (const NodeId value = passed_value(context_, use, calls); value != none) {
            return of(value, calls.first(calls.size() - 1), depth);
        }
        if (const NodeId value = only_value(context_, use); value != none) return of(value, calls, depth);
        const bool is_set_once = entry.writes.size() == 1 && program_.is(entry.writes[0], Kind::Variable);
        return is_set_once ? of(entry.writes[0] + 1, {}, depth) : Range::unknown();
    }

    const Context& context_;
    const Program& program_;
};

bool multiply_into(Product& product, const Context& context, NodeId node, Calls calls, NodeId outermost, int depth) {
    const Program& program = context.program;
    if (program[node].parent == outermost) {
        product.arguments.insert(program.argument_index(node));
        return true;
    }
    node = program.uncast(node);
    if (depth > deepest_definition) return false;
    if (program.is(node, Operation::Multiply)) {
        return multiply_into(product, context, node + 1, calls, outermost, depth + 1) &&
               multiply_into(product, context, program.child(node, 1), calls, outermost, depth + 1);
    }
    if (program.is(node, Kind::Constant)) {
        // A macro may have another value in another configuration.
        return program[node].macro_use == none &&
               !__builtin_mul_overflow(product.constant, program[node].value, &product.constant);
    }
    if (program.is(node, Kind::Sizeof)) {
        if (!context.is_element(program.types[program[node].symbol])) return program[node].value == 1;
        return !std::exchange(product.counts_elements, true);
    }
    if (const NodeId value = passed_value(context, node, calls); value != none) {
        return multiply_into(product, context, value, calls.first(calls.size() - 1), outermost, depth + 1);
    }
    const NodeId value = only_value(context, node);
    return value != none && multiply_into(product, context, value, calls, outermost, depth + 1);
}

}  // namespace

Range Range::exactly(std::int64_t value) {
    return value > -any_step && value < any_step ? Range{true, value, value} : unknown(any_step);
}

Range operator+(const Range& left, const Range& right) {
    const bool is_tight = left.is_tight && right.is_tight && (left.is_constant() || right.is_constant());
    const Range sum{left.is_known && right.is_known, left.low + right.low, left.high + right.high, is_tight,
                    std::max(left.step, right.step)};
    return sum.low > -Range::any_step && sum.high < Range::any_step ? sum : Range::unknown(Range::any_step);
}

Range operator*(const Range& left, const Range& right) {
    if (!left.is_constant() && !right.is_constant() && !(left.is_known && right.is_known)) {
        return Range::unknown(Range::any_step);
    }
    const auto [low, high] =
        std::minmax({left.low * right.low, left.low * right.high, left.high * right.low, left.high * right.high});
    const auto largest = [](const Range& range) { return std::max(-range.low, range.high); };
    const std::int64_t step = std::max(left.step * largest(right), right.step * largest(left));
    return Range{left.is_known && right.is_known, low, high,
                 left.is_tight && right.is_tight && (left.is_constant() || right.is_constant()),
                 std::min(step, Range::any_step)} +
           Range::exactly(0);
}

Range range_of(const Context& context, NodeId node, Calls calls) { return RangeFinder(context).of(node, calls, 0); }

std::optional<Product> product_of(const Context& context, const Nodes& factors, Calls calls, NodeId outermost) {
    Product product;
    for (const NodeId factor : factors) {
        if (factor == none || !multiply_into(product, context, factor, calls, outermost, 0)) return std::nullopt;
    }
    return product;
}

NodeId only_value(const Context& context, NodeId use) {
    const SymbolId symbol = context.program.is(use, Kind::Reference) ? context.program[use].symbol : none;
    if (!context.is_plain_local(symbol) || context.program.symbols[symbol].kind != Symbol::Kind::Local) return none;
    const auto writes = context.index.within(context.index[symbol].writes, context.program[use].root);
    return writes.size() == 1 ? context.index.value_of(writes[0]) : none;
}

NodeId passed_value(const Context& context, NodeId use, Calls calls) {
    const Program& program = context.program;
    const SymbolId symbol = program.is(use, Kind::Reference) ? program[use].symbol : none;
    if (calls.empty() || !context.is_plain_local(symbol) || !context.index[symbol].writes.empty()) return none;
    const std::vector<SymbolId>& parameters = program.symbols[program.symbols[symbol].function].parameters;
    const auto found = std::ranges::find(parameters, symbol);
    return found == parameters.end() ? none
                                     : program.argument(calls.back(), static_cast<int>(found - parameters.begin()));
}

}  // namespace layc::migrate
