#include "passes/lower/outline.hpp"

#include "passes/lower/memory_builder.hpp"
#include "passes/rewrite.hpp"
#include "support/diagnostics.hpp"

namespace layc::passes {

using namespace ir;

namespace {

constexpr std::int64_t capture_bytes = 8;

}  // namespace

Outliner::Outliner(const Module& module, Function& from, Function& to, Value captures)
    : from_(from), to_(to), entry_(module, to), captures_(captures) {
    entry_.location = to.location;
    to.label_count = from.label_count;
}

Values Outliner::move(Region& region, const Values& arguments) {
    for (std::size_t index = 0; index < arguments.size(); ++index) values_[region.arguments[index]] = arguments[index];
    for (Op& op : region.ops) rename(op);
    to_.body.ops.splice(to_.body.ops.end(), region.ops);
    return captured_;
}

Value Outliner::renamed(Value value) {
    if (const auto found = values_.find(value); found != values_.end()) return found->second;
    const Type type = from_.type(value);
    if (const auto bits = from_.constant(value)) return values_[value] = entry_.constant(type, *bits);
    if (const Op* table = from_.defined_by(value, Opcode::Table)) {
        return values_[value] = entry_.insert({.code = Opcode::Table, .storage = renamed(table->storage)}, type);
    }
    if (type.is_vector()) {
        // Captures are scalars. The only vectors from outside are constants, which gather at the top, and their halves.
        Op half = *from_.definition(value);
        if (half.code != Opcode::Half) throw InternalError("a vector is handed to the threads of " + from_.name);
        half.operands = {renamed(half.operands[0])};
        return values_[value] = entry_.insert(std::move(half), type);
    }
    const Value read = captures_ == Value::None
                           ? to_.body.arguments.emplace_back(to_.new_value(type))
                           : read_at(entry_, captures_, capture_bytes * std::ssize(captured_), type.scalar);
    to_.values[index_of(read)].name = from_.values[index_of(value)].name;
    captured_.push_back(value);
    return values_[value] = read;
}

StorageId Outliner::renamed(StorageId storage) {
    if (!storages_.contains(storage)) storages_[storage] = to_.new_storage(from_.storage(storage));
    return storages_[storage];
}

void Outliner::renew(Values& values) {
    for (Value& value : values) {
        const Value old = value;
        value = values_[old] = to_.new_value(from_.type(old), from_.values[index_of(old)].name);
    }
}

void Outliner::rename(Op& op) {
    for (Value& operand : op.operands) operand = renamed(operand);
    if (op.storage != StorageId::None) op.storage = renamed(op.storage);
    for (Region& region : op.regions) {
        renew(region.arguments);
        for (Op& inner : region.ops) rename(inner);
    }
    renew(op.results);
    to_.define(op);
}

Function& add_function(Module& module, const Function& parent, Function::Kind kind, Location location) {
    std::string name = parent.name + "_line" + std::to_string(location.line);
    if (module.find_function(name) != nullptr) name += "_" + std::to_string(module.functions.size());
    while (module.find_function(name) != nullptr) name += "x";
    Function& function = module.functions.emplace_back();
    function.kind = kind;
    function.name = std::move(name);
    function.location = location;
    return function;
}

void outline_chunks(Module& module, Function& function) {
    rewrite(module, function, [&](Builder& builder, Op& op) -> std::optional<Values> {
        if (op.code != Opcode::Chunks) return std::nullopt;
        const Value body = builder.insert({.code = Opcode::FunctionAddress, .immediate = std::ssize(module.functions)},
                                          Scalar::Pointer);
        Function& chunk = add_function(module, function, Function::Kind::Chunk, op.location);
        Values& arguments = chunk.body.arguments;
        arguments = {chunk.new_value(Scalar::Pointer, "captures"), chunk.new_value(Scalar::I64, "chunk"),
                     chunk.new_value(Scalar::I64, "worker")};
        const Values captured =
            Outliner(module, function, chunk, arguments[0]).move(op.body(), {arguments[1], arguments[2]});

        const Value captures = stack_memory(builder, capture_bytes * (std::ssize(captured) + 1));
        for (std::int64_t index = 0; index < std::ssize(captured); ++index) {
            write_at(builder, captures, capture_bytes * index, captured[index]);
        }
        const Value done = call(builder, Routine::RunChunks,
                                {body, captures, op.operands[0], op.operands[1], builder.boolean(op.immediate != 0)});
        builder.when(builder.invert(done), [&] { builder.insert({.code = Opcode::Fail}); }).cold = true;
        return Values{};
    });
}

}  // namespace layc::passes
