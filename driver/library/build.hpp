#pragma once

#include "driver/library/adapt/variants.hpp"
#include "driver/library/array_kind.hpp"

namespace layc::driver {

using ArrayKinds = std::vector<std::shared_ptr<const ArrayKind>>;

/// Kernels that are compiled just in time, and the arrays that they take.
struct Build {
    /// It has a kind for each of the first array types: the one in `known`, if their arrays lie alike.
    Build(Variant variant, std::size_t type_count, const ArrayKinds& known, int threads, const Sources& sources);

    ArrayKinds kinds;
    /// If it is instrumented, the zeros that each kernel starts from.
    std::vector<ir::Counters> counters;
    Runner runner;
};

}  // namespace layc::driver
