#include "ir/builder.hpp"

#include <algorithm>
#include <utility>

namespace layc::ir {
namespace {

using LabelMap = std::unordered_map<Label, Label>;

void rename(Function& function, Op& op, ValueMap& map, LabelMap& labels) {
    const auto renew = [&](Values& values) {
        for (Value& value : values) {
            const ValueInfo old = function.values[index_of(value)];
            const Value fresh = function.new_value(old.type, old.name);
            map[value] = fresh;
            value = fresh;
        }
    };
    for (Value& operand : op.operands) {
        if (const auto found = map.find(operand); found != map.end()) operand = found->second;
    }
    if (op.code == Opcode::Scope) labels[op.label] = function.new_label();
    if (const auto found = labels.find(op.label); found != labels.end()) op.label = found->second;
    for (Region& region : op.regions) {
        renew(region.arguments);
        for (Op& inner : region.ops) rename(function, inner, map, labels);
    }
    renew(op.results);
    function.define(op);
}

}  // namespace

bool Builder::terminated() const { return before_ != region_->ops.begin() && is_terminator(std::prev(before_)->code); }

Op& Builder::insert(Op op) {
    if (op.location.line == 0) op.location = location;
    Op& inserted = *region_->ops.insert(before_, std::move(op));
    function_.define(inserted);
    return inserted;
}

Value Builder::insert(Op op, Type result) {
    op.results = {function_.new_value(result)};
    return insert(std::move(op)).result();
}

Op& Builder::clone(const Op& op, ValueMap& map) {
    Op& copy = *region_->ops.insert(before_, op);
    LabelMap labels;
    rename(function_, copy, map, labels);
    return copy;
}

Value Builder::constant(Type type, Bits bits) {
    return insert({.code = Opcode::Constant, .immediate = static_cast<std::int64_t>(bits)}, type);
}

Value Builder::apply(Opcode code, Values operands) {
    Type result = type(operands.back());
    if (is_comparison(code)) result.scalar = Scalar::Bool;
    if (code == Opcode::FromHalf) result.scalar = Scalar::F32;
    if (code == Opcode::ToHalf) result.scalar = Scalar::U32;
    if (code == Opcode::Any) result = Scalar::Bool;
    if (code == Opcode::MaskBits) result = Scalar::U64;
    if (code == Opcode::Offset) result = Scalar::Pointer;
    return insert({.code = code, .operands = std::move(operands), .fast = fast && is_float(result.scalar)}, result);
}

Value Builder::convert(Value value, Scalar to) {
    if (type(value).scalar == to) return value;
    return insert({.code = Opcode::Convert, .operands = {value}}, type(value).with(to));
}

Value Builder::bitcast(Value value, Scalar to) {
    if (type(value).scalar == to) return value;
    return insert({.code = Opcode::Bitcast, .operands = {value}}, type(value).with(to));
}

Value Builder::splat(Value value, int lanes) {
    if (type(value).lanes == lanes) return value;
    const Type result(type(value).scalar, lanes);
    if (const auto bits = function_.constant(value)) return constant(result, *bits);
    return insert({.code = Opcode::Splat, .operands = {value}}, result);
}

Value Builder::ramp(Value base, std::int64_t stride, int lanes) {
    return insert({.code = Opcode::Ramp, .operands = {base}, .immediate = stride}, {type(base).scalar, lanes});
}

Value Builder::lanes(Scalar scalar, std::vector<std::int64_t> numbers) {
    const Type result(scalar, static_cast<int>(numbers.size()));
    return insert({.code = Opcode::Lanes, .numbers = std::move(numbers)}, result);
}

Value Builder::shuffle(Value a, Value b, std::vector<std::int64_t> sources) {
    return insert({.code = Opcode::Shuffle, .operands = {a, b}, .numbers = std::move(sources)}, type(a));
}

void Builder::inside(Region& region, const std::function<void()>& fill) {
    Region* const outer = std::exchange(region_, &region);
    const Position position = std::exchange(before_, region.ops.end());
    fill();
    region_ = outer;
    before_ = position;
}

void Builder::fill_region(Region& region, const Fill& fill) {
    inside(region, [&] {
        Values values = fill ? fill() : Values{};
        if (!terminated()) yield(std::move(values));
    });
}

void Builder::add_results(Op& op, const std::vector<Type>& types) {
    for (const Type result : types) op.results.push_back(function_.new_value(result));
    function_.define(op);
}

Op& Builder::branch(Value condition, const std::vector<Type>& results, const Fill& then, const Fill& otherwise) {
    Op& op = insert({.code = Opcode::If, .operands = {condition}, .regions = std::vector<Region>(2)});
    fill_region(op.regions[0], then);
    fill_region(op.regions[1], otherwise);
    add_results(op, results);
    return op;
}

Op& Builder::when(Value condition, const std::function<void()>& then) {
    return branch(condition, {}, [&] { return then(), Values{}; }, {});
}

Op& Builder::for_range(Value begin, Value end, const Values& initial,
                       const std::function<Values(Value, const Values&)>& body) {
    Op& op = insert({.code = Opcode::For, .operands = {begin, end}, .regions = std::vector<Region>(1), .fast = fast});
    const Value index = op.body().arguments.emplace_back(function_.new_value(Scalar::I64));
    Values carried;
    for (const Value value : initial) {
        op.operands.push_back(value);
        op.results.push_back(function_.new_value(type(value)));
        carried.push_back(op.body().arguments.emplace_back(function_.new_value(type(value))));
    }
    function_.define(op);
    fill_region(op.body(), [&] { return body(index, carried); });
    return op;
}

Op& Builder::for_range(Value begin, Value end, const std::function<void(Value)>& body) {
    return for_range(begin, end, {}, [&](Value index, const Values&) { return body(index), Values{}; });
}

Op& Builder::loop(const Values& initial, const std::function<Values(const Values&)>& body) {
    Op& op = insert({.code = Opcode::Loop, .operands = initial, .regions = std::vector<Region>(1)});
    for (const Value value : initial) op.body().arguments.push_back(function_.new_value(type(value)));
    function_.define(op);
    fill_region(op.body(), [&] { return body(op.body().arguments); });
    return op;
}

Op& Builder::scope(const std::vector<Type>& results, const std::function<Values(Label)>& body) {
    Op& op = insert({.code = Opcode::Scope, .regions = std::vector<Region>(1), .label = function_.new_label()});
    fill_region(op.body(), [&] { return body(op.label); });
    add_results(op, results);
    return op;
}

void Builder::yield(Values values) { insert({.code = Opcode::Yield, .operands = std::move(values)}); }

void Builder::leave(Label label, Values values) {
    insert({.code = Opcode::Leave, .operands = std::move(values), .label = label});
}

StorageId Builder::declare(Type type, std::vector<std::int64_t> extents, std::string name) {
    const StorageId local = function_.new_storage(
        {.name = std::move(name), .location = location, .type = type, .extents = std::move(extents)});
    insert({.code = Opcode::Declare, .storage = local});
    return local;
}

Value Builder::load(StorageId storage, int leaf, Values indices) {
    Type result(module_.scalar(function_.storage(storage), leaf), function_.storage(storage).type.lanes);
    for (const Value index : indices) result.lanes = std::max(result.lanes, type(index).lanes);
    return insert({.code = Opcode::Load, .operands = std::move(indices), .storage = storage, .leaf = leaf}, result);
}

Op& Builder::store(StorageId storage, int leaf, Values indices, Value value) {
    indices.push_back(value);
    return insert({.code = Opcode::Store, .operands = std::move(indices), .storage = storage, .leaf = leaf});
}

Op& Builder::update(Opcode combine, StorageId storage, int leaf, Values indices, Value value) {
    Op& op = store(storage, leaf, std::move(indices), value);
    op.code = Opcode::Update;
    op.combine = combine;
    op.fast = fast && is_float(type(value).scalar);
    return op;
}

Value Builder::extent(StorageId storage, int dimension) {
    return insert({.code = Opcode::Extent, .immediate = dimension, .storage = storage}, Scalar::I64);
}

Op& Builder::check(Value condition, std::vector<std::string> text, const Values& values) {
    Op op{.code = Opcode::Check, .operands = {condition}, .text = std::move(text)};
    op.operands.insert(op.operands.end(), values.begin(), values.end());
    return insert(std::move(op));
}

void replace_with(Op& op, Value value) {
    op = {.code = Opcode::Identity, .operands = {value}, .results = op.results, .location = op.location};
}

Module clone(const Module& module) {
    Module copy{module.files, module.records, module.constants, module.array_types, module.kernels,
                {},           module.remarks, module.fragments};
    for (const Function& function : module.functions) {
        Function& twin = copy.functions.emplace_back();
        twin.kind = function.kind;
        twin.name = function.name;
        twin.location = function.location;
        twin.parameters = function.parameters;
        twin.body = function.body;
        twin.values = function.values;
        twin.storages = function.storages;
        twin.label_count = function.label_count;
        for (ValueInfo& value : twin.values) value.definition = nullptr;
        walk(twin.body, [&](Op& op) { twin.define(op); });
    }
    return copy;
}

}  // namespace layc::ir
