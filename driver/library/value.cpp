#include "driver/library/value.hpp"

#include <cstring>

namespace layc::driver {

Value::Value(const std::vector<ir::Record>& records, const ir::Field& field)
    : leaves_(ir::leaves_of(records, field)), columns_(ir::columns_of(records, field.type)) {
    for (const ir::Leaf& leaf : leaves_) {
        memory_.emplace_back(leaf.slot_count() * ir::byte_size(leaf.scalar));
        cases_.push_back(leaf.named_type ? records[*leaf.named_type].cases : std::vector<std::string>{});
    }
    for (const ir::Column& column : columns_) set(column, leaves_[column.leaf].default_at(column.slot));
}

ir::Bits Value::get(const ir::Column& column) const {
    const int size = ir::byte_size(scalar(column));
    ir::Bits bits = 0;
    std::memcpy(&bits, memory_[column.leaf].data() + column.slot * size, size);
    return ir::wrap(scalar(column), bits);
}

void Value::set(const ir::Column& column, ir::Bits bits) {
    const int size = ir::byte_size(scalar(column));
    std::memcpy(memory_[column.leaf].data() + column.slot * size, &bits, size);
}

void Value::add_pointers(std::vector<void*>& arguments) {
    for (std::vector<std::byte>& leaf : memory_) arguments.push_back(leaf.data());
}

std::string Value::text(const ir::Column& column) const {
    const ir::Bits bits = get(column);
    return bits < cases(column).size() ? cases(column)[bits] : ir::to_string(scalar(column), bits);
}

std::string Value::to_string() const {
    std::string lines;
    for (const ir::Column& column : columns_)
        lines += (column.path.empty() ? "" : column.path + " = ") + text(column) + "\n";
    return lines;
}

}  // namespace layc::driver
