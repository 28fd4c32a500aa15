#pragma once

#include "driver/library/tuning/bench.hpp"

namespace layc::driver {

/// Measures the program's own layouts, and then those that the cost model likes best for this data.
reports::Tuning tune_layouts(const Program& program, const TuneRequest& request);

}  // namespace layc::driver
