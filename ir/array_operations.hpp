// Whole-array work and the standard checks, as logical IR, for the front end, passes and host entry points alike.
#pragma once

#include "ir/builder.hpp"

namespace layc::ir {

/// Runs `body` for every index below the extents, the last fastest. The loops are `synthetic`.
void for_each_index(Builder& builder, const Values& extents, bool parallel,
                    const std::function<void(const Values& indices)>& body);
/// The same for constant extents, such as a leaf's.
void for_each_slot(Builder& builder, const std::vector<std::int64_t>& extents,
                   const std::function<void(const Values& indices)>& body);
Values extents_of(Builder& builder, StorageId array);
Values joined(Values first, const Values& second);

Value default_of(Builder& builder, const Leaf& leaf, const Values& inner);
/// Gives the array these extents, and every element its defaults.
void create_array(Builder& builder, StorageId array, const Values& extents);
/// Gives a rank-1 array this length. New elements get their defaults.
void resize_array(Builder& builder, StorageId array, Value length);
/// Gives the element's lists in `to` the lengths that they have in `from`, and calls `copy_scalar(leaf, indices)` for
/// each of its other scalars, items too.
void copy_element(Builder& builder, StorageId from, StorageId to, const Values& element,
                  const std::function<void(int leaf, const Values& indices)>& copy_scalar);
/// Copies between arrays of one element type whose extents are known to be equal, checking limits that only `to` has.
void copy_elements(Builder& builder, StorageId from, StorageId to);

/// Checks an index of any integer type against an i64 extent, and returns it as an i64.
Value checked_index(Builder& builder, Value index, Value extent, const std::string& array_name);
/// Checks a value about to be stored, if the storage is an array and the leaf has limits.
void check_limits(Builder& builder, StorageId storage, int leaf, Value value);

/// The message of a bad index. Its values are the index and the extent.
std::vector<std::string> outside_text(const std::string& array_name);
/// The messages of a failed Allocate, Resize or Append. The first has one value: the first negative extent.
std::vector<std::string> negative_extent_text(const std::string& array_name);
std::vector<std::string> out_of_memory_text(const std::string& array_name);

/// Whether the source lets a store to this leaf fail or round: it has limits, a tolerance, or storage for any slot.
bool stores_can_show(const Module& module, const Storage& storage, int leaf);

}  // namespace layc::ir
