// The arenas of one function's arrays, and the words by which lists find their runs in them.
#pragma once

#include <map>

#include "ir/list_operations.hpp"

namespace layc::passes::lists {

/// The slots of an arena that a list holds, as i64s. Its items from the first that is not inline are there.
struct Run {
    ir::Value start;
    ir::Value capacity;
};

class Arenas {
public:
    /// Gives each array of the function a storage for each of its arenas.
    Arenas(ir::Module& module, ir::Function& function);

    /// Of an array; none for other storages.
    const std::vector<ir::ListLayout>& lists(ir::StorageId storage) const;
    const ir::ListLayout& layout(const ir::ListPlace& list) const;
    ir::StorageId arena(ir::StorageId array, const ir::ListLayout& list) const {
        return arenas_.at(array)[*list.arena];
    }
    const std::vector<ir::StorageId>& arenas(ir::StorageId array) const { return arenas_.at(array); }

    Run load_run(ir::Builder& builder, const ir::ListPlace& list) const;
    void store_run(ir::Builder& builder, const ir::ListPlace& list, Run run) const;
    /// Empties the lists of a rank-1 array's elements from this one on. Elements past its end must be like that, so
    /// that an array is valid at every moment as it grows.
    void empty_from(ir::Builder& builder, ir::StorageId array, ir::Value first, bool in_parallel) const;

private:
    const ir::Module& module_;
    const ir::Function& function_;
    std::map<ir::StorageId, std::vector<ir::StorageId>> arenas_;
};

/// Copies elements between arrays of rank 1 that have the same leaves, or within one.
void copy_slots(ir::Builder& builder, ir::StorageId from, ir::Value source, ir::StorageId to, ir::Value target,
                ir::Value count);

/// A new array of this function, with a plane for each leaf and no memory yet.
ir::StorageId scratch_array(ir::Module& module, ir::Function& function, std::string name, std::vector<ir::Leaf> leaves,
                            int rank = 1);

/// On a device, adds to the first element of an array of i64s and gives what it was.
ir::Value fetch_and_add(ir::Builder& builder, ir::StorageId counter, ir::Value count);

}  // namespace layc::passes::lists
