// The built-in functions that work on arrays or write output.
#include <fmt/core.h>

#include <utility>

#include "frontend/emit/emitter.hpp"
#include "ir/array_operations.hpp"

namespace layc::frontend {

using namespace ir;

Parts Emitter::builtin(const Expression& expression) {
    const auto& operands = expression.operands;
    if (changes_length(expression.operation) && is_list(operands[0].type)) return change_list(expression);
    switch (expression.operation) {
        case Operation::Dot:
        case Operation::Sum: return {parts_.scalar(reduction(expression))};
        case Operation::Len: return {parts_.scalar(length(expression))};
        case Operation::Random:
            return {
                parts_.scalar(call_prelude("random", {scalar(operands[0]), scalar(operands[1]), scalar(operands[2])}))};
        case Operation::Print: print(expression); break;
        case Operation::Swap: swap(array(operands[0]), array(operands[1])); break;
        case Operation::Copy: copy(array(operands[0]), array(operands[1])); break;
        case Operation::Push: push(expression); break;
        case Operation::Pop: return pop(array(operands[0]), true);
        case Operation::Clear:
            builder_.insert({.code = Opcode::Resize, .operands = {builder_.index(0)}, .storage = array(operands[0])});
            break;
        case Operation::Resize: {
            const Value new_length = extent_value(operands[1], array(operands[0]));
            move_to(expression.mark);
            resize_array(builder_, array(operands[0]), new_length);
            break;
        }
        default: return {parts_.scalar(builder_.bitcast(scalar(operands[0]), expression.type.data.scalar))};
    }
    return {};
}

Value Emitter::length(const Expression& expression) {
    const Expression& subject = expression.operands[0];
    const Value of_list = is_list(subject.type) ? list_length(locate(subject)) : Value::None;
    if (subject.has_effects && of_list == Value::None) locate(subject);
    Value dimension = scalar(expression.operands[1]);
    move_to(expression.location);
    Values extents;
    if (subject.type.is_array()) {
        extents = extents_of(builder_, array(subject));
    } else if (of_list != Value::None) {
        extents = {of_list};
    } else {
        for (const std::int64_t extent : subject.type.data.extents) extents.push_back(builder_.index(extent));
    }
    if (const auto known = builder_.function().constant(dimension); known && *known < extents.size())
        return extents[*known];

    const Value wide = builder_.convert(dimension, Scalar::I64);
    builder_.check(builder_.both(builder_.less_equal(builder_.index(0), wide),
                                 builder_.less(wide, builder_.index(std::ssize(extents)))),
                   {"an array of rank " + std::to_string(extents.size()) + " has no dimension ", ""}, {dimension});
    Value chosen = extents[0];
    for (std::int64_t axis = 1; axis < std::ssize(extents); ++axis) {
        chosen = builder_.select(builder_.equal(wide, builder_.index(axis)), extents[axis], chosen);
    }
    return chosen;
}

Value Emitter::extent_value(const Expression& expression, StorageId array) {
    const Value given = scalar(expression);
    const Value wide = builder_.convert(given, Scalar::I64);
    if (builder_.type(given) == Scalar::U64) {
        builder_.check(builder_.less_equal(builder_.index(0), wide),
                       out_of_memory_text(builder_.function().storage(array).name));
    }
    return wide;
}

void Emitter::print(const Expression& expression) {
    const std::vector<Parts> values = evaluate_all(expression.operands);
    move_to(expression.mark);
    std::string pending;
    for (std::size_t at = 0; at < values.size(); ++at) {
        const Expression& item = expression.operands[at];
        if (at > 0) pending += ' ';
        if (item.kind == Expression::Kind::String) {
            pending += item.text;
        } else {
            print_value(item.type.data, values[at], std::exchange(pending, {}));
        }
    }
    builder_.insert({.code = Opcode::Print, .text = {pending + "\n"}});
}

void Emitter::print_value(const DataType& type, const Parts& value, const std::string& before) {
    const std::vector<Record>& records = *frame_->function->records;
    const std::vector<Leaf> shape = leaves_of(records, {.type = type});
    if (has_lists(shape)) {
        builder_.insert({.code = Opcode::Print, .text = {before}});
        return print_with_lists(type, value);
    }
    parts_.for_each_scalar(records, type, [&](std::size_t leaf, const Values& inner) {
        const Value scalar = parts_.at(value[leaf], inner);
        const auto write = [&](const std::string& text) {
            if (const std::optional<int> named = shape[leaf].named_type)
                return print_case(records[*named].cases, 0, scalar, text);
            builder_.insert({.code = Opcode::Print, .operands = {scalar}, .text = {text, ""}});
        };
        if (leaf > 0 || inner.empty()) return write(leaf > 0 ? " " : before);
        Value any = inner[0];
        for (const Value index : std::span(inner).subspan(1)) any = builder_.either(any, index);
        builder_.branch(
            builder_.equal(any, builder_.index(0)), {}, [&] { return write(before), Values{}; },
            [&] { return write(" "), Values{}; });
    });
}

void Emitter::print_case(std::span<const std::string> cases, std::int64_t first, Value number,
                         const std::string& before) {
    move_to(builder_.location);
    if (cases.size() == 1) {
        builder_.insert({.code = Opcode::Print, .text = {before + cases[0]}});
        return;
    }
    const std::int64_t half = std::ssize(cases) / 2;
    builder_.branch(
        builder_.less(number, builder_.integer(Scalar::I32, first + half)), {},
        [&] { return print_case(cases.first(half), first, number, before), Values{}; },
        [&] { return print_case(cases.subspan(half), first + half, number, before), Values{}; });
}

void Emitter::copy(StorageId from, StorageId to) {
    const Values given = extents_of(builder_, from);
    const Values wanted = extents_of(builder_, to);
    const Function& function = builder_.function();
    for (std::size_t axis = 0; axis < given.size(); ++axis) {
        builder_.check(builder_.equal(given[axis], wanted[axis]),
                       {fmt::format("'copy' needs equal extents, but '{}' has ", function.storage(from).name),
                        fmt::format(" and '{}' has ", function.storage(to).name),
                        given.size() > 1 ? fmt::format(" in dimension {}", axis) : ""},
                       {given[axis], wanted[axis]});
    }
    copy_elements(builder_, from, to);
}

void Emitter::swap(StorageId first, StorageId second) {
    const Storage& one = builder_.function().storage(first);
    const Storage& other = builder_.function().storage(second);
    if (one.array_type == other.array_type) {
        builder_.insert({.code = Opcode::Swap, .storage = first, .other = second});
        return;
    }
    // Only here is it known what a parameter of an unnamed type stands for.
    workspace_.diagnostics.error(builder_.location, "'swap' needs arrays of one type, but here their types differ")
        .note(one.location, "one of them is this")
        .note(other.location, "and the other is this");
}

void Emitter::push(const Expression& expression) {
    const StorageId target = array(expression.operands[0]);
    const Parts shape = parts_.element(target, {});
    const Parts value = parts_.keep(evaluate(expression.operands[1]), &shape);
    move_to(expression.mark);
    parts_.check_limits(shape, value);
    const Value index = builder_.insert({.code = Opcode::Append, .storage = target}, Scalar::I64);
    store(parts_.element(target, {index}), value);
}

Parts Emitter::pop(StorageId array, bool is_used) {
    const Value count = builder_.extent(array, 0);
    builder_.check(builder_.less(builder_.index(0), count),
                   {fmt::format("cannot pop from '{}', which is empty", builder_.function().storage(array).name)});
    const Value last = builder_.sub(count, builder_.index(1));
    Parts element = parts_.keep(parts_.element(array, {last}));
    if (is_used && std::ranges::any_of(element, &Part::is_length)) {
        // Only an array can hold lists, so they move to one of a single element.
        Storage holder = builder_.function().storage(array);
        holder.kind = Storage::Kind::LocalArray;
        const StorageId kept = builder_.function().new_storage(std::move(holder));
        builder_.insert({.code = Opcode::Resize, .operands = {builder_.index(1)}, .storage = kept});
        Parts lists = parts_.element(kept, {builder_.index(0)});
        std::erase_if(lists, [](const Part& part) { return !part.list; });
        Parts originals;
        auto next = lists.begin();
        for (Part& part : element) {
            if (part.list) originals.push_back(std::exchange(part, *next++));
        }
        store(lists, originals);
    }
    builder_.insert({.code = Opcode::Resize, .operands = {last}, .storage = array});
    return element;
}

}  // namespace layc::frontend
