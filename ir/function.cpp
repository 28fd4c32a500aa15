#include "ir/function.hpp"

namespace layc::ir {

Op* Function::defined_by(Value value, Opcode code) const {
    Op* op = definition(value);
    return op != nullptr && op->code == code ? op : nullptr;
}

std::optional<Bits> Function::constant(Value value) const {
    const Op* op = defined_by(value, Opcode::Constant);
    return op != nullptr ? std::optional<Bits>(op->immediate) : std::nullopt;
}

Value Function::new_value(Type type, std::string value_name) {
    values.push_back({type, nullptr, std::move(value_name)});
    return static_cast<Value>(values.size() - 1);
}

StorageId Function::new_storage(Storage storage) {
    storages.push_back(std::move(storage));
    return static_cast<StorageId>(storages.size() - 1);
}

void Function::define(Op& op) {
    for (const Value result : op.results) values[index_of(result)].definition = &op;
    for (const Region& region : op.regions) {
        for (const Value argument : region.arguments) values[index_of(argument)].definition = &op;
    }
}

}  // namespace layc::ir
