// What each command of layc is given. Each has its own file, and throws the errors of driver/library/errors.hpp.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "driver/library/kernel_run.hpp"
#include "driver/library/output_files.hpp"

namespace layc::driver {

/// What every command that compiles a program takes.
struct CompileOptions {
    frontend::Request request;
    /// This processor's, if none.
    std::optional<ir::Target> target;
    /// The rest of a list of targets, for processors that lack that one. The widest is first.
    std::vector<ir::Target> fallbacks;
    /// In bytes, from the nearest level on. If none, this processor's for its own target, and else typical ones.
    std::optional<std::array<std::int64_t, 3>> caches;
    bool optimizes_size = false;
    bool unchecked = false;
    passes::Vectorize vectorize = passes::Vectorize::WherePaying;
    bool verify = false;
    std::vector<std::string> print_after;
    bool verbose = false;
    std::vector<std::string> profiles;
    /// Only for `build` and `run`.
    bool uses_mpi = false;
    std::int64_t ghost_depth = 0;
    /// It leaves warnings, logs and progress to another process.
    bool is_silent = false;
    /// See passes::Options.
    const std::uint64_t* interrupt = nullptr;
};

/// Of a list of targets, keeps the first that this processor runs.
CompileOptions for_this_processor(CompileOptions options);

ir::Machine machine_for(const CompileOptions& options);
passes::Options pass_options(const CompileOptions& options);
Listener stderr_listener(const CompileOptions& options);
std::vector<Recording> read_profiles(const CompileOptions& options);

/// The checked program, with its warnings, dumps, log and progress going to stderr.
Program open_program(const CompileOptions& options);

enum class Emit { Header, Ir, Llvm, Assembly, Cuda, Ptx };

struct BuildCommand {
    CompileOptions compile;
    std::string output{standard_output};
    Emit emit = Emit::Header;
    /// If empty, from the program's name.
    std::string name_space;
    std::optional<std::string> depfile;
    /// For a CUDA header: the target whose layouts the host's arrays have. This processor's, if none.
    std::optional<ir::Target> host_target;
    /// Declarations that replace layouts for the host alone.
    std::vector<std::string> host_layouts;
    /// 90 for sm_90.
    int gpu = 75;
    bool is_instrumented = false;
    bool is_standalone = false;
};

struct CheckCommand {
    CompileOptions compile;
};

struct RunCommand {
    CompileOptions compile;
    RunRequest request;
    std::optional<int> repeat;
    bool watches = false;
};

struct ReplCommand {
    /// Its path may be empty.
    CompileOptions compile;
    Backend backend = Backend::Jit;
    int threads = 0;
};

struct ProfileCommand {
    RunCommand run;
    std::optional<std::string> output;
    std::optional<std::string> counts;
    std::optional<std::string> html;
};

struct TuneCommand {
    CompileOptions compile;
    RunRequest request;
    /// In seconds.
    double budget = 30;
    /// The fields of a precision study.
    std::vector<std::string> precision;
    double tolerance = 0;
    std::optional<std::string> output;
    std::optional<std::string> html;
};

struct ExplainCommand {
    CompileOptions compile;
    std::optional<std::string> svg;
};

struct FormatCommand {
    /// Files and folders, or `-`.
    std::vector<std::string> paths;
    bool only_checks = false;
};

/// Another program does this, and reads the words itself.
struct MigrateCommand {
    std::vector<std::string> words;
};

/// `--help` or `--version`.
struct PrintCommand {
    std::string text;
};

void execute(const BuildCommand& command);
void execute(const CheckCommand& command);
void execute(const RunCommand& command);
void execute(const ReplCommand& command);
void execute(const ProfileCommand& command);
void execute(const TuneCommand& command);
void execute(const ExplainCommand& command);
void execute(const FormatCommand& command);
void execute(const MigrateCommand& command);
inline void execute(const PrintCommand& command) { write_to_stdout(command.text); }

using Command = std::variant<BuildCommand, CheckCommand, RunCommand, ReplCommand, ProfileCommand, TuneCommand,
                             ExplainCommand, FormatCommand, MigrateCommand, PrintCommand>;

/// The words are those after the program's name.
Command parse_command_line(std::vector<std::string> words);

}  // namespace layc::driver
