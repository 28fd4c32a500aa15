// Loops, of which the IR has only those that count an i64 upwards by one.
#include <limits>
#include <utility>

#include <fmt/format.h>
#include "frontend/check/places.hpp"
#include "frontend/emit/emitter.hpp"
#include "ir/array_operations.hpp"

namespace layc::frontend {

using namespace ir;

namespace {

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

/// The counter is `offset + index * step`, for an index from `begin` to before `end`.
struct Counting {
    Value begin;
    Value end;
    Value offset = Value::None;
};

/// `last + 1` must not wrap. Where it would, a loop that starts low never gets that far, and any other is shifted down.
Counting count_up_to(Builder& builder, Value first, Value last) {
    const auto known = [&](Value value) { return builder.function().constant(value); };
    const Value one = builder.index(1);
    if (known(last) && *known(last) != largest) return {first, builder.add(last, one)};
    const Value end = builder.add(builder.apply(Opcode::Min, {last, builder.index(largest - 1)}), one);
    if (known(first) && static_cast<std::int64_t>(*known(first)) < largest / 2) return {first, end};
    const Value is_at_top = builder.both(builder.equal(last, builder.index(largest)), builder.less(one, first));
    const Value shift = builder.convert(is_at_top, Scalar::I64);
    return {builder.sub(first, shift), end, shift};
}

/// For any step and type. The distance between two integers always fits a u64.
Counting count_rounds(Builder& builder, const typed::Clause& clause, Value first, Value last) {
    const Value low = clause.step > 0 ? first : last;
    const Value high = clause.step > 0 ? last : first;
    const auto wide = [&](Value value) { return builder.convert(value, Scalar::U64); };
    const auto number = [&](std::int64_t value) { return builder.integer(Scalar::U64, value); };
    const Value runs = clause.is_inclusive ? builder.less_equal(low, high) : builder.less(low, high);
    const Value distance = builder.sub(builder.sub(wide(high), wide(low)), number(clause.is_inclusive ? 0 : 1));
    const Value strides = builder.apply(Opcode::Div, {distance, number(std::abs(clause.step))});
    const Value count = builder.add(builder.apply(Opcode::Min, {strides, number(largest - 1)}), number(1));
    const Value zero = builder.index(0);
    return {zero, builder.select(runs, builder.convert(count, Scalar::I64), zero), builder.convert(first, Scalar::I64)};
}

Counting count(Builder& builder, const typed::Clause& clause, Value first, Value last) {
    const Scalar scalar = builder.type(first).scalar;
    if (clause.step != 1 || scalar == Scalar::U64) return count_rounds(builder, clause, first, last);
    if (clause.is_inclusive && scalar == Scalar::I64) return count_up_to(builder, first, last);
    const Value end = builder.convert(last, Scalar::I64);
    return {builder.convert(first, Scalar::I64), clause.is_inclusive ? builder.add(end, builder.index(1)) : end};
}

}  // namespace

void Emitter::labelled(Label& label, bool is_needed, const std::function<void()>& fill) {
    if (!is_needed) return fill();
    const Label outer = label;
    builder_.scope({}, [&](Label inner) {
        label = inner;
        nested(fill);
        return Values{};
    });
    label = outer;
}

void Emitter::loop(const Statement& statement) {
    const bool is_while = statement.kind == Statement::Kind::While;
    labelled(frame_->break_label, is_while || statement.has_break, [&] {
        if (!is_while) return clauses(statement, 0);
        builder_.loop({}, [&](const Values&) {
            nested([&] {
                const Value holds = scalar(statement.expressions[0]);
                builder_.when(builder_.invert(holds), [&] { builder_.leave(frame_->break_label); }).synthetic = true;
                clauses(statement, 0);
            });
            return Values{};
        });
    });
}

void Emitter::clauses(const Statement& statement, std::size_t first) {
    if (first == statement.clauses.size()) {
        return labelled(frame_->continue_label, statement.has_continue, [&] { block(statement.blocks[0]); });
    }
    const typed::Clause& clause = statement.clauses[first];
    const auto body = [&] { clauses(statement, first + 1); };
    if (clause.expressions.size() == 2) return range_loop(statement, clause, body);
    array_loop(statement, clause, body);
}

void Emitter::range_loop(const Statement& statement, const typed::Clause& clause, const std::function<void()>& body) {
    const Value first = scalar(clause.expressions[0]);
    const Value last = scalar(clause.expressions[1]);
    move_to(statement.location);
    const Counting counting = count(builder_, clause, first, last);
    const std::string& counter_name = frame_->function->variables[clause.counters[0]].name;
    Op& loop = builder_.for_range(counting.begin, counting.end, [&](Value index) {
        Value counter = clause.step == 1 ? index : builder_.mul(index, builder_.index(clause.step));
        if (counting.offset != Value::None) counter = builder_.add(counter, counting.offset);
        name(counter, counter_name);
        counter = builder_.convert(counter, builder_.type(first).scalar);
        name(counter, counter_name);
        frame_->variables[clause.counters[0]] = {parts_.scalar(counter)};
        nested(body);
    });
    loop.parallel = statement.is_parallel;
    boundary_reads_.keep_own_reads_inside(loop);
}

void Emitter::array_loop(const Statement& statement, const typed::Clause& clause, const std::function<void()>& body) {
    const Expression& subject = clause.expressions[0];
    const auto& variables = frame_->function->variables;
    Parts whole = locate(subject);
    move_to(statement.location);
    Values extents;
    if (subject.type.is_array()) {
        extents = extents_of(builder_, whole[0].storage);
    } else if (is_list(subject.type)) {
        extents = {list_length(whole)};
    } else {
        if (root_of(subject) == nullptr) whole = parts_.keep(std::move(whole));
        for (const std::int64_t extent : subject.type.data.extents) extents.push_back(builder_.index(extent));
    }

    Values indices;
    const std::function<void()> level = [&] {
        if (indices.size() < clause.counters.size()) {
            const int counter = clause.counters[indices.size()];
            Op& loop = builder_.for_range(builder_.index(0), extents[indices.size()], [&](Value index) {
                const std::string& given = variables[counter].name;
                name(index, given.empty() ? variables[*clause.element].name + ".index" : given);
                frame_->variables[counter] = {parts_.scalar(index)};
                indices.push_back(index);
                nested(level);
            });
            loop.parallel = statement.is_parallel;
            boundary_reads_.keep_own_reads_inside(loop);
            return;
        }
        if (clause.element && subject.type.is_array()) {
            frame_->variables[*clause.element] = parts_.element(whole[0].storage, indices);
        } else if (clause.element) {
            if (is_list(subject.type)) {
                whole = item(whole, indices[0]);
            } else {
                for (const Value index : indices) narrow(whole, index);
            }
            frame_->variables[*clause.element] = whole;
            const Loan loan = loans_.pin(whole, fmt::format("the loop's '{}'", variables[*clause.element].name));
            body();
            return loans_.end(loan);
        }
        body();
    };
    level();
}

}  // namespace layc::frontend
