// Values and places as the emitter sees them: one part for each leaf.
#pragma once

#include <map>

#include "frontend/typed_tree.hpp"
#include "ir/builder.hpp"

namespace layc::frontend {

/// A scalar or a fixed array of them. A whole array with run-time extents is one Part with just its storage.
struct Part {
    ir::Scalar scalar = ir::Scalar::I64;
    /// The inner indices that are still to come.
    std::vector<std::int64_t> extents;
    /// Either the value of every scalar in it, or where they are.
    ir::Value value = ir::Value::None;
    ir::StorageId storage = ir::StorageId::None;
    int leaf = 0;
    ir::Values indices;
    /// The storage is a variable or an array, so a later load may give another value.
    bool may_change = false;
    /// Of an element that may lie across a boundary: the indices as they were given, which a write has to check.
    ir::Values unchecked_indices;
    /// If there is such a condition and it is false, every scalar reads as zero.
    ir::Value exists = ir::Value::None;
    /// Of a whole list: its length, which its items follow. It lies in an array, or else it is empty and has values.
    std::optional<ir::ListRole> list;

    bool is_length() const { return list && list->distance == 0; }
};

using Parts = std::vector<Part>;

/// Some neighbouring leaves of a record. Taking only these keeps the work for `e.x` apart from the width of `e`.
struct LeafRange {
    std::size_t first = 0;
    std::size_t count = std::dynamic_extent;
};

/// As in `body.pos.x`.
std::string leaf_name(const std::string& root, const ir::Leaf& leaf);
/// Gives every part its next inner index.
void narrow(Parts& parts, ir::Value index);

/// Loads, stores and copies parts.
class PartBuilder {
public:
    explicit PartBuilder(ir::Builder& builder) : builder_(builder) {}

    Part scalar(ir::Value value) const { return {.scalar = builder_.type(value).scalar, .value = value}; }
    Parts constant(const typed::Constant& constant);
    /// A new Local for each leaf, but lists stay empty.
    Parts declare(const std::vector<ir::Leaf>& leaves, const std::string& name, bool may_change);
    Parts element(ir::StorageId array, const ir::Values& indices, LeafRange wanted = {}) const;

    /// The scalar at all the remaining indices.
    ir::Value at(const Part& part, const ir::Values& inner);
    /// Loads the scalars. Fixed arrays and lists stay where they are.
    Parts read(Parts parts);
    /// Copies what may change, or with `places` only what a write to those may change. Lists cannot be copied.
    Parts keep(Parts parts, const Parts* places = nullptr);
    /// A part like `shape` whose scalars come from `compute(inner)`.
    Part generate(const Part& shape, const std::function<ir::Value(const ir::Values&)>& compute);
    /// Visits each scalar of a value of this type, in the order of its columns.
    using Visit = std::function<void(std::size_t leaf, const ir::Values& inner)>;
    void for_each_scalar(const std::vector<ir::Record>& records, const ir::DataType& type, const Visit& visit);

    /// That storing the value at the place would keep within an array's limits. These two leave out lists.
    void check_limits(const Parts& place, const Parts& value);
    void store(const Parts& place, const Parts& value);

private:
    ir::Builder& builder_;
    std::map<const ir::Leaf*, ir::StorageId> tables_;
};

}  // namespace layc::frontend
