#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/builder.hpp"

namespace layc::passes {

/// Operations in the order in which they run.
using Operations = std::vector<const ir::Op*>;

Operations operations_between(ir::Builder::Position first, ir::Builder::Position last);
/// The values that the operations use and do not define.
ir::Values inputs_of(const Operations& operations);
/// Whether it gives only values, and holds no loop.
bool is_pure(const ir::Op& op);
/// The Loads among and inside the operations.
Operations loads_in(const Operations& operations);
void clone_all(ir::Builder& builder, const Operations& operations, ir::ValueMap& map);
/// What the map makes of a value, or the value itself.
ir::Value mapped(const ir::ValueMap& map, ir::Value value);

/// Finds how a nest computes a value, so that a pass which tears the nest apart can compute it again elsewhere.
class Recomputer {
public:
    explicit Recomputer(const ir::Op& nest);

    /// What computes the wanted values from the given ones and those outside the nest, if all of it is pure.
    /// Whether its Loads would still read the same is the caller's to know.
    std::optional<Operations> slice(const ir::Values& wanted, const ir::Values& given) const;
    /// Builds the slice from the values that the map holds, which must exist, and adds to the map.
    void emit(ir::Builder& builder, const ir::Values& wanted, ir::ValueMap& map) const;
    ir::Value emit(ir::Builder& builder, ir::Value wanted, ir::ValueMap& map) const;

private:
    struct Definition {
        /// Null for the argument of a region.
        const ir::Op* op = nullptr;
        int position = 0;
    };

    std::unordered_map<ir::Value, Definition> definitions_;
};

}  // namespace layc::passes
