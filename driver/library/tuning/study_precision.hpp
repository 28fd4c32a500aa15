#pragma once

#include "driver/library/tuning/bench.hpp"

namespace layc::driver {

/// Stores some float fields ever more narrowly, and measures what that does to the kernel's outputs. Each of `fields`
/// is any run of the names in `Type.path` or `parameter.path`, so `px` stands for `h1.px` and `h2.px`.
reports::Tuning study_precision(const Program& program, const TuneRequest& request,
                                const std::vector<std::string>& fields, double tolerance);

}  // namespace layc::driver
