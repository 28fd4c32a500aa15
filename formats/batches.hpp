// Elements on their way between a file and an array, a few thousand at a time.
#pragma once

#include "formats/formats.hpp"

namespace layc::formats {

std::int64_t element_count(const Extents& extents);

Batches plan_batches(const Schema& schema, const Extents& extents, bool is_column_major = false);

/// For a batch from a format that holds no lists.
void leave_lists_empty(const Schema& schema, const std::vector<void*>& memory, std::int64_t count);

/// Calls `visit(columns, count)` for one run of the array's elements after another.
void for_each_batch(const ArrayView& array,
                    const std::function<void(const std::vector<const void*>& columns, std::size_t count)>& visit);

}  // namespace layc::formats
