#pragma once

#include <chrono>
#include <optional>

#include "driver/library/array_argument.hpp"

namespace layc::driver {

struct RunRequest {
    std::optional<std::string> kernel;
    std::vector<Assignment> arguments;
    /// `array.path=HEADER`.
    std::vector<Assignment> columns;
    /// `array=FILE`.
    std::vector<Assignment> outputs;
    Backend backend = Backend::Jit;
    /// With 0, as many as OpenMP offers.
    int threads = 0;
};

using Milliseconds = std::chrono::duration<double, std::milli>;

/// One kernel with its data, ready to be called.
class KernelRun {
public:
    /// Checks the whole request, then compiles the kernel and reads its data. The program must outlive this, and is
    /// of no other use afterwards.
    KernelRun(Program& program, const RunRequest& request);

    /// Calls the kernel this many times on the same inputs, and gives the time of each call. Only the first prints.
    std::vector<Milliseconds> call(int times);

    /// Ends the run: prints the returned value and writes the outputs.
    void write_results();

private:
    void prepare_outputs(const Program& program, const ir::Kernel& kernel, const std::vector<Assignment>& outputs);
    void prepare_arguments(ir::Module& module, const ir::Kernel& kernel, std::vector<Argument> arguments,
                           Backend backend);
    std::vector<ArrayArgument*> arrays();

    /// It outlives the arrays, which may be on its device.
    std::optional<Runner> runner_;
    std::string function_;
    /// One for each parameter.
    std::vector<std::variant<Value, ArrayArgument>> arguments_;
    std::optional<Value> result_;
    /// A parameter's position and a path.
    std::vector<std::pair<std::size_t, std::string>> outputs_;
};

}  // namespace layc::driver
