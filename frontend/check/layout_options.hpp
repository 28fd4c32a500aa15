// The words on one line of a layout.
#pragma once

#include "frontend/check/storage_options.hpp"

namespace layc::frontend {

struct LayoutOptions {
    std::optional<ir::Arrangement> arrangement;
    std::optional<ir::Order> order;
    /// Each for another kind of leaf.
    std::vector<StorageOption> storage;
    int key_bits = 0;
    Location sliced_at;
    std::optional<ir::Slots> slots;
    Location slots_at;
    /// `inline(all)` is max_list_length.
    std::optional<std::int64_t> inline_slots;
    Location inline_at;
    bool is_streaming = false;
    /// The storage is left to the compiler, although there is an arrangement.
    bool is_inferred = false;
    bool is_valid = true;
};

/// The array type is null if it has an error.
LayoutOptions read_layout_options(const std::vector<ast::LayoutOption>& written, const ir::ArrayType* array,
                                  bool is_in_braces, Declarations& declarations);

}  // namespace layc::frontend
