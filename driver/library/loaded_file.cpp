#include "driver/library/loaded_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace layc::driver {
namespace {

constexpr std::int64_t replayed_batch = 1024;

void copy_items(const LoadedFile& loaded, const formats::Schema& schema, const std::vector<void*>& targets,
                std::int64_t first, std::int64_t count) {
    for (std::size_t index = 0; index < targets.size() && count > 0; ++index) {
        const std::size_t size = formats::byte_size(schema.columns[index].scalar);
        if (targets[index] != nullptr) std::memcpy(targets[index], &loaded.columns[index][first * size], count * size);
    }
}

}  // namespace

void load_once(const DataFile& file, const formats::Schema& schema, const formats::Progress& progress) {
    LoadedFile& loaded = *file.loaded;
    if (!loaded.extents.empty()) return;
    const formats::Allocate allocate = [&](const formats::Extents& extents) {
        std::vector<void*> starts;
        starts.reserve(schema.columns.size());
        for (const formats::Column& column : schema.columns) {
            starts.push_back(
                loaded.columns.emplace_back(ir::product(extents) * formats::byte_size(column.scalar)).data());
        }
        return starts;
    };
    loaded.extents = formats::read(file.path, schema, allocate, progress);
}

void replay(const DataFile& file, const formats::Schema& schema, const formats::Allocate& allocate) {
    copy_items(*file.loaded, schema, allocate(file.loaded->extents), 0, ir::product(file.loaded->extents));
}

void replay(const DataFile& file, const formats::Schema& schema, const formats::Receiver& receiver) {
    const std::int64_t items = ir::product(file.loaded->extents);
    const std::int64_t capacity = std::min(items, replayed_batch);
    const std::vector<void*> targets = receiver.start({file.loaded->extents, capacity});
    try {
        for (std::int64_t first = 0; first < items; first += capacity) {
            const std::int64_t count = std::min(capacity, items - first);
            copy_items(*file.loaded, schema, targets, first, count);
            receiver.take(first, count);
        }
    } catch (const formats::Refusal& refusal) {
        throw formats::Error(file.path, fmt::format("element {}: {}", refusal.item, refusal.problem));
    }
}

}  // namespace layc::driver
