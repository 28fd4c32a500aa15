#include <CLI/CLI.hpp>
#include <iostream>

#include "tests/differential/lists.hpp"
#include "tests/differential/nests.hpp"
#include "tests/differential/runner.hpp"
#include "tests/differential/shrink.hpp"
#include "tests/differential/stencils.hpp"

namespace {

using namespace layc::differential;

struct Settings {
    std::uint64_t seed = 1;
    std::uint64_t count = 1;
    std::string layc;
    bool nests = false;
    bool stencils = false;
    bool lists = false;
    bool cuda = false;
    bool gpu = false;
    bool quick = false;
    bool print = false;
    bool brief = false;
};

void report(std::uint64_t seed, Program program, const Configuration& configuration, Failure failure, bool brief) {
    program.sizes = {program.sizes[failure.sizes.value_or(0)]};
    std::cout << "FAILED --seed " << seed << ": n=" << program.sizes[0].n << " m=" << program.sizes[0].m << " "
              << to_string(configuration) << std::endl;
    if (!brief && failure.kind != Failure::Kind::Rejected) {
        program.source = shrink(program.source, [&](const std::string& source) {
            Program smaller = program;
            smaller.source = source;
            const auto again = compare(smaller, {configuration});
            if (again && again->kind == failure.kind) failure = *again;
            return again && again->kind == failure.kind;
        });
    }
    if (!brief) std::cout << program.source;
    std::cout << failure.details;
    if (failure.kind != Failure::Kind::Rejected) std::cout << blame(program, configuration);
    std::cout << std::endl;
}

bool passes(std::uint64_t seed, const Settings& settings) {
    Program program = settings.nests      ? generate_nests(seed)
                      : settings.stencils ? generate_stencils(seed)
                      : settings.lists    ? generate_lists(seed)
                                          : generate(seed);
    auto tried = configurations(program, seed, settings.layc, settings.cuda || settings.gpu);
    tried[0].is_emulated = !settings.gpu;
    if (settings.quick) {
        tried = {tried[seed % tried.size()]};
        tried[0].uses_jit = false;
        std::erase_if(program.sizes, [&](Sizes sizes) { return sizes.n > program.longest_interpreted; });
    }
    if (settings.cuda) {
        // The emulator takes milliseconds for a launch, and a program may have one for each element.
        for (Sizes& sizes : program.sizes) sizes.n = std::min<std::int64_t>(sizes.n, 3001);
    }
    if (settings.print) {
        std::cout << program.source;
        for (const std::string& layout : tried.back().layouts)
            std::cout << "layout " << layout << (layout.ends_with('}') ? "\n" : ";\n");
        return true;
    }
    const auto failure = compare(program, tried);
    if (failure) report(seed, program, tried[failure->configuration], *failure, settings.brief);
    return !failure;
}

}  // namespace

int main(int argc, char** argv) {
    Settings settings;
    CLI::App app("Runs random programs on every layout and target, and compares them with the interpreter.");
    app.add_option("--seed", settings.seed, "The first program");
    app.add_option("--count", settings.count, "How many programs");
    app.add_flag("--nests", settings.nests, "Write matrix nests instead of general programs");
    app.add_flag("--stencils", settings.stencils, "Write stencils instead of general programs")->excludes("--nests");
    app.add_flag("--lists", settings.lists, "Write programs with lists instead of general programs")
        ->excludes("--nests", "--stencils");
    app.add_option("--layc", settings.layc, "Test this layc's C++ back end instead of the JIT")
        ->check(CLI::ExistingFile);
    app.add_flag("--cuda", settings.cuda, "Test the CUDA back end on the emulator, built with $CXX")
        ->excludes("--layc");
    app.add_flag("--gpu", settings.gpu, "Test the CUDA back end on the first GPU")->excludes("--layc", "--cuda");
    app.add_flag("--quick", settings.quick, "Give each program one target, and only interpret what the passes make")
        ->excludes("--layc", "--cuda", "--gpu");
    app.add_flag("--print", settings.print, "Only print the programs");
    app.add_flag("--brief", settings.brief, "Neither shrink nor print a failing program");
    CLI11_PARSE(app, argc, argv);

    if (!settings.print) warm_up(generate(0));
    std::uint64_t failures = 0;
    for (std::uint64_t index = 0; index < settings.count; ++index)
        failures += passes(settings.seed + index, settings) ? 0 : 1;
    if (!settings.print) std::cout << failures << " of " << settings.count << " programs failed\n";
    return failures == 0 ? 0 : 1;
}
