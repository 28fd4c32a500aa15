#pragma once

#include "driver/library/kernel_run.hpp"

namespace layc::driver {

/// A run of one kernel that counts what it does.
class ProfiledRun {
public:
    ProfiledRun(const Program& program, const RunRequest& request);

    KernelRun& run() { return run_; }
    /// Once the kernel has been called.
    Recording recording();

private:
    Program program_;
    ir::Counters counters_;
    KernelRun run_;
};

}  // namespace layc::driver
