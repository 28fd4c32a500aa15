#pragma once

#include <map>

#include "analysis/effects.hpp"
#include "passes/gpu/launches.hpp"

namespace layc::passes::gpu {

/// The inner loops that all iterations of a parallel loop walk alike, reading the same elements. A block loads a tile
/// of those into shared memory, each thread one element, and then every thread goes through the tile.
///
/// Threads that have no iteration help to load, so nothing may be written or checked until the last such loop is done.
class Tiles {
public:
    Tiles(const ir::Function& function, const ir::Op& loop);

    bool empty() const { return walks_.empty(); }
    /// Of shared memory.
    std::int64_t bytes_per_thread() const;

    /// The tiles start at this offset in shared memory.
    void run_loop(ir::Builder& device, const Thread& thread, ir::Value offset) const;

private:
    struct Field {
        /// A load, and the arithmetic on it alone that the loading thread does for all.
        std::vector<const ir::Op*> steps;
        std::int64_t bytes = 0;
        /// In an element of the tile.
        std::int64_t offset = 0;

        ir::Value value() const { return steps.back()->result(); }
    };

    struct Walk {
        std::vector<Field> fields;
        std::int64_t element_bytes = 0;
    };

    static Walk plan_walk(const ir::Function& function, const ir::Op& inner, const analysis::Effects& all,
                          const std::set<ir::Value>& inside);
    static void walk_in_tiles(ir::Builder& device, const Thread& thread, ir::Value offset, const ir::Op& inner,
                              const Walk& walk, ir::ValueMap& map);

    const ir::Op& loop_;
    std::map<const ir::Op*, Walk> walks_;
};

}  // namespace layc::passes::gpu
