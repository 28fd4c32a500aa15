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
    std::size_t bytes = 1;
    for (const Column& column : schema.columns) bytes += byte_size(column.scalar);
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

Extents read(const std::string& path, const Schema& schema, const Allocate& allocate, const Progress& progress) {
    Batches batches;
    std::vector<void*> whole;
    std::vector<std::vector<char>> buffers;
    const auto start = [&](const Batches& planned) {
        batches = planned;
        whole = allocate(batches.extents);
        std::vector<void*> starts;
        for (const Column& column : schema.columns) {
            starts.push_back(buffers.emplace_back(batches.capacity * byte_size(column.scalar)).data());
        }
        return starts;
    };
    const auto take = [&](std::int64_t first, std::int64_t count) {
        for (std::size_t leaf = 0; leaf < whole.size(); ++leaf) {
            if (whole[leaf] == nullptr) continue;
            const Scalar scalar = schema.columns[leaf].scalar;
            if (!batches.is_column_major) {
                std::copy_n(buffers[leaf].data(), count * byte_size(scalar),
                            static_cast<char*>(whole[leaf]) + first * byte_size(scalar));
                continue;
            }
            for (std::int64_t item = 0; item < count; ++item) {
                store(whole[leaf], batches.position(first + item), scalar, load(buffers[leaf].data(), item, scalar));
            }
        }
    };
    read(path, schema, Receiver{start, take}, progress);
    return batches.extents;
}

}  // namespace layc::formats
