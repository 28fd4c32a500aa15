// A profile file is read, and its numbers then guide the layouts and reports of one program.
#include "driver/library/errors.hpp"
#include "driver/library/profile_file.hpp"
#include "frontend/frontend.hpp"
#include "ir/builder.hpp"
#include "passes/pipeline.hpp"
#include "passes/profile/apply_counters.hpp"
#include "passes/profile/instrument.hpp"
#include "reports/profile_page.hpp"
#include "reports/profile_text.hpp"
#include "tests/fuzz/harness.hpp"

namespace layc::fuzz {
namespace {

constexpr const char* profiled_source = R"(
record Hit { e: f64, side: i32, links: list<i32> }
array Hits: Hit[];
array Grid: f32[,];
kernel main(hits: mut Hits, grid: mut Grid) {
    parallel for hit in hits {
        if hit.side > 2 { for link in hit.links { hit.e += f64(grid[link, 0]); } }
    }
    while len(hits) < 3 { hits.push(Hit()); }
})";

struct Profiled {
    Sources sources;
    ir::Module module;
    ir::Counters blank;

    Profiled() {
        Diagnostics diagnostics;
        module = frontend::translate({.path = "hits.lay", .text = profiled_source}, sources, diagnostics).module;
        require(!diagnostics.has_errors(), "the program is valid");
        ir::Module counting = ir::clone(module);
        blank = passes::add_counters(counting).front().counters;
    }
};

/// A fuzzer would guess neither the fingerprint nor how many numbers there are.
ir::Counters fitted_to(ir::Counters blank, const ir::Counters& read) {
    for (const auto numbers : {&ir::Counters::sums, &ir::Counters::peaks}) {
        for (std::size_t index = 0; index < (blank.*numbers).size() && !(read.*numbers).empty(); ++index)
            (blank.*numbers)[index] = (read.*numbers)[index % (read.*numbers).size()];
    }
    return blank;
}

}  // namespace

bool accepts(std::string_view input) {
    std::vector<ir::Counters> kernels;
    try {
        kernels = driver::read_profile_file(scratch_file(".profile", input)).kernels;
    } catch (const driver::Error&) {
        return false;
    }
    if (kernels.empty()) return false;
    static const Profiled program;
    kernels.push_back(fitted_to(program.blank, kernels.front()));

    ir::Module module = ir::clone(program.module);
    const auto profile = std::make_shared<ir::Profile>(passes::apply_counters(module, kernels).profile);
    require(profile->kernels.size() == 1, "the counters are applied");
    const passes::Options options{.machine = {ir::Target::Avx2}, .profile = profile};
    Diagnostics diagnostics;
    passes::check(module, options, diagnostics);
    passes::choose_layouts(module, options);
    const reports::ProfileSummary summary = reports::summarize(module, program.sources, *profile);
    reports::profile_text(module, summary, std::vector<std::string>(module.array_types.size()));
    reports::profile_page(module, module, "main", summary, options.machine.cache_line);
    passes::compile(module, options);
    return true;
}

}  // namespace layc::fuzz
