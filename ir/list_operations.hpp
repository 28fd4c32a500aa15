// Work on one list, as logical IR. New elements of an array always have empty lists.
#pragma once

#include <functional>

#include "ir/builder.hpp"

namespace layc::ir {

struct ListPlace {
    StorageId array = StorageId::None;
    /// The leaf of its length.
    int length = 0;
    /// The element's, and then those of the fixed arrays around the list.
    Values indices;
};

/// The list that an access is to, if its leaf is a length or an item.
std::optional<ListPlace> list_of(const Module& module, const Function& function, const Op& access);

/// Whether an access to a list is the Grow of a `push`, or a Store that fills its item.
bool is_part_of_push(const Module& module, const Function& function, const Op& access);

/// As an i64.
Value list_length(Builder& builder, const ListPlace& list);
/// The i64 must not be above the length that the list has.
void shorten_list(Builder& builder, const ListPlace& list, Value length);
/// Adds unspecified items, and returns the slot of the first.
Value grow_list(Builder& builder, const ListPlace& list, Value count);
/// Adds one, which Stores at the returned slot must fill.
Value push_to_list(Builder& builder, const ListPlace& list);
/// Gives it a length within its bound. Items are unspecified, unless the length is the one that it had.
void reset_list(Builder& builder, const ListPlace& list, Value length);
/// Checks a length of any integer type. New items get their defaults.
void resize_list(Builder& builder, const ListPlace& list, Value length);

/// Leaves no unused slot in the array's arenas.
void compact_lists(Builder& builder, StorageId array);

/// Visits each scalar of the items in these slots.
void for_each_item_scalar(Builder& builder, const ListPlace& list, Value begin, Value end,
                          const std::function<void(int leaf, const Values& indices)>& body);

}  // namespace layc::ir
