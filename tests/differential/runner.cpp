#include "tests/differential/runner.hpp"

#include <unistd.h>

#include <algorithm>
#include <lay/message.hpp>
#include <lay/threads.hpp>
#include <sstream>

#include "backends/interp/interpreter.hpp"
#include "backends/jit/jit.hpp"
#include "frontend/frontend.hpp"
#include "ir/builder.hpp"
#include "tests/differential/process.hpp"
#include "tests/differential/random.hpp"

namespace layc::differential {
namespace {

using Kind = Failure::Kind;
using std::to_string;

struct Outcome {
    std::string output;
    /// Of any one failing iteration, so only its presence is compared.
    std::optional<std::string> error;
};

/// What the child has found, thrown from where it finds it.
struct Finding {
    Kind kind;
    std::string details;
};

/// A program's IR from the front end, and after the race checker.
struct Translated {
    ir::Module raw;
    Sources sources;

    explicit Translated(const Program& program) {
        Diagnostics diagnostics;
        raw = frontend::translate({.path = "random.lay", .text = program.source}, sources, diagnostics).module;
        if (diagnostics.has_errors()) throw Finding{Kind::Rejected, diagnostics.render(sources)};
        if (raw.kernels.size() != 1) throw Finding{Kind::Rejected, "there is no kernel"};
    }

    ir::Module checked(const Configuration& configuration, const passes::Options& options) const {
        ir::Module module = clone(raw);
        for (ir::ArrayType& type : module.array_types) {
            if (!type.name.empty()) type.request = {{configuration.layouts.at(std::stoi(type.name.substr(1)))}, {}};
        }
        Diagnostics diagnostics;
        passes::check(module, options, diagnostics);
        if (diagnostics.has_errors()) throw Finding{Kind::Rejected, diagnostics.render(sources)};
        passes::choose_layouts(module, options);
        return module;
    }

    Outcome run(Executable& executable, Sizes sizes, int threads) const {
        const ir::Kernel& kernel = raw.kernels[0];
        std::vector<lay::Array> arrays(kernel.parameters.size() - 2);
        std::vector<void*> arguments{&sizes.n, &sizes.m};
        for (lay::Array& array : arrays) arguments.push_back(&array);
        char* printed = nullptr;
        std::size_t size = 0;
        lay::Context context;
        lay::use_threads(context, threads);
        context.output = open_memstream(&printed, &size);
        Outcome outcome;
        if (!executable.call(kernel.function, context, arguments.data())) {
            std::string& error = outcome.error.emplace();
            lay::render(context.error, [&](const char* piece, std::size_t length) { error.append(piece, length); });
        }
        std::fclose(context.output);
        outcome.output.assign(printed, size);
        std::free(printed);
        for (lay::Array& array : arrays) lay::detail::release(array);
        return outcome;
    }
};

passes::Options options_of(const Configuration& configuration) {
    return {.machine = {configuration.target},
            .checked = configuration.checked,
            .vectorize = configuration.vectorize,
            .verify_each = true};
}

/// Nothing if they agree.
std::optional<std::string> difference(const Outcome& expected, const Outcome& actual) {
    if (expected.error.has_value() != actual.error.has_value()) {
        return text(
            {"expected ", expected.error.value_or("no error"), "\n but got ", actual.error.value_or("no error")});
    }
    if (expected.output == actual.output) return std::nullopt;
    std::istringstream wanted(expected.output);
    std::istringstream got(actual.output);
    std::string wanted_line;
    std::string got_line;
    while (wanted_line == got_line && (wanted || got)) {
        if (!std::getline(wanted, wanted_line)) wanted_line = "the end";
        if (!std::getline(got, got_line)) got_line = "the end";
    }
    return text({"expected ", wanted_line, "\n but got ", got_line});
}

void require_same(const Outcome& expected, const Outcome& actual, const std::string& engine) {
    if (const auto found = difference(expected, actual)) throw Finding{Kind::Mismatch, "in " + engine + "\n" + *found};
}

std::vector<std::string> layout_flags(const Configuration& configuration) {
    std::vector<std::string> flags;
    for (std::size_t index = 0; index < configuration.layouts.size(); ++index) {
        if (!configuration.layouts[index]) continue;
        flags.push_back(text({"--layout=T", to_string(index), " = ", to_string(*configuration.layouts[index])}));
    }
    return flags;
}

Outcome run_through_cpp(const Program& program, const Configuration& configuration, Sizes sizes) {
    char folder[] = "/tmp/lay-differential-XXXXXX";
    if (mkdtemp(folder) == nullptr) throw std::runtime_error("cannot make a temporary folder");
    const std::string path = std::string(folder) + "/random_program.lay";
    std::FILE* file = std::fopen(path.c_str(), "w");
    if (file == nullptr) throw std::runtime_error("cannot write " + path);
    std::fputs(program.source.c_str(), file);
    std::fclose(file);
    std::vector<std::string> words{configuration.layc,
                                   "run",
                                   path,
                                   "n=" + to_string(sizes.n),
                                   "m=" + to_string(sizes.m),
                                   "--backend=cpp",
                                   "--threads=3",
                                   "--target=" + std::string(name_of(configuration.target))};
    for (const std::string& flag : layout_flags(configuration)) words.push_back(flag);
    const Finished finished = run_in_child([&] {
        std::vector<char*> arguments;
        for (std::string& word : words) arguments.push_back(word.data());
        arguments.push_back(nullptr);
        execv(arguments[0], arguments.data());
        return 127;
    });
    std::remove(path.c_str());
    std::remove(folder);
    if (finished.status > 1) throw Finding{Kind::Crash, "layc ended with status " + to_string(finished.status)};
    return {finished.output, finished.status == 0 ? std::nullopt : std::optional("an error")};
}

/// Tells the parent where the child is, in case it dies there.
void announce(int configuration, int sizes) {
    std::printf("@ %d %d\n", configuration, sizes);
    std::fflush(stdout);
}

void compare_here(const Program& program, const std::vector<Configuration>& configurations) {
    const Translated translated(program);
    const auto oracle = interp::load(clone(translated.raw));
    std::vector<Outcome> expected;
    for (const Sizes sizes : program.sizes) expected.push_back(translated.run(*oracle, sizes, 1));
    const int last = static_cast<int>(program.sizes.size()) - 1;
    for (int index = 0; index < std::ssize(configurations); ++index) {
        const Configuration& configuration = configurations[index];
        announce(index, configuration.layc.empty() ? -1 : last);
        if (!configuration.layc.empty()) {
            require_same(expected[last], run_through_cpp(program, configuration, program.sizes[last]), "C++");
            continue;
        }
        ir::Module module = translated.checked(configuration, options_of(configuration));
        passes::compile(module, options_of(configuration));
        const auto interpreted = interp::load(clone(module));
        const auto compiled = jit::load(module, std::min(configuration.target, jit::native_target()));
        for (int run = 0; run <= last; ++run) {
            if (expected[run].error && !configuration.checked) continue;
            announce(index, run);
            const Sizes sizes = program.sizes[run];
            if (sizes.n < 200)
                require_same(expected[run], translated.run(*interpreted, sizes, 3), "interpreted memory IR");
            require_same(expected[run], translated.run(*compiled, sizes, 1), "the JIT on one thread");
            require_same(expected[run], translated.run(*compiled, sizes, 3), "the JIT on three threads");
        }
    }
}

/// Prints what went wrong, and gives its kind plus one as an exit status.
int reporting(const std::function<void()>& work) {
    try {
        work();
        return 0;
    } catch (const Finding& finding) {
        std::puts(finding.details.c_str());
        return static_cast<int>(finding.kind) + 1;
    } catch (const std::exception& error) {
        std::puts(error.what());
        return static_cast<int>(Kind::InternalError) + 1;
    }
}

}  // namespace

std::vector<Configuration> configurations(const Program& program, std::uint64_t seed, const std::string& layc) {
    using enum ir::Arrangement::Kind;
    Random random(~seed);
    std::vector<Configuration> all;
    for (const ir::Target target : {ir::Target::Scalar, ir::Target::Avx2, ir::Target::Avx512}) {
        Configuration configuration{.target = target, .checked = !layc.empty() || random.percent(85), .layc = layc};
        if (random.percent(25)) configuration.vectorize = passes::Vectorize::WherePaying;
        for (int type = 0; type < program.array_types; ++type) {
            const ir::Arrangement arrangement = random.pick<ir::Arrangement>(
                {{Aos}, {AosPacked}, {AosSorted}, {Soa}, {Soa}, {Aosoa, 3}, {Aosoa, 4}, {Aosoa, 16}});
            configuration.layouts.push_back(random.percent(90) ? std::optional(arrangement) : std::nullopt);
        }
        if (layc.empty() || jit::can_run(target)) all.push_back(configuration);
    }
    // Each run of a C++ compiler takes seconds, so a program gets one, most often for the widest target.
    if (!layc.empty()) all = {random.percent(60) ? all.back() : random.pick(all)};
    return all;
}

std::string to_string(const Configuration& configuration) {
    std::string flags = "--target=" + std::string(name_of(configuration.target));
    for (const std::string& flag : layout_flags(configuration)) flags += " '" + flag + "'";
    if (!configuration.checked) flags += " --unchecked";
    if (!configuration.layc.empty()) return flags + " --backend=cpp";
    return flags + (configuration.vectorize == passes::Vectorize::Always ? ", vectorizing every loop" : "");
}

std::optional<Failure> compare(const Program& program, const std::vector<Configuration>& configurations) {
    const Finished finished = run_in_child([&] { return reporting([&] { compare_here(program, configurations); }); });
    if (finished.status == 0) return std::nullopt;
    Failure failure{.kind = static_cast<Kind>(std::min(finished.status - 1, static_cast<int>(Kind::Crash)))};
    std::istringstream lines(finished.output);
    for (std::string line; std::getline(lines, line);) {
        int sizes = -1;
        if (std::sscanf(line.c_str(), "@ %d %d", &failure.configuration, &sizes) != 2) {
            failure.details += line + "\n";
        } else {
            failure.sizes = sizes < 0 ? std::nullopt : std::optional(sizes);
        }
    }
    if (finished.status > 128) failure.details += "signal " + to_string(finished.status - 128) + "\n";
    return failure;
}

std::string blame(const Program& program, const Configuration& configuration) {
    const auto search = [&] {
        const Translated translated(program);
        const Outcome expected = translated.run(*interp::load(clone(translated.raw)), program.sizes[0], 1);
        passes::Options options = options_of(configuration);
        options.after_pass = [&](std::string_view pass, const ir::Module& module) {
            std::printf("%s, ", std::string(pass).c_str());
            std::fflush(stdout);
            try {
                require_same(expected, translated.run(*interp::load(clone(module)), program.sizes[0], 3), "this pass");
            } catch (const InternalError&) {
                // Half-lowered IR need not keep the promises of memory IR yet.
                std::printf("(not run) ");
            }
        };
        ir::Module module = translated.checked(configuration, options);
        passes::compile(module, options);
        std::puts("none of which changes the result");
    };
    return "passes: " + run_in_child([&] { return reporting(search); }).output;
}

void warm_up(const Program& program) {
    Sources sources;
    Diagnostics diagnostics;
    frontend::translate({.path = "random.lay", .text = program.source}, sources, diagnostics);
}

}  // namespace layc::differential
