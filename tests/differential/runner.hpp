// Compares compiled programs with the interpreter on the front end's own IR.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "passes/pipeline.hpp"
#include "tests/differential/program.hpp"

namespace layc::differential {

struct Configuration {
    /// `Name = layout` for each array type.
    std::vector<std::string> layouts;
    ir::Target target = ir::Target::Scalar;
    passes::Vectorize vectorize = passes::Vectorize::Always;
    /// Without checks only the runs that have no error are compared.
    bool checked = true;
    bool optimizes_size = false;
    /// Otherwise the memory IR is only interpreted, which saves most of the time.
    bool uses_jit = true;
    /// For the CUDA target.
    bool is_emulated = true;
    /// The JIT runs on one thread, and on this many.
    int threads = 3;
    /// If set, the seed of a profile of random counts. It may sway any choice, and no result.
    std::optional<std::uint64_t> profile;
    /// If set, this `layc` runs the program through the C++ back end.
    std::string layc;
};

/// One for each target of the CPU or one for the GPU, and otherwise random.
std::vector<Configuration> configurations(const Program& program, std::uint64_t seed, const std::string& layc,
                                          bool is_for_gpu);
std::string to_string(const Configuration& configuration);

struct Failure {
    enum class Kind { Rejected, Mismatch, InternalError, Crash };

    Kind kind = Kind::Crash;
    /// Where it happened: indices into the configurations and into the program's sizes.
    int configuration = 0;
    std::optional<int> sizes;
    std::string details;
};

/// The first failure, if any. It works in a child process.
std::optional<Failure> compare(const Program& program, const std::vector<Configuration>& configurations);

/// Says after which pass the interpreter first gives another result for the program's first sizes.
std::string blame(const Program& program, const Configuration& configuration);

/// Fills the parser's caches once, for child processes to inherit.
void warm_up(const Program& program);

}  // namespace layc::differential
