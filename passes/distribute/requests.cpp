#include "passes/distribute/requests.hpp"

#include <algorithm>

#include "ir/array_operations.hpp"
#include "ir/words.hpp"

namespace layc::passes::distribute {

using namespace ir;

namespace {

constexpr std::size_t numbers_per_request = 4;

Value call_ranks(Builder& builder, Request request, Value array, Value table, Values numbers) {
    numbers.resize(numbers_per_request, builder.index(0));
    const Value none = builder.constant(Scalar::Pointer, 0);
    const Values head{builder.index(static_cast<std::int64_t>(request)), array == Value::None ? none : array,
                      table == Value::None ? none : table};
    return builder.insert({.code = Opcode::Call,
                           .operands = joined(head, numbers),
                           .immediate = static_cast<std::int64_t>(Routine::AskRanks)},
                          Scalar::I64);
}

/// The runtime has a message of its own for every other failure.
Value unless_failed(Builder& builder, Value answer, std::vector<std::string> lack_of_memory) {
    builder.check(builder.less_equal(builder.index(0), answer), std::move(lack_of_memory)).synthetic = true;
    return answer;
}

Values operator_and_type(Builder& builder, Opcode combine, Scalar scalar) {
    using enum Opcode;
    constexpr Opcode known[] = {Identity, Add, Min, Max, And, Or, Xor};
    return {builder.index(std::ranges::find(known, combine) - known), builder.index(static_cast<int>(scalar))};
}

const std::vector<std::string> no_memory_for_ranks{"there is not enough memory for what the ranks share here"};

}  // namespace

RankArrays::RankArrays(const Module& module, Function& function) {
    Builder entry(module, function, function.body, function.body.ops.begin());
    entry.location = function.location;
    for (std::size_t index = 0; index < function.storages.size(); ++index) {
        const auto id = static_cast<StorageId>(index);
        if (function.storage(id).is_array())
            handles_[id] = entry.insert({.code = Opcode::Descriptor, .storage = id}, Scalar::Pointer);
    }
}

Value RankArrays::tell(Builder& builder, Request request, const Values& numbers) {
    return call_ranks(builder, request, Value::None, Value::None, numbers);
}

Value RankArrays::ask(Builder& builder, Request request, const Values& numbers) {
    return unless_failed(builder, tell(builder, request, numbers), no_memory_for_ranks);
}

Value RankArrays::ask(Builder& builder, Request request, StorageId array, std::vector<std::int64_t> table,
                      const Values& numbers) const {
    Function& function = builder.function();
    const Storage storage = function.storage(array);
    table.insert(table.begin(), storage.array_type);
    const StorageId constant = function.new_storage({.kind = Storage::Kind::Table,
                                                     .name = storage.name + ".request",
                                                     .extents = {std::ssize(table)},
                                                     .contents = {table.begin(), table.end()}});
    const Value pointer = builder.insert({.code = Opcode::Table, .storage = constant}, Scalar::Pointer);
    return unless_failed(builder, call_ranks(builder, request, handles_.at(array), pointer, numbers),
                         out_of_memory_text(storage.name));
}

Span RankArrays::span(Builder& builder, int axis) {
    const auto bound = [&](int which) {
        return tell(builder, Request::Bound, {builder.index(axis), builder.index(which)});
    };
    return {bound(0), bound(1), bound(2)};
}

StorageId RankArrays::bind(Builder& builder, StorageId array, std::int64_t use) {
    Storage bound = builder.function().storage(array);
    bound.kind = Storage::Kind::Bound;
    const StorageId id = builder.function().new_storage(std::move(bound));
    const Value descriptor = builder.insert({.code = Opcode::Call,
                                             .operands = {builder.index(use)},
                                             .immediate = static_cast<std::int64_t>(Routine::RankArray)},
                                            Scalar::Pointer);
    builder.insert({.code = Opcode::Bind, .operands = {descriptor}, .storage = id});
    return id;
}

void RankArrays::note_reshape(Builder& builder, StorageId array) {
    builder.insert({.code = Opcode::Descriptor, .storage = array}, Scalar::Pointer);
}

void RankArrays::add_term(Builder& builder, Opcode combine, Value value) {
    tell(builder, Request::AddTerm,
         joined({to_word(builder, value)}, operator_and_type(builder, combine, builder.type(value).scalar)));
}

Value RankArrays::next_total(Builder& builder, Scalar scalar) {
    return from_word(builder, tell(builder, Request::Total), scalar);
}

void RankArrays::combine_array(Builder& builder, Opcode combine, StorageId array) {
    const Leaf leaf = builder.module().leaf(builder.function().storage(array), 0);
    const Value descriptor = builder.insert({.code = Opcode::Descriptor, .storage = array}, Scalar::Pointer);
    const Values numbers = joined(operator_and_type(builder, combine, leaf.scalar), {builder.index(leaf.slot_count())});
    unless_failed(builder, call_ranks(builder, Request::CombineArray, descriptor, Value::None, numbers),
                  no_memory_for_ranks);
}

void RankArrays::make_shapes(Module& module, Function& function) const {
    std::map<int, int> shapes;
    for (const auto& [id, handle] : handles_) {
        const int rank = module.rank(function.storage(id));
        const auto [shape, is_new] = shapes.try_emplace(rank, std::ssize(module.array_types));
        if (is_new) module.array_types.push_back({.rank = rank, .layout = lay_out_columns({}), .is_twin = true});
        function.storage(id).array_type = shape->second;
    }
}

int tracked_leaf(const Module& module, const Function& function, const Op& access) {
    const auto& list = module.array_types[function.storage(access.storage).array_type].leaves[access.leaf].list;
    return access.leaf - (list ? list->distance : 0);
}

}  // namespace layc::passes::distribute
