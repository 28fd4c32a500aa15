#include "tests/differential/runner.hpp"

#include <unistd.h>

#include <algorithm>
#include <lay/message.hpp>
#include <lay/threads.hpp>
#include <sstream>

#include "backends/interp/interpreter.hpp"
#include "backends/jit/jit.hpp"
#include "driver/library/gpu.hpp"
#include "frontend/frontend.hpp"
#include "ir/builder.hpp"
#include "passes/profile/apply_counters.hpp"
#include "passes/profile/instrument.hpp"
#include "tests/differential/externs.hpp"
#include "tests/differential/process.hpp"
#include "tests/differential/random.hpp"

#include <map>

namespace layc::differential {
namespace {

using Kind = Failure::Kind;
using std::to_string;

/// Its own, and enough for its arenas.
constexpr std::size_t descriptors_per_array = 4;

struct Outcome {
    std::string output;
    /// Of any one failing iteration, so only its presence is compared.
    std::optional<std::string> error;
    /// The bytes that `carry` returns, where it was called with extern values of ours.
    std::optional<std::vector<std::uint8_t>> carried;
};

/// What the child has found, thrown from where it finds it.
struct Finding {
    Kind kind;
    std::string details;
};

struct Loaded {
    ir::Kernel kernel;
    /// The function of the kernel `carry`, if there is one.
    std::optional<std::string> carrier;
    std::unique_ptr<Executable> executable;
};

Loaded kernels_of(const ir::Module& module) {
    const auto found = std::ranges::find(module.kernels, "main", &ir::Kernel::name);
    if (found == module.kernels.end()) throw Finding{Kind::Rejected, "there is no kernel main"};
    const auto carrier = std::ranges::find(module.kernels, "carry", &ir::Kernel::name);
    return {*found, carrier == module.kernels.end() ? std::nullopt : std::optional(carrier->function)};
}

Loaded interpreted(const ir::Module& module) {
    Loaded loaded = kernels_of(module);
    loaded.executable = interp::load(clone(module));
    return loaded;
}

std::shared_ptr<ir::Profile> apply_random_profile(ir::Module& module, std::uint64_t seed) {
    Random random(seed);
    ir::Module counting = clone(module);
    std::vector<ir::Counters> recorded;
    for (const passes::Instrumented& kernel : passes::add_counters(counting)) {
        ir::Counters& counters = recorded.emplace_back(kernel.counters);
        for (std::uint64_t& sum : counters.sums) sum = random.pick({0, 1, 30, 1000, 1000000});
        for (std::uint64_t& peak : counters.peaks) peak = random.pick({0, 3, 1000, 100000000});
    }
    return std::make_shared<ir::Profile>(passes::apply_counters(module, recorded).profile);
}

/// The front end's own IR.
ir::Module translated(const Program& program, const std::vector<std::string>& layouts) {
    Sources sources;
    Diagnostics diagnostics;
    const frontend::Request request{.path = "random.lay", .text = program.source, .layouts = layouts};
    ir::Module module = frontend::translate(request, sources, diagnostics).module;
    if (diagnostics.has_errors()) throw Finding{Kind::Rejected, diagnostics.render(sources)};
    return module;
}

void check_and_lay_out(ir::Module& module, const passes::Options& options) {
    Diagnostics diagnostics;
    passes::check(module, options, diagnostics);
    if (diagnostics.has_errors()) {
        const Diagnostic& first = diagnostics.all().front();
        throw Finding{Kind::Rejected, text({"line ", to_string(first.location.line), ": ", first.message})};
    }
    passes::choose_layouts(module, options);
}

std::vector<std::string> layouts_by(const Program& program, const std::function<std::string(const Element&)>& layout) {
    std::vector<std::string> all;
    for (const Element& element : program.array_types)
        all.push_back(text({"T", to_string(all.size()), " = ", layout(element)}));
    return all;
}

bool needs_storage_pass(const Program& program) {
    return std::ranges::any_of(program.array_types, is_lossy) || std::ranges::any_of(program.array_types, has_lists);
}

/// No pass touches it, unless there are lists or rounding to write out. With lists its loops are serial, so that pushes
/// take effect where they stand. What `within` becomes depends on the leaf and on `optimizes_size` alone.
Loaded oracle_for(Program program, bool optimizes_size) {
    if (!needs_storage_pass(program)) return interpreted(translated(program, {}));
    if (std::ranges::any_of(program.array_types, has_lists)) {
        const std::string word = "parallel ";
        for (std::size_t at = 0; (at = program.source.find(word, at)) != std::string::npos;)
            program.source.erase(at, word.size());
    }
    ir::Module module = translated(program, layouts_by(program, simplest_layout));
    check_and_lay_out(module, {.optimizes_size = optimizes_size});
    passes::settle_storage(module, {});
    return interpreted(module);
}

std::vector<std::uint8_t> carry(const Loaded& loaded, Sizes sizes, lay::Context& context) {
    std::vector<std::uint8_t> given(given_externs * most_extern_bytes);
    for (std::size_t at = 0; at < given.size(); ++at) given[at] = static_cast<std::uint8_t>(at % 251 + 1);
    std::vector<std::uint8_t> returned(returned_externs * most_extern_bytes);
    void* arguments[] = {&sizes.n, &sizes.m, given.data(), returned.data()};
    if (!loaded.executable->call(*loaded.carrier, context, arguments)) throw Finding{Kind::Mismatch, "carry failed"};
    return returned;
}

Outcome run(const Loaded& loaded, Sizes sizes, int threads) {
    const ir::Kernel& kernel = loaded.kernel;
    std::vector<lay::Array> arrays((kernel.parameters.size() - 2) * descriptors_per_array);
    std::vector<void*> arguments{&sizes.n, &sizes.m};
    for (std::size_t index = 0; index < arrays.size(); index += descriptors_per_array)
        arguments.push_back(&arrays[index]);
    char* printed = nullptr;
    std::size_t size = 0;
    lay::Context context;
    lay::use_threads(context, threads);
    context.output = open_memstream(&printed, &size);
    Outcome outcome;
    if (!loaded.executable->call(kernel.function, context, arguments.data())) {
        std::string& error = outcome.error.emplace();
        lay::render(context.error, [&](const char* piece, std::size_t length) { error.append(piece, length); });
    }
    std::fflush(context.output);
    outcome.output.assign(printed, size);
    if (loaded.carrier && !outcome.error) outcome.carried = carry(loaded, sizes, context);
    std::fclose(context.output);
    std::free(printed);
    for (lay::Array& array : arrays) lay::detail::release(array);
    return outcome;
}

passes::Options options_of(const Configuration& configuration) {
    return {.machine = {configuration.target},
            .checked = configuration.checked,
            .optimizes_size = configuration.optimizes_size,
            .vectorize = configuration.vectorize,
            .verify_each = true};
}

/// Checked and with its layouts. The options get the configuration's profile.
ir::Module prepared(const Program& program, const Configuration& configuration, passes::Options& options) {
    ir::Module module = translated(program, configuration.layouts);
    if (configuration.profile) options.profile = apply_random_profile(module, *configuration.profile);
    check_and_lay_out(module, options);
    return module;
}

/// Nothing if they agree.
std::optional<std::string> difference(const Outcome& expected, const Outcome& actual) {
    if (expected.error.has_value() != actual.error.has_value()) {
        return text(
            {"expected ", expected.error.value_or("no error"), "\n but got ", actual.error.value_or("no error")});
    }
    if (actual.carried && expected.carried != actual.carried) return "carry returned other extern values";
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

std::vector<std::string> flags_of(const Configuration& configuration) {
    std::vector<std::string> flags{"--target=" + std::string(name_of(configuration.target))};
    for (const std::string& layout : configuration.layouts) flags.push_back("--layout=" + layout);
    if (configuration.vectorize == passes::Vectorize::Always) flags.emplace_back("--vectorize=always");
    if (configuration.vectorize == passes::Vectorize::Never) flags.emplace_back("--vectorize=never");
    flags.push_back("--threads=" + to_string(configuration.threads));
    if (configuration.optimizes_size) flags.emplace_back("--optimize=size");
    if (!configuration.checked) flags.emplace_back("--unchecked");
    if (!configuration.layc.empty()) flags.emplace_back("--backend=cpp");
    if (configuration.target == ir::Target::Cuda)
        flags.emplace_back(configuration.is_emulated ? "--backend=cuda-emulated" : "--backend=cuda");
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
    std::vector<std::string> words{configuration.layc, "run", path, "n=" + to_string(sizes.n),
                                   "m=" + to_string(sizes.m)};
    for (const std::string& flag : flags_of(configuration)) words.push_back(flag);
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
    std::map<bool, std::vector<Outcome>> references;
    const auto reference_for = [&](const Configuration& configuration) -> const std::vector<Outcome>& {
        const bool optimizes_size =
            configuration.optimizes_size && program.source.find(" within ") != std::string::npos;
        std::vector<Outcome>& outcomes = references[optimizes_size];
        if (!outcomes.empty()) return outcomes;
        const Loaded oracle = oracle_for(program, optimizes_size);
        for (const Sizes sizes : program.sizes) outcomes.push_back(run(oracle, sizes, 1));
        return outcomes;
    };
    const int last = static_cast<int>(program.sizes.size()) - 1;
    for (int index = 0; index < std::ssize(configurations); ++index) {
        const Configuration& configuration = configurations[index];
        announce(index, configuration.layc.empty() ? -1 : last);
        const std::vector<Outcome>& expected = reference_for(configuration);
        if (!configuration.layc.empty()) {
            require_same(expected[last], run_through_cpp(program, configuration, program.sizes[last]), "C++");
            continue;
        }
        passes::Options options = options_of(configuration);
        ir::Module module = prepared(program, configuration, options);
        ir::Module logical = clone(module);
        passes::prepare_to_interpret(logical, options);
        const Loaded walked = interpreted(logical);
        passes::compile(module, options);
        const bool is_for_gpu = configuration.target == ir::Target::Cuda;
        const Loaded stepped = is_for_gpu ? Loaded{} : interpreted(module);
        const ir::Target real = jit::can_run(configuration.target) ? configuration.target : jit::native_target();
        Loaded compiled = kernels_of(module);
        if (is_for_gpu)
            compiled.executable =
                configuration.is_emulated ? driver::load_on_emulator(module) : driver::load_on_gpu(module);
        if (!is_for_gpu && configuration.uses_jit) compiled.executable = jit::load(module, real);
        for (int size = 0; size <= last; ++size) {
            if (expected[size].error && !configuration.checked) continue;
            announce(index, size);
            const Sizes sizes = program.sizes[size];
            if (is_for_gpu) {
                require_same(expected[size], run(compiled, sizes, 1), "CUDA");
                continue;
            }
            if (sizes.n <= program.longest_interpreted) {
                if (index == 0) require_same(expected[size], run(walked, sizes, 1), "the interpreter");
                require_same(expected[size], run(stepped, sizes, configuration.threads), "interpreted memory IR");
            }
            if (!configuration.uses_jit) continue;
            require_same(expected[size], run(compiled, sizes, 1), "the JIT on one thread");
            require_same(expected[size], run(compiled, sizes, configuration.threads), "the JIT on threads");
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

std::vector<Configuration> configurations(const Program& program, std::uint64_t seed, const std::string& layc,
                                          bool is_for_gpu) {
    Random random(~seed);
    std::vector<Configuration> all;
    for (const ir::Target target : {ir::Target::Scalar, ir::Target::Avx2, ir::Target::Avx512, ir::Target::Neon}) {
        Configuration configuration{.target = target, .checked = !layc.empty() || random.percent(85), .layc = layc};
        if (random.percent(30))
            configuration.vectorize = random.percent(85) ? passes::Vectorize::WherePaying : passes::Vectorize::Never;
        configuration.threads = random.pick({2, 3, 3, 4, 7, 16});
        if (layc.empty() && random.percent(15)) configuration.profile = seed;
        configuration.optimizes_size = random.percent(50);
        auto rank = program.ranks.begin();
        configuration.layouts =
            layouts_by(program, [&](const Element& element) { return random_layout(random, element, *rank++); });
        if (layc.empty() || jit::can_run(target)) all.push_back(configuration);
    }
    if (is_for_gpu) {
        all.resize(1);
        all[0].target = ir::Target::Cuda;
    }
    // Each run of a C++ compiler takes seconds, so a program gets one, most often for the widest target.
    if (!layc.empty()) all = {random.percent(60) ? all.back() : random.pick(all)};
    return all;
}

std::string to_string(const Configuration& configuration) {
    return text(
        {"'", joined(flags_of(configuration), "' '"), "'", configuration.profile ? " and a random profile" : ""});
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
        const Outcome expected = run(oracle_for(program, configuration.optimizes_size), program.sizes[0], 1);
        passes::Options options = options_of(configuration);
        options.after_pass = [&](std::string_view pass, const ir::Module& module) {
            std::printf("%s, ", std::string(pass).c_str());
            std::fflush(stdout);
            if (pass == passes::pass_names().front() && needs_storage_pass(program)) return;
            try {
                require_same(expected, run(interpreted(module), program.sizes[0], configuration.threads), "this pass");
            } catch (const InternalError&) {
                // Half-lowered IR need not keep the promises of memory IR yet.
                std::printf("(not run) ");
            }
        };
        ir::Module module = prepared(program, configuration, options);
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
