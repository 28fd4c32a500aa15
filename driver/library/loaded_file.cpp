#include "driver/library/loaded_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "formats/batches.hpp"
#include "formats/scalars.hpp"

namespace layc::driver {
namespace {

bool read_alike(const formats::Schema& first, const formats::Schema& second) {
    const auto of_column = [](const formats::Column& column) {
        const formats::Limits limits = column.limits.value_or(formats::Limits{});
        return std::tuple(column.path, column.scalar, column.limits.has_value(), limits.low, limits.high,
                          column.default_value, column.source_name, column.cases, column.is_list);
    };
    const auto of_list = [](const formats::ListField& list) {
        return std::tuple(list.path, list.bound, list.column_count);
    };
    return first.rank == second.rank && std::ranges::equal(first.columns, second.columns, {}, of_column, of_column) &&
           std::ranges::equal(first.lists, second.lists, {}, of_list, of_list);
}

/// The source is null for a column of defaults.
void fill_column(void* target, const void* source, const formats::Column& column, std::size_t count) {
    if (column.is_list) {
        *static_cast<formats::Lists*>(target) = source != nullptr ? *static_cast<const formats::Lists*>(source)
                                                                  : formats::Lists{{}, std::vector<std::size_t>(count)};
    } else if (source != nullptr) {
        std::memcpy(target, source, count * byte_size(column.scalar));
    } else {
        for (std::size_t row = 0; row < count; ++row)
            formats::store(target, row, column.scalar, column.default_value.value_or(0));
    }
}

}  // namespace

void LoadedFile::load(const std::string& path, const formats::Schema& schema, const formats::Progress& progress) {
    if (batches_ && path == path_ && read_alike(schema, schema_)) return;
    std::vector<Part> parts;
    formats::Batches batches;
    formats::BatchRoom room;
    std::vector<std::int64_t> lines;
    const auto start = [&](const formats::Batches& planned) {
        batches = planned;
        room = {schema, batches.capacity};
        return room.pointers();
    };
    const auto take = [&](std::int64_t first, std::int64_t count) {
        parts.push_back({first, count, {schema, count}, lines});
        room.copy_to(parts.back().values.pointers(), count);
    };
    formats::read(path, schema, formats::Receiver{start, take, &lines}, progress);
    path_ = path;
    schema_ = schema;
    batches_ = batches;
    parts_ = std::move(parts);
}

void LoadedFile::hold(const std::string& path, const formats::Schema& schema, const formats::ArrayView& array) {
    path_ = path;
    schema_ = schema;
    batches_ = formats::Batches{array.extents};
    std::int64_t first = 0;
    formats::for_each_batch(array, [&](const std::vector<const void*>& columns, std::size_t count) {
        const auto size = static_cast<std::int64_t>(count);
        const std::vector<void*> targets = parts_.emplace_back(Part{first, size, {schema, size}}).values.pointers();
        for (std::size_t at = 0; at < targets.size(); ++at) {
            const std::vector<formats::Column>& known = array.schema.columns;
            const auto found = std::ranges::find(known, schema.columns[at].path, &formats::Column::path);
            fill_column(targets[at], found == known.end() ? nullptr : columns[found - known.begin()],
                        schema.columns[at], count);
        }
        batches_->capacity = std::max(batches_->capacity, size);
        first += size;
    });
}

void LoadedFile::replay(const formats::Receiver& receiver) {
    const std::vector<void*> targets = receiver.start(*batches_);
    for (Part& part : parts_) {
        part.values.copy_to(targets, part.count);
        try {
            receiver.take(part.first, part.count);
        } catch (const formats::Refusal& refusal) {
            if (!part.lines.empty())
                throw formats::Error(path_, part.lines[refusal.item - part.first], refusal.problem);
            throw formats::Error(path_,
                                 fmt::format("element {}: {}", batches_->position(refusal.item), refusal.problem));
        }
        if (!is_reused_) part = {};
    }
}

void LoadedFile::for_each_length(std::size_t list_column, const std::function<void(std::int64_t)>& visit) const {
    for (const Part& part : parts_) {
        const formats::Lists& lists = part.values.lists(list_column);
        for (std::int64_t row = 0; row < part.count; ++row) visit(std::ssize(lists[row]));
    }
}

}  // namespace layc::driver
