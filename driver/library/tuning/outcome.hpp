// All that a run leaves behind, in a form that does not depend on layouts.
#pragma once

#include "driver/library/kernel_run.hpp"
#include "reports/tuning.hpp"

namespace layc::driver {

struct Outcome {
    /// One scalar of a `mut` array's elements, one of the returned value, or one printed number.
    struct Output {
        std::string name;
        ir::Scalar scalar = ir::Scalar::F64;
        std::vector<std::byte> values;
    };

    std::vector<Output> outputs;
    /// What was printed, with `#` for each number.
    std::string words;
};

/// After the last call of a run that can inspect these arrays.
Outcome read_outcome(KernelRun& run, const std::vector<std::string>& arrays, const std::string& printed);

/// Any two NaNs are identical. Outputs of unequal lengths are infinitely far apart.
reports::Deviation deviation_of(const Outcome& outcome, const Outcome& reference);

}  // namespace layc::driver
