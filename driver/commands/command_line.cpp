#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <map>

#include "driver/commands/commands.hpp"
#include "driver/commands/log.hpp"
#include "driver/commands/option_values.hpp"
#include "driver/commands/reference.hpp"
#include "driver/library/errors.hpp"
#include "support/suggestion.hpp"

namespace layc::driver {
namespace {

/// For each option that takes one of a few words, those.
using KnownWords = std::map<std::string, Words>;

constexpr int most_threads = 4096;
constexpr int deepest_ghosts = 4096;
constexpr int newest_gpu = 999;
constexpr int most_repeats = 10'000'000;

constexpr const char* examples = R"(Examples:
  layc nbody.lay -o nbody.hpp
  layc run dimuon.lay spectrum events=zmumu.csv counts=60 --out counts=-
  layc explain nbody.lay > layouts.lay

Exit status: 0; 1 for an error in the program, a value, the data or the run; 2 for wrong usage; 70 for a bug in layc.
'layc COMMAND --help' lists a command's options.)";

constexpr const char* argument_forms = R"(Arguments:
  steps=10  dt=1e-3  exact=true   a value
  v.x=1  'm[0][1]=2'              a part of a record or fixed array
  bodies=stars.csv                an array from a table, or a .npy, .pgm or .png file
  grid=256x256                    an array of defaults, with these extents)";

bool contains(const Words& words, const std::string& word) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

/// Declares the options of one command. Each hands its text to a function, once the whole line has been read.
class Options {
public:
    using Take = std::function<void(const std::string&)>;

    Options(CLI::App* command, KnownWords& known) : command_(command), known_(known) {}

    void flag(const std::string& name, bool& value, const std::string& help) { command_->add_flag(name, value, help); }

    /// The last one wins.
    CLI::Option* single(const std::string& name, const std::string& form, const std::string& help, const Take& take) {
        const auto take_each = [take](const CLI::results_t& words) {
            for (const std::string& word : words) take(word);
            return true;
        };
        return command_->add_option(name, CLI::callback_t(take_each), help)->type_name(form)->take_last();
    }

    CLI::Option* repeated(const std::string& name, const std::string& form, const std::string& help, const Take& take) {
        return single(name, form, help, take)->take_all();
    }

    template <class Choice>
    void choice(const std::string& name, const std::string& form, const std::string& help, Choice& value,
                const Choices<Choice>& choices) {
        single(name, form, help, [name, choices, &value](auto& word) { value = choose(name, word, choices); });
        suggest(name, words_of(choices));
    }

    /// For shell completion.
    void suggest(const std::string& name, Words words) { known_[name] = std::move(words); }

    void path(const std::string& name, std::optional<std::string>& value, const std::string& help) {
        single(name, "FILE", help, [&value](const std::string& word) { value = word; });
    }

    void flag(const std::string& name, const std::string& help, const std::function<void()>& take) {
        command_->add_flag_callback(name, take, help);
    }

    /// The words that are no options, after the file.
    CLI::Option* rest(const std::string& name, const std::string& help, const Take& take) {
        return single(name, "", help, take)->take_all()->expected(-1)->allow_extra_args();
    }

private:
    CLI::App* command_;
    KnownWords& known_;
};

void add_compile_options(Options& options, CompileOptions& compile, bool needs_file = true) {
    frontend::Request& request = compile.request;
    options.single("FILE", "", "The program", [&](auto& word) { request.path = word; })->required(needs_file);
    options.repeated("-D", "NAME=VALUE", "Replace a const", [&](auto& word) {
        parse_assignment(word, "-D NAME=VALUE");
        request.definitions.push_back(word);
    });
    options.repeated("--layout", "'ARRAY = LAYOUT'", "Replace an array's layout",
                     [&](auto& word) { request.layouts.push_back(word); });
    options.repeated("--layouts", "FILE", "Replace layouts with those in a file",
                     [&](auto& word) { request.layout_files.push_back(word); });
    options.single("--target", "TARGET",
                   "native (default), scalar, avx2, avx512, neon, a list of those to choose from when running, or cuda",
                   [&](auto& word) {
                       const std::vector<ir::Target> targets = parse_targets("--target", word);
                       compile.target = widest(targets);
                       compile.fallbacks.assign(targets.begin() + (targets.empty() ? 0 : 1), targets.end());
                   });
    options.single("--caches", "L1,L2,L3",
                   "Cache sizes, as in 32K,1M,32M (default: this machine's if the target is native)",
                   [&](auto& word) { compile.caches = parse_caches(word); });
    options.suggest("--target", words_of(target_choices()));
    options.choice("--optimize", "GOAL", "speed (default), or size: the fewest bits that the source allows",
                   compile.optimizes_size, {{"speed", false}, {"size", true}});
    options.flag("--unchecked", compile.unchecked, "Drop the checks that raise run errors");
    using enum passes::Vectorize;
    options.choice("--vectorize", "WHEN", "auto (default: where it pays), always or never", compile.vectorize,
                   {{"auto", WherePaying}, {"always", Always}, {"never", Never}});
    options.repeated("--print-after", "PASS", "Print the IR to stderr after this pass, or after 'all'",
                     [&](auto& word) { compile.print_after.push_back(word); });
    const std::vector<std::string_view> passes = passes::pass_names();
    options.suggest("--print-after", {passes.begin(), passes.end()});
    options.flag("--verify", compile.verify, "Verify the IR after every pass");
    options.flag("--verbose", compile.verbose, "Log each step and its time to stderr");
    options.repeated("--profile", "FILE", "Choose layouts and loops by what 'layc profile' saw",
                     [&](auto& word) { compile.profiles.push_back(word); });
}

void add_mpi_options(Options& options, CompileOptions& compile, const std::string& help) {
    options.flag("--mpi", compile.uses_mpi, help);
    options
        .single("--ghost", "N", "With --mpi: how deep ghost zones are (default: the compiler chooses)",
                [&](auto& word) { compile.ghost_depth = parse_count("--ghost", word, deepest_ghosts); })
        ->needs("--mpi");
}

void add_options(Options options, BuildCommand& build) {
    options.single("-o,--output", "FILE", "Where to write (default: stdout)", [&](auto& word) { build.output = word; });
    options.single("--namespace", "NAME", "The header's namespace (default: the program's stem)",
                   [&](auto& word) { build.name_space = parse_namespace(word); });
    options
        .single("--depfile", "FILE", "Also write the files that the output depends on, for Make or Ninja",
                [&](auto& word) { build.depfile = word; })
        ->needs("--output");
    using enum Emit;
    options.choice("--emit", "FORM",
                   "header (default), ir, llvm or asm; for a GPU also cuda (its kernels alone) or ptx", build.emit,
                   {{"header", Header}, {"ir", Ir}, {"llvm", Llvm}, {"asm", Assembly}, {"cuda", Cuda}, {"ptx", Ptx}});
    options.single("--host-target", "TARGET",
                   "With --target cuda: the --target of the C++ header used beside it (default: native)",
                   [&](auto& word) {
                       build.host_target = widest(parse_targets("--host-target", word));
                       if (build.host_target == ir::Target::Cuda)
                           throw UsageError("--host-target takes a target for the CPU");
                   });
    options.suggest("--host-target", words_of(target_choices()));
    options.repeated("--host-layout", "'ARRAY = LAYOUT'",
                     "With --target cuda: replace an array's layout on the host alone",
                     [&](auto& word) { build.host_layouts.push_back(word); });
    options.single("--gpu", "sm_NN", "The GPU that --emit ptx compiles for (default: sm_75)", [&](auto& word) {
        if (!word.starts_with("sm_")) throw UsageError(fmt::format("--gpu takes a name such as sm_90, not '{}'", word));
        build.gpu = parse_count("--gpu sm_", word.substr(3), newest_gpu);
    });
    options.flag("--standalone", build.is_standalone,
                 "Copy the runtime into the header, which then needs no other file");
    options.flag("--instrument", build.is_instrumented, "Make the host program write a profile when it exits");
    add_mpi_options(options, build.compile, "Add arrays and kernels that are spread over MPI ranks");
    add_compile_options(options, build.compile);
}

void add_options(Options options, CheckCommand& check) { add_compile_options(options, check.compile); }

void add_running_options(Options& options, Backend& backend, int& threads) {
    using enum Backend;
    options.choice(
        "--backend", "BACKEND",
        "jit (default), interp, cpp (built with $CXX), cpp-emulated (and run by $LAY_EMULATOR), cuda or cuda-emulated",
        backend,
        {{"jit", Jit},
         {"interp", Interpreter},
         {"cpp", Cpp},
         {"cpp-emulated", CppEmulated},
         {"cuda", Cuda},
         {"cuda-emulated", CudaEmulated}});
    options.single("--threads", "N", "Threads for parallel loops (default: OpenMP's)",
                   [&](auto& word) { threads = parse_count("--threads", word, most_threads); });
}

void add_kernel_options(Options& options, CompileOptions& compile, RunRequest& request) {
    options.repeated("--column", "ARRAY.LEAF=HEADER", "Fill a leaf from the column with this header", [&](auto& word) {
        request.columns.push_back(parse_assignment(word, "--column ARRAY.LEAF=HEADER"));
    });
    add_running_options(options, request.backend, request.threads);
    add_compile_options(options, compile);
    options.rest("ARGUMENT", "The kernel, unless there is just one or a 'main'; then NAME=VALUE", [&](auto& word) {
        if (!request.kernel && word.find('=') == std::string::npos) {
            request.kernel = word;
        } else {
            request.arguments.push_back(parse_assignment(word, "an argument NAME=VALUE"));
        }
    });
}

void add_run_options(Options& options, RunCommand& run) {
    options.repeated("--out", "ARRAY=FILE", "Write an array after the run; '-' is CSV on stdout",
                     [&](auto& word) { run.request.outputs.push_back(parse_assignment(word, "--out ARRAY=FILE")); });
    options.single("--repeat", "N", "Run N times on the same inputs and report the kernel's time",
                   [&](auto& word) { run.repeat = parse_count("--repeat", word, most_repeats); });

    add_kernel_options(options, run.compile, run.request);
}

void add_options(Options options, RunCommand& run) {
    const auto adapt = [&run](bool always) {
        run.request.adapt = {always, [](const std::string& line) { write_to_stderr("layc: " + line + "\n"); }};
    };
    options.flag("--adapt", "Change layouts while running, where that repays", [adapt] { adapt(false); });
    options.flag("--adapt-always", "The same wherever one looks better, whatever it costs", [adapt] { adapt(true); });
    options.flag("--watch", run.watches, "Run again, on the same data, whenever the program or an import changes");
    add_mpi_options(options, run.compile, "Under mpirun: spread the run over the ranks");
    add_run_options(options, run);
}

void add_options(Options options, ReplCommand& repl) {
    add_running_options(options, repl.backend, repl.threads);
    add_compile_options(options, repl.compile, false);
}

void add_options(Options options, TuneCommand& tune) {
    options.path("-o,--output", tune.output, "Save the winning layouts, for --layouts");
    options.path("--html", tune.html, "Write a page with charts, and the layouts before and after");
    options.single("--budget", "SECONDS", "How long to go on measuring (default: 30)",
                   [&](auto& word) { tune.budget = parse_amount("--budget", word); });
    CLI::Option* precision = options
                                 .repeated("--precision", "FIELD,...", "Try narrower storage for these float fields",
                                           [&](auto& word) { tune.precision.push_back(word); })
                                 ->delimiter(',');
    CLI::Option* tolerance =
        options.single("--tolerance", "ERROR", "The relative error in the outputs that --precision may cause",
                       [&](auto& word) { tune.tolerance = parse_amount("--tolerance", word); });
    precision->needs(tolerance);
    tolerance->needs(precision);
    add_kernel_options(options, tune.compile, tune.request);
}

void add_options(Options options, ProfileCommand& profile) {
    options.path("-o,--output", profile.output, "Save the profile, for --profile");
    options.path("--counts", profile.counts, "Write each field's reads and writes as CSV");
    options.path("--html", profile.html, "Write a page with counts, heatmaps and layouts");
    add_run_options(options, profile.run);
}

void add_options(Options options, ExplainCommand& explain) {
    options.path("--svg", explain.svg, "Also draw the layouts, byte by byte");
    add_compile_options(options, explain.compile);
}

void add_options(Options options, FormatCommand& format) {
    options.flag("--check", format.only_checks, "Change nothing: name the files that would change, and exit with 1");
    options
        .rest("FILE", "Programs, folders of them, or '-' for stdin to stdout",
              [&](auto& word) { format.paths.push_back(word); })
        ->required();
}

/// Only for the help, the manual page and completion.
void add_options(Options options, MigrateCommand& /*migrate*/) {
    const auto value = [&](const char* name, const char* form, const char* help) {
        options.repeated(name, form, help, [](auto& /*word*/) {});
    };
    options.rest("FILE", "The program's C files. Headers are found through them", [](auto& /*word*/) {});
    value("--array", "NAME", "The array: P, or FUNCTION:P for a local, or STRUCT.P for a member");
    value("-p", "BUILD_DIR", "Take files and flags from the compile_commands.json there");
    value("--config", "FLAGS", "Also check with these flags added. Repeatable");
    options.flag("--in-place", "Change the files, rather than print a patch", [] {});
    options.flag("--report", "Print the accesses by member and by function, and a hot set", [] {});
    options.flag("--emit-lay", "Print a Lay record and layout for the same memory", [] {});
    value("--members", "NAMES", "Move these members, rather than all");
    value("--type", "TYPES", "Move the members of these types");
    value("--used-in", "FILES", "Move the members that these files use");
    value("--except", "NAMES", "Leave these members");
    value("--split", "NAMES|all", "Give each component of these array members a column");
    value("--until", "STEP", "Stop after struct, functions, variable, allocation or accesses");
    options.suggest("--until", {"struct", "functions", "variable", "allocation", "accesses"});
    value("--around", "FUNCTIONS", "Use the columns only while these functions run");
    value("--allocator", "NAME[:N]", "A function that allocates as many bytes as its first, or Nth, argument says");
    value("--deallocator", "NAMES", "Functions that free such memory");
    value("--trust", "NAMES", "Functions that keep no pointer, and stay inside a member that they are given");
}

class Parser {
public:
    Parser() {
        app_.footer(examples);
        app_.get_formatter()->column_width(32);
        app_.set_help_flag("-h,--help", "Print this help");
        app_.set_version_flag("--version", "layc " LAY_VERSION, "Print the version");
        // These print a text and do nothing else, as --version does.
        app_.add_flag_callback(
            "--manual", [this] { throw CLI::CallForVersion(manual_page(describe(app_), LAY_VERSION), 0); },
            "Print the manual page, in roff");
        app_.add_flag_callback(
            "--completion", [this] { throw CLI::CallForVersion(bash_completion(describe(app_)), 0); },
            "Print the completion script for bash");
        add_command("build", "Write a C++ header (the default command)", build_);
        add_command("check", "Report a program's errors", check_);
        add_command("run", "Compile a kernel and run it on data", run_)->footer(argument_forms);
        add_command("repl", "Type declarations and statements, and keep their variables", repl_);
        add_command("profile", "Run a kernel and count what it does", profile_)->footer(argument_forms);
        add_command("tune", "Measure layouts, or narrower storage, on your data", tune_)->footer(argument_forms);
        add_command("explain", "Print each array's layout, why it was chosen, and what became of each loop", explain_);
        add_command("fmt", "Format programs in place", format_);
        add_command("migrate", "Rewrite an array of structs in a C program as a struct of arrays", migrate_)
            ->footer("The C compiler's flags go after '--'. Lists are separated by commas.");
    }

    Command parse(Words words) {
        if (words.empty()) throw UsageError("no command or program was given\n\n" + app_.help());
        put_command_first(words);
        if (words[0] == "migrate" && !contains(words, "--help") && !contains(words, "-h"))
            return MigrateCommand{{words.begin() + 1, words.end()}};
        std::reverse(words.begin(), words.end());
        try {
            app_.parse(words);
        } catch (const CLI::CallForHelp&) {
            return PrintCommand{app_.help()};
        } catch (const CLI::CallForVersion& version) {
            return PrintCommand{std::string(version.what()) + "\n"};
        } catch (const CLI::ParseError& error) {
            if (app_.get_subcommands().empty()) throw UsageError("no command or program was given; see 'layc --help'");
            refuse_unknown_option();
            const std::string& command = app_.get_subcommands().front()->get_name();
            const bool has_strays = command == "build" && dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
            throw UsageError(fmt::format("{}; {}see 'layc {} --help'", error.what(),
                                         has_strays ? "'layc run' runs a kernel, and -o names the header; " : "",
                                         command));
        } catch (const UsageError&) {
            // The value of an unknown option is taken for an argument, and may have been refused as one.
            refuse_unknown_option();
            throw;
        }
        if (!chosen_) throw UsageError("no command or program was given; see 'layc --help'");
        return *chosen_;
    }

private:
    template <class Kind>
    CLI::App* add_command(const std::string& name, const std::string& help, Kind& command) {
        CLI::App* subcommand = app_.add_subcommand(name, help)->footer("")->fallthrough();
        subcommand->callback([this, &command] { chosen_ = command; });
        add_options(Options(subcommand, known_words_), command);
        commands_.push_back(name);
        app_.require_subcommand(0, 1);
        return subcommand;
    }

    CommandReference describe(const CLI::App& command) const {
        CommandReference reference{command.get_name(), command.get_description(), command.get_footer()};
        for (const CLI::Option* option : command.get_options()) {
            if (option->get_group().empty()) continue;
            OptionReference& added = reference.options.emplace_back();
            for (const std::string& name : option->get_snames()) added.names.push_back("-" + name);
            for (const std::string& name : option->get_lnames()) added.names.push_back("--" + name);
            added.form = option->get_positional()               ? option->get_name(true)
                         : option->get_items_expected_min() > 0 ? option->get_type_name()
                                                                : "";
            added.help = option->get_description();
            if (const auto known = known_words_.find(option->get_name()); known != known_words_.end())
                added.words = known->second;
        }
        for (const CLI::App* inner : command.get_subcommands({})) reference.commands.push_back(describe(*inner));
        return reference;
    }

    bool takes_value(const std::string& word) const {
        return std::any_of(commands_.begin(), commands_.end(), [&](const std::string& name) {
            const CLI::Option* option = app_.get_subcommand(name)->get_option_no_throw(word);
            return option != nullptr && option->get_items_expected_min() > 0;
        });
    }

    /// Options may come before the command, and a program in its place means `build`.
    void put_command_first(Words& words) const {
        std::size_t at = 0;
        while (at < words.size() && words[at].starts_with('-')) at += takes_value(words[at]) ? 2 : 1;
        if (at >= words.size()) return;
        std::string command = words[at];
        if (contains(commands_, command)) {
            words.erase(words.begin() + static_cast<std::ptrdiff_t>(at));
        } else if (command.find_first_of("./") != std::string::npos) {
            command = "build";
        } else if (command == "help" || command == "version") {
            throw UsageError(fmt::format("there is no command '{0}'; did you mean '--{0}'?", command));
        } else {
            throw UsageError(
                fmt::format("there is no command '{}'; {}", command, known_names_hint(command, commands_, "commands")));
        }
        words.insert(words.begin(), command);
    }

    void refuse_unknown_option() const {
        const CLI::App& command = *app_.get_subcommands().front();
        for (const std::string& word : app_.remaining(true)) {
            if (!word.starts_with('-') || word == "--") continue;
            Words known;
            for (const CLI::Option* option : command.get_options()) {
                if (option->nonpositional() && !option->get_group().empty()) known.push_back(option->get_name());
            }
            const std::string name = word.substr(0, word.find('='));
            const bool may_mean_argument = command.get_option_no_throw("ARGUMENT") != nullptr &&
                                           name.starts_with("--") && !nearest_name(name, known);
            throw UsageError(
                fmt::format("'layc {}' has no option '{}'; {}{}", command.get_name(), name,
                            may_mean_argument ? "a kernel's argument is NAME=VALUE without dashes, and " : "",
                            known_names_hint(name, known, "options")));
        }
    }

    CLI::App app_{"Compiles Lay programs, and runs their kernels.", "layc"};
    Words commands_;
    KnownWords known_words_;
    BuildCommand build_;
    CheckCommand check_;
    RunCommand run_;
    ReplCommand repl_;
    ProfileCommand profile_;
    TuneCommand tune_;
    ExplainCommand explain_;
    FormatCommand format_;
    MigrateCommand migrate_;
    std::optional<Command> chosen_;
};

}  // namespace

Command parse_command_line(std::vector<std::string> words) { return Parser().parse(std::move(words)); }

}  // namespace layc::driver
