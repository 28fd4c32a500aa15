// Changing, copying and printing lists.
#include <fmt/format.h>

#include "frontend/emit/emitter.hpp"
#include "ir/array_operations.hpp"

namespace layc::frontend {

using namespace ir;

namespace {

ListPlace place_of_list(const Parts& list) { return {list[0].storage, list[0].leaf, list[0].indices}; }

}  // namespace

Value Emitter::list_length(const Parts& list) { return builder_.convert(parts_.at(list[0], {}), Scalar::I64); }

Parts Emitter::item(const Parts& list, Value slot) {
    Parts parts(list.begin() + 1, list.end());
    narrow(parts, slot);
    for (Part& part : parts) part.list.reset();
    return parts;
}

Parts Emitter::change_list(const Expression& expression) {
    const Parts list = locate(expression.operands[0], Use::Write);
    const ListPlace place = place_of_list(list);
    const Parts argument = expression.operands.size() > 1 ? evaluate(expression.operands[1]) : Parts{};
    move_to(expression.mark);
    const Storage array = builder_.function().storage(place.array);
    if (!argument.empty() && expression.operands[1].has_effects) {
        // That may have removed the element.
        auto index = place.indices.begin();
        for (const Value extent : extents_of(builder_, place.array))
            checked_index(builder_, *index++, extent, array.name);
    }
    switch (expression.operation) {
        case Operation::Push:
            parts_.check_limits(item(list, builder_.index(0)), argument);
            parts_.store(item(list, push_to_list(builder_, place)), argument);
            return {};
        case Operation::Clear: shorten_list(builder_, place, builder_.index(0)); return {};
        case Operation::Resize: resize_list(builder_, place, argument[0].value); return {};
        default: break;
    }
    const Value length = list_length(list);
    builder_.check(
        builder_.less(builder_.index(0), length),
        {fmt::format("cannot pop from '{}', which is empty", builder_.module().place_name(array, place.length))});
    const Value last = builder_.sub(length, builder_.index(1));
    Parts popped = parts_.keep(item(list, last));
    shorten_list(builder_, place, last);
    return popped;
}

void Emitter::store(const Parts& place, const Parts& value) {
    parts_.store(place, value);
    for (auto first = place.begin(); first != place.end(); ++first) {
        if (!first->is_length()) continue;
        const auto last =
            std::find_if(first + 1, place.end(), [](const Part& part) { return !part.list || part.is_length(); });
        const auto source = value.begin() + (first - place.begin());
        const Loan later = loans_.lend({source + (last - first), value.end()}, "the right side");
        copy_list({first, last}, {source, source + (last - first)});
        loans_.end(later);
    }
}

void Emitter::copy_list(Parts place, Parts value) {
    if (place[0].value != Value::None) {
        if (value[0].value != Value::None) return;
        workspace_.diagnostics
            .error(builder_.location,
                   "this needs a temporary copy of a list, but a list lives only in an array's element")
            .help("choose among indices instead, or assign to the element in each branch");
        return;
    }
    const std::vector<std::int64_t> extents = place[0].extents;
    for_each_slot(builder_, extents, [&](const Values& inner) {
        for (const Value index : inner) narrow(place, index), narrow(value, index);
        if (value[0].value != Value::None) return shorten_list(builder_, place_of_list(place), builder_.index(0));
        const Value length = list_length(value);
        // A list that has grown must not be left with items that no limit was checked for.
        const auto check_item = [&](Value slot) { parts_.check_limits(item(place, slot), item(value, slot)); };
        builder_.for_range(builder_.index(0), length, check_item).synthetic = true;
        reset_list(builder_, place_of_list(place), length);
        const auto copy_item = [&](Value slot) { parts_.store(item(place, slot), item(value, slot)); };
        builder_.for_range(builder_.index(0), length, copy_item).synthetic = true;
    });
}

void Emitter::print_with_lists(const DataType& type, const Parts& value) {
    const std::vector<Record>& records = *frame_->function->records;
    const auto write = [&](const char* text) { builder_.insert({.code = Opcode::Print, .text = {text}}); };
    const auto print_each = [&](Value count, const DataType& inner, const std::function<Parts(Value)>& pick) {
        Op& loop = builder_.for_range(builder_.index(0), count, [&](Value index) {
            builder_.when(builder_.less(builder_.index(0), index), [&] { write(" "); }).synthetic = true;
            print_value(inner, pick(index), "");
        });
        loop.synthetic = true;
    };
    if (!type.extents.empty()) {
        return print_each(builder_.index(type.extents[0]),
                          {type.scalar, type.record, {type.extents.begin() + 1, type.extents.end()}}, [&](Value index) {
                              Parts element = value;
                              narrow(element, index);
                              return element;
                          });
    }
    const Record& record = records[*type.record];
    if (record.list_bound) {
        write("[");
        print_each(list_length(value), item_type(record), [&](Value slot) { return item(value, slot); });
        return write("]");
    }
    auto first = value.begin();
    for (const Field& field : record.fields) {
        const auto last = first + std::ssize(leaves_of(records, field));
        print_value(field.type, {first, last}, first == value.begin() ? "" : " ");
        first = last;
    }
}

}  // namespace layc::frontend
