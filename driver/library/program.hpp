#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/library/errors.hpp"
#include "driver/library/profile_file.hpp"
#include "frontend/frontend.hpp"
#include "passes/distribute/distribute.hpp"
#include "passes/pipeline.hpp"

namespace layc::driver {

/// Where the library says things that are not errors. Each may be left empty.
struct Listener {
    /// Rendered warnings of a program without errors.
    std::function<void(const std::string& text)> warnings;
    /// A step that has just ended.
    std::function<void(std::string_view step)> finished;
    /// How much of a data file has been read, from 0 to 1. It ends with 1, after a failure too.
    std::function<void(const std::string& path, double fraction)> progress;
};

/// A program without errors, on its way from logical IR to memory IR.
class Program {
public:
    /// Translates and checks all of it. Throws LocatedError with every diagnostic.
    Program(const frontend::Request& request, passes::Options options, Listener listener = {},
            const std::vector<Recording>& recordings = {});

    // These four start again from the program as it was written, however far this one has come.
    Program afresh() const { return {*this, recordings_, false}; }

    /// With this profile in place of any other.
    Program with_profile(const Recording& recording) const;
    /// With two more parameters to each kernel, in which it counts what it does.
    Program instrumented() const;
    /// With these layouts, each as `--layout` takes it, in place of its own.
    Program with_layouts(const std::vector<std::string>& layouts) const;

    ir::Module& module() { return module_; }
    const ir::Module& module() const { return module_; }
    /// Fresh from the front end.
    const ir::Module& written() const { return *written_; }
    const Sources& sources() const { return sources_; }
    const std::vector<std::string>& dependencies() const { return dependencies_; }
    const std::vector<Finding>& warnings() const { return warnings_; }
    ir::Target target() const { return options_.machine.target; }
    const Listener& listener() const { return listener_; }
    const passes::Options& options() const { return options_; }
    const std::vector<Recording>& recordings() const { return recordings_; }
    /// For each kernel of an instrumented program, the counters that it starts from.
    const std::vector<ir::Counters>& counters() const { return counters_; }

    /// The kernel of this name or, given none, the only one or `main`.
    const ir::Kernel& select_kernel(const std::optional<std::string>& name) const;

    /// With the lengths of the lists in the data that it is about to get, where those are known.
    void choose_layouts(ir::KnownLengths loaded = {});
    /// Drops the other kernels, so that no time is spent on them. Layouts that were chosen stay.
    void keep_only(const ir::Kernel& kernel);
    /// For MPI, once layouts are chosen. Throws LocatedError with every diagnostic.
    ir::Distribution distribute(const passes::RankOptions& options);
    void settle_storage();
    void compile();

    /// Tells the listener.
    void finished(std::string_view step) const;

private:
    Program(const Program& original, std::vector<Recording> recordings, bool is_instrumented);
    void apply_profile(Diagnostics& diagnostics);

    frontend::Request request_;
    passes::Options options_;
    Listener listener_;
    Sources sources_;
    ir::Module module_;
    std::shared_ptr<const ir::Module> written_;
    std::vector<Recording> recordings_;
    std::vector<ir::Counters> counters_;
    std::vector<std::string> dependencies_;
    std::vector<Finding> warnings_;
};

}  // namespace layc::driver
