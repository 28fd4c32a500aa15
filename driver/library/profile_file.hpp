// The profile file, which <lay/profile.hpp> writes too: JSON with a version and the counters of each kernel.
#pragma once

#include <string>
#include <vector>

#include "ir/counters.hpp"

namespace layc::driver {

/// Counters, with where they came from.
struct Recording {
    std::string name;
    std::vector<ir::Counters> kernels;
};

Recording read_profile_file(const std::string& path);
std::string profile_file_text(const std::vector<ir::Counters>& kernels);

}  // namespace layc::driver
