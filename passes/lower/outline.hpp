#pragma once

#include "ir/builder.hpp"

namespace layc::passes {

/// Moves a region's operations to the end of another function, which gets values and tables of its own for them.
class Outliner {
public:
    Outliner(const ir::Module& module, ir::Function& from, ir::Function& to, ir::Value captures);

    /// The region's arguments become these. Returns the values from around it that it uses, and reads the n-th from 8 n
    /// bytes into `captures`; or, if that is Value::None, adds an argument to the function for each.
    ir::Values move(ir::Region& region, const ir::Values& arguments);

private:
    ir::Value renamed(ir::Value value);
    ir::StorageId renamed(ir::StorageId storage);
    void renew(ir::Values& values);
    void rename(ir::Op& op);

    ir::Function& from_;
    ir::Function& to_;
    ir::Builder entry_;
    ir::Value captures_;
    ir::Values captured_;
    ir::ValueMap values_;
    std::unordered_map<ir::StorageId, ir::StorageId> storages_;
};

/// Adds an empty function that is named after its parent.
ir::Function& add_function(ir::Module& module, const ir::Function& parent, ir::Function::Kind kind, Location location);

/// Makes a Chunk function of each Chunks, and leaves a call of the runtime in its place.
void outline_chunks(ir::Module& module, ir::Function& function);

}  // namespace layc::passes
