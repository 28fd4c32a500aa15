#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "driver/library/adapt/options.hpp"
#include "driver/library/array_argument.hpp"

namespace layc::driver {

class AdaptiveRun;

/// By the name of a parameter.
using LoadedFiles = std::map<std::string, std::shared_ptr<LoadedFile>>;

struct RunRequest {
    std::optional<std::string> kernel;
    std::vector<Assignment> arguments;
    /// `array.path=HEADER`.
    std::vector<Assignment> columns;
    /// `array=FILE`.
    std::vector<Assignment> outputs;
    /// The arrays that will be asked for by `inspect`.
    std::vector<std::string> inspected;
    /// If set, the runs that share it read each data file just once.
    std::shared_ptr<LoadedFiles> loaded;
    Backend backend = Backend::Jit;
    /// With 0, as many as OpenMP offers.
    int threads = 0;
    /// Only for the JIT, and not for `call_while` or `inspect`.
    std::optional<AdaptOptions> adapt;
};

using Milliseconds = std::chrono::duration<double, std::milli>;

struct Output {
    /// Among the kernel's parameters.
    std::size_t position = 0;
    std::string path;
};

/// For each `array=FILE`. If this process `writes` them, it throws the errors that doing so is sure to meet.
std::vector<Output> bind_outputs(const Program& program, const ir::Kernel& kernel, const std::vector<Assignment>& given,
                                 bool writes = true);

/// One kernel with its data, ready to be called.
class KernelRun {
public:
    /// Checks the whole request, then compiles the kernel and reads its data. The program must outlive this, and is
    /// of no other use afterwards.
    KernelRun(Program& program, const RunRequest& request);

    /// Calls the kernel this many times on the same inputs, and gives the time of each call. Only the first prints.
    std::vector<Milliseconds> call(int times);
    using WantsMore = std::function<bool(const std::vector<Milliseconds>& so_far)>;
    /// The same, at least once, with the first call printing to `output`.
    std::vector<Milliseconds> call_while(std::FILE* output, const WantsMore& wants_more);
    void call_quietly();

    const std::optional<Value>& result() const { return result_; }

    /// Ends the run: prints the returned value and writes the outputs, leaving it to the caller to commit them.
    void write_results(formats::OutputFiles& files);

    /// An array that the request named for this, after the last call and before `write_results`.
    formats::ArrayView inspect(const std::string& array);

private:
    void prepare_arguments(ir::Module& module, const ir::Kernel& kernel, std::vector<Argument> arguments,
                           Backend backend);
    std::vector<ArrayArgument*> arrays();
    Milliseconds call_once(std::FILE* output);

    /// It outlives the arrays, which may be on its device.
    std::optional<Runner> runner_;
    std::string function_;
    std::shared_ptr<AdaptiveRun> adaptive_;
    /// One for each parameter.
    std::vector<std::variant<Value, ArrayArgument>> arguments_;
    std::optional<Value> result_;
    std::vector<Output> outputs_;
    /// The positions of parameters, by name.
    std::map<std::string, std::size_t> inspected_;
};

}  // namespace layc::driver
