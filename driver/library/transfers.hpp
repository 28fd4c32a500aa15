// Small functions that make an array and move its values to and from plain columns. They are IR, lowered like any
// kernel, so that the driver knows no addresses but those of `soa`.
#pragma once

#include <string>
#include <vector>

#include "driver/library/host_array.hpp"
#include "ir/module.hpp"

namespace layc::driver {

/// A plain run of values for each scalar of the element.
ir::Layout columns_layout(const ir::ArrayType& type);
/// Whether the type's memory is just that.
bool lies_as_columns(const ir::Module& module, int array_type);

/// The lists of a batch, as i64s. For each element, length leaf and slot of that leaf in turn there is a length, and
/// then each item's scalars as Bits, by leaf and slot.
ir::Layout words_layout();
/// An array with that layout in memory that it does not own.
HostArray borrowed_words(std::string name, std::span<ir::Bits> words);

/// For each leaf of the kernel's array parameter at this position, whether the kernel can see what it held at first.
std::vector<bool> leaves_read(const ir::Module& module, const ir::Kernel& kernel, std::size_t position);

// Each of these adds an Entry function for an array parameter, and returns its name.

/// (array, i64[rank] extents) gives the array those extents, and every element its defaults.
std::string add_creation(ir::Module& module, const ir::Kernel::Parameter& parameter);

/// (array, batch, i64 first, i64[rank, 3] axes, i64 result) stores the batch, a rank-1 array that lies as columns,
/// from item `first` on. An axis gives an item the index `item / a % b + c`. The result is the last item that it tried.
/// Leaves that are not `kept` are only checked, unless they are in lists. If the element has lists, their words come
/// last.
std::string add_import(ir::Module& module, const ir::Kernel::Parameter& parameter, const std::vector<bool>& kept);
/// Takes the same, and fills the batch.
std::string add_export(ir::Module& module, const ir::Kernel::Parameter& parameter);

/// (array, words, i64[] numbers) adds to the words one scalar of some elements, or `stores` them there, but only if
/// all fit. The numbers are the first row-major position, the one after the last, and the leaf's inner indices. For an
/// item, an element's words are its list's length and then that scalar of each item.
std::string add_column_transfer(ir::Module& module, const ir::Kernel::Parameter& parameter, int leaf, bool stores);
/// (array) fails unless every value in memory that others have written is within its limits. The layout is plain.
std::string add_validation(ir::Module& module, const ir::Kernel::Parameter& parameter);

}  // namespace layc::driver
