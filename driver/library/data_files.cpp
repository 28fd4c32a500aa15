#include "driver/library/data_files.hpp"

#include <fmt/core.h>

#include "driver/library/errors.hpp"

namespace layc::driver {
namespace {

formats::Scalar file_scalar(ir::Scalar scalar) {
    static_assert(static_cast<int>(ir::Scalar::F64) == static_cast<int>(formats::Scalar::F64));
    return static_cast<formats::Scalar>(scalar);
}

}  // namespace

ir::Bits parse_scalar(ir::Scalar scalar, const std::string& name, const std::string& text) {
    if (text.empty()) throw Error(fmt::format("{}=: the value is empty", name));
    const formats::ParsedCell cell = formats::parse_cell(text, {.scalar = file_scalar(scalar)});
    if (!cell.value) throw Error(fmt::format("{}={}: {}", name, text, cell.problem));
    return *cell.value;
}

FileColumns::FileColumns(const ir::Module& module, const ir::Kernel::Parameter& parameter) {
    const ir::ArrayType& type = module.array_types[*parameter.array_type];
    columns_ = ir::columns_of(module.records, type.element.type);
    schema_ = {.rank = type.rank, .name = parameter.field.name};
    for (const ir::Column& column : columns_) {
        const ir::Leaf& leaf = type.leaves[column.leaf];
        formats::Column described{.path = column.path, .scalar = file_scalar(leaf.scalar)};
        if (leaf.limits) described.limits = {leaf.limits->low, leaf.limits->high};
        if (!leaf.defaults.empty()) described.default_value = leaf.default_at(column.slot);
        schema_.columns.push_back(std::move(described));
    }
}

void FileColumns::read(const DataFile& file, HostArray& staging, const Listener& listener) const {
    formats::Schema schema = schema_;
    for (const auto& [index, header] : file.named_columns) schema.columns[index].source_name = header;
    const auto allocate = [&](const formats::Extents& extents) {
        staging.allocate(extents);
        return pointers(staging);
    };
    const auto progress = [&](double fraction) {
        if (listener.progress) listener.progress(file.path, fraction);
    };
    try {
        formats::read(file.path, schema, allocate, progress);
    } catch (...) {
        progress(1);
        throw;
    }
    progress(1);
}

formats::ArrayView FileColumns::view(const HostArray& staging) const {
    const std::vector<void*> columns = pointers(staging);
    return {schema_, staging.extents(), {columns.begin(), columns.end()}};
}

std::vector<void*> FileColumns::pointers(const HostArray& staging) const {
    const lay::Array& array = staging.descriptor();
    std::vector<void*> starts(columns_.size());
    if (array.blocks == nullptr) return starts;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
        const auto size = static_cast<std::int64_t>(formats::byte_size(schema_.columns[index].scalar));
        starts[index] = array.blocks[columns_[index].leaf] + columns_[index].slot * array.capacity * size;
    }
    return starts;
}

}  // namespace layc::driver
