#include "driver/library/data_files.hpp"

#include <fmt/core.h>

#include "driver/library/errors.hpp"
#include "driver/library/loaded_file.hpp"

namespace layc::driver {
namespace {

formats::Scalar file_scalar(ir::Scalar scalar) {
    static_assert(static_cast<int>(ir::Scalar::F64) == static_cast<int>(formats::Scalar::F64));
    return static_cast<formats::Scalar>(scalar);
}

}  // namespace

ir::Bits parse_scalar(const Value& value, const ir::Column& column, const std::string& name, const std::string& text) {
    if (text.empty()) throw Error(fmt::format("{}=: the value is empty", name));
    const formats::ParsedCell cell =
        formats::parse_cell(text, {.scalar = file_scalar(value.scalar(column)), .cases = value.cases(column)});
    if (!cell.value) throw Error(fmt::format("{}={}: {}", name, text, cell.problem));
    return *cell.value;
}

FileColumns::FileColumns(const ir::Module& module, const ir::Kernel::Parameter& parameter) {
    const ir::ArrayType& type = module.array_types[*parameter.array_type];
    schema_ = {.rank = type.rank, .name = parameter.field.name};
    for (ir::Column& column : ir::columns_of(module.records, type.element.type)) {
        const ir::Leaf& leaf = type.leaves[column.leaf];
        if (leaf.is_length()) {
            schema_.lists.push_back({column.path, leaf.list->bound, columns_.size()});
            length_leaves_.push_back(column.leaf);
            continue;
        }
        if (leaf.is_item()) {
            column.path.erase(schema_.lists.back().path.size(), std::string_view("[0]").size());
            ++schema_.lists.back().column_count;
        }
        columns_.push_back(column);
        formats::Column described{.path = column.path, .scalar = file_scalar(leaf.scalar), .is_list = leaf.is_item()};
        if (leaf.limits) described.limits = {leaf.limits->low, leaf.limits->high};
        if (!leaf.defaults.empty()) described.default_value = leaf.default_at(column.slot);
        if (leaf.named_type) {
            const ir::Record& named = module.records[*leaf.named_type];
            described.cases = named.cases;
            // No other program's file has the words of an extern value.
            if (named.external) described.default_value = 0;
        }
        schema_.columns.push_back(std::move(described));
    }
}

formats::Schema FileColumns::schema_for(const DataFile& file) const {
    formats::Schema schema = schema_;
    schema.has_column_option = file.has_column_option;
    for (const auto& [index, header] : file.named_columns) schema.columns[index].source_name = header;
    return schema;
}

void FileColumns::with_progress(const DataFile& file, const Listener& listener, const Reading& reading) const {
    const auto progress = [&](double fraction) {
        if (listener.progress) listener.progress(file.path, fraction);
    };
    try {
        reading(schema_for(file), progress);
    } catch (...) {
        progress(1);
        throw;
    }
    progress(1);
}

void FileColumns::read(const DataFile& file, HostArray& array, const std::vector<bool>& kept,
                       const Listener& listener) const {
    const formats::Allocate allocate = [&](const formats::Extents& extents) {
        array.allocate(extents);
        std::vector<void*> starts = pointers(array);
        for (std::size_t index = 0; index < starts.size(); ++index) {
            if (!kept[columns_[index].leaf]) starts[index] = nullptr;
        }
        return starts;
    };
    read(file, formats::filling(schema_, allocate), listener);
}

void FileColumns::read(const DataFile& file, const formats::Receiver& receiver, const Listener& listener) const {
    with_progress(file, listener, [&](const formats::Schema& schema, const formats::Progress& progress) {
        if (!file.loaded) return formats::read(file.path, schema, receiver, progress);
        file.loaded->load(file.path, schema, progress);
        file.loaded->replay(receiver);
    });
}

std::map<int, ir::ListLengths> FileColumns::list_lengths(DataFile& file, const Listener& listener) const {
    std::map<int, ir::ListLengths> lengths;
    if (schema_.lists.empty()) return lengths;
    if (!file.loaded) file.loaded = std::make_shared<LoadedFile>(false);
    with_progress(file, listener, [&](const formats::Schema& schema, const formats::Progress& progress) {
        file.loaded->load(file.path, schema, progress);
    });
    for (std::size_t list = 0; list < schema_.lists.size(); ++list) {
        ir::ListLengths& counts = lengths[length_leaves_[list]];
        file.loaded->for_each_length(schema_.lists[list].first_column,
                                     [&](std::int64_t length) { counts.add(length); });
    }
    return lengths;
}

std::vector<void*> FileColumns::pointers(const HostArray& host) const {
    const lay::Array& array = host.descriptor();
    std::vector<void*> starts(columns_.size());
    if (array.blocks == nullptr) return starts;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
        const auto size = static_cast<std::int64_t>(formats::byte_size(schema_.columns[index].scalar));
        starts[index] = array.blocks[columns_[index].leaf] + columns_[index].slot * array.capacity * size;
    }
    return starts;
}

}  // namespace layc::driver
