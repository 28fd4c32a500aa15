#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "driver/library/backend.hpp"

namespace layc::driver {

/// Calls the Entry functions of a loaded program.
class Runner {
public:
    /// With 0 threads, as many as OpenMP offers. The program must outlive this.
    Runner(Program& program, Backend backend, int threads);
    /// Compiles just in time a checked module with layouts. The sources, which errors quote, must outlive this.
    Runner(ir::Module module, const passes::Options& options, int threads, const Sources& sources = no_sources);

    void prepare(const std::string& function, std::vector<void*> arguments) const {
        executable_->prepare(function, arguments.data());
    }
    /// `print` writes to `output`. A run error throws LocatedError.
    void call(const std::string& function, std::vector<void*> arguments, std::FILE* output = stdout,
              lay::Ranks* ranks = nullptr) const;
    lay::DeviceMemory* device() const { return executable_->device(); }

private:
    inline static const Sources no_sources;

    const Sources& sources_;
    std::unique_ptr<Executable> executable_;
    int threads_;
};

}  // namespace layc::driver
