// What --mpi adds to a header: distributed array types, datatypes for records, and the kernels on all ranks.
#pragma once

#include <span>
#include <string>

#include "backends/cpp/dispatch.hpp"
#include "ir/distribution.hpp"

namespace layc::cpp {

/// How the distributed module's functions are compiled and run.
struct RankCode {
    const ir::Module& module;
    bool is_for_gpu = false;
    /// Every Entry function under its identifier_of, with all that it needs.
    std::string functions;
};

/// It follows the ordinary header of the same program and layouts, for a CPU or for a GPU.
std::string print_mpi_part(const RankCode& code, const ir::Distribution& kinds, const std::string& name_space);

}  // namespace layc::cpp
