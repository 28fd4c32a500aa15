#pragma once

#include "migrate/options.hpp"

namespace layc::migrate {

struct Outputs {
    std::string result;
    /// Warnings and remarks, for stderr.
    std::string remarks;
};

/// Does what the options ask. It throws a `Failure`, having changed no file, if that cannot be done safely.
Outputs migrate(const Options& options);

}  // namespace layc::migrate
