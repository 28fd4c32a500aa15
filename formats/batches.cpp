#include "formats/batches.hpp"

#include <algorithm>
#include <numeric>

#include "formats/files.hpp"
#include "formats/scalars.hpp"

namespace layc::formats {

std::int64_t element_count(const Extents& extents) {
    if (std::ranges::count(extents, 0) != 0) return 0;
    return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies<>());
}

std::int64_t Batches::position(std::int64_t item) const {
    if (!is_column_major) return item;
    std::int64_t position = 0;
    for (const std::int64_t extent : extents) {
        position = position * extent + item % extent;
        item /= extent;
    }
    return position;
}

Batches plan_batches(const Schema& schema, const Extents& extents, bool is_column_major) {
    constexpr std::size_t typical_list_bytes = 256;
    std::size_t bytes = 1;
    for (const Column& column : schema.columns) bytes += column.is_list ? typical_list_bytes : byte_size(column.scalar);
    // Wide elements get more than a chunk, since a file in Fortran order takes a seek for each column of a batch.
    const std::size_t capacity =
        std::max(chunk_size / bytes, std::clamp<std::size_t>(32 * chunk_size / bytes, 1, 4096));
    return {extents, std::min(static_cast<std::int64_t>(capacity), element_count(extents)),
            is_column_major && extents.size() > 1};
}

void for_each_batch(const ArrayView& array,
                    const std::function<void(const std::vector<const void*>& columns, std::size_t count)>& visit) {
    const std::int64_t total = element_count(array.extents);
    if (total == 0) return;
    if (!array.fetch) return visit(array.columns, static_cast<std::size_t>(total));
    const std::int64_t capacity = plan_batches(array.schema, array.extents).capacity;
    for (std::int64_t first = 0; first < total; first += capacity) {
        const std::int64_t count = std::min(capacity, total - first);
        visit(array.fetch(first, count), static_cast<std::size_t>(count));
    }
}

BatchRoom::BatchRoom(const Schema& schema, std::int64_t capacity) {
    for (const Column& column : schema.columns) {
        const std::size_t size = column.is_list ? 0 : byte_size(column.scalar);
        columns_.push_back({size, std::vector<char>(capacity * size)});
    }
}

std::vector<void*> BatchRoom::pointers() {
    std::vector<void*> starts;
    for (Values& values : columns_)
        starts.push_back(values.size == 0 ? static_cast<void*>(&values.lists) : values.bytes.data());
    return starts;
}

void BatchRoom::copy_to(const std::vector<void*>& targets, std::int64_t count) const {
    for (std::size_t index = 0; index < columns_.size(); ++index) {
        const Values& values = columns_[index];
        if (values.size == 0) *static_cast<Lists*>(targets[index]) = values.lists;
        if (targets[index] != nullptr)
            std::copy_n(values.bytes.data(), count * values.size, static_cast<char*>(targets[index]));
    }
}

void leave_lists_empty(const Schema& schema, const std::vector<void*>& memory, std::int64_t count) {
    for (std::size_t leaf = 0; leaf < memory.size(); ++leaf) {
        if (schema.columns[leaf].is_list) static_cast<Lists*>(memory[leaf])->ends.assign(count, 0);
    }
}

Receiver filling(const Schema& schema, Allocate allocate) {
    struct State {
        Batches batches;
        std::vector<void*> whole;
        BatchRoom room;
    };
    const auto state = std::make_shared<State>();
    const auto start = [&schema, state, allocate = std::move(allocate)](const Batches& batches) {
        *state = {batches, allocate(batches.extents), {schema, batches.capacity}};
        return state->room.pointers();
    };
    const auto take = [&schema, state](std::int64_t first, std::int64_t count) {
        auto& [batches, whole, room] = *state;
        const std::vector<void*> buffers = room.pointers();
        for (std::size_t leaf = 0; leaf < whole.size(); ++leaf) {
            if (whole[leaf] == nullptr) continue;
            const Scalar scalar = schema.columns[leaf].scalar;
            if (!batches.is_column_major) {
                std::copy_n(static_cast<const char*>(buffers[leaf]), count * byte_size(scalar),
                            static_cast<char*>(whole[leaf]) + first * byte_size(scalar));
                continue;
            }
            for (std::int64_t item = 0; item < count; ++item) {
                store(whole[leaf], batches.position(first + item), scalar, load(buffers[leaf], item, scalar));
            }
        }
    };
    return {start, take};
}

}  // namespace layc::formats
