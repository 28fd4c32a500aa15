// What the layout cost model charges, in cycles. `benchmarks/run selection` shows how well these rank layouts.
#pragma once

#include <optional>

#include "ir/layout_plan.hpp"
#include "ir/machine.hpp"

namespace layc::analysis {

struct MemoryPrices {
    /// The bytes that move together.
    double line = 0;
    /// A byte of a sweep.
    double streamed_byte = 0;
    /// A line that nothing foresaw, and one that lies just after such a line.
    double missed_line = 0;
    double next_line = 0;
    /// The sweeps that run at full speed at once.
    double streams = 0;
};

/// Of data that takes this many bytes in all; with none, more than any cache holds.
MemoryPrices memory_prices(const ir::Machine& machine, std::optional<double> footprint);

/// What a miss adds in one of the three caches, or at level 3 in the TLB. Prefetchers foresee those of a sweep.
double miss_price(const ir::Machine& machine, std::size_t level, bool is_foreseen);

struct AccessPrices {
    /// The iterations that run together.
    int lanes = 1;
    double instruction = 0;
    /// For each lane, where the lanes are not side by side in memory.
    double gathered = 0;
    double scattered = 0;
    /// Changing some bits of a word that other threads may be changing.
    double contended = 0;
    double mispredicted_branch = 0;
};

AccessPrices access_prices(const ir::Machine& machine);

/// The instructions that turn a register of codes into values, or the reverse. Unpacking bit fields is extra.
double coding_instructions(const ir::Leaf& leaf, const ir::Encoding& encoding, bool encodes);

}  // namespace layc::analysis
