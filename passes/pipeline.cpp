#include "passes/pipeline.hpp"

#include <algorithm>

#include "ir/order_check.hpp"
#include "ir/trial_stores.hpp"
#include "ir/verifier.hpp"
#include "passes/cleanup/cleanup.hpp"
#include "passes/cleanup/dead_code.hpp"
#include "passes/cleanup/use_ranges.hpp"
#include "passes/distribute/distribute.hpp"
#include "passes/fast_math/fast_math.hpp"
#include "passes/gpu/independent_loops.hpp"
#include "passes/gpu/lower_launches.hpp"
#include "passes/gpu/place.hpp"
#include "passes/layout_selection/select_layouts.hpp"
#include "passes/lists/lower_lists.hpp"
#include "passes/loops/hoist_invariants.hpp"
#include "passes/loops/peel_borders.hpp"
#include "passes/loops/poll_interrupts.hpp"
#include "passes/loops/prefetch_targets.hpp"
#include "passes/loops/spread_over_threads.hpp"
#include "passes/loops/unroll.hpp"
#include "passes/loops/version_checked_loops.hpp"
#include "passes/lower/apply_user_orders.hpp"
#include "passes/lower/expand_accumulations.hpp"
#include "passes/lower/hoist_rows.hpp"
#include "passes/lower/interleave_accesses.hpp"
#include "passes/lower/join_reads.hpp"
#include "passes/lower/legalize_arithmetic.hpp"
#include "passes/lower/lower_accesses.hpp"
#include "passes/lower/lower_runtime.hpp"
#include "passes/lower/outline.hpp"
#include "passes/lower/place_variables.hpp"
#include "passes/lower/prefetch_blocks.hpp"
#include "passes/lower/prefetch_masked_reads.hpp"
#include "passes/lower/read_halves.hpp"
#include "passes/lower/split_vectors.hpp"
#include "passes/lower/stream_stores.hpp"
#include "passes/lower/widen_narrow_lanes.hpp"
#include "passes/nests/block_nests.hpp"
#include "passes/nests/carry_elements.hpp"
#include "passes/nests/fuse_loops.hpp"
#include "passes/nests/interchange.hpp"
#include "passes/races/resolve_races.hpp"
#include "passes/rewrite.hpp"
#include "passes/selective/selective_loops.hpp"
#include "passes/stencils/generate_stencils.hpp"
#include "passes/storage/apply_storage.hpp"
#include "passes/storage/share_words.hpp"
#include "passes/vectorize/choose_vector_loops.hpp"
#include "passes/vectorize/vectorize.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// What a pass works on.
struct Unit {
    Module& module;
    Function& function;
    const Options& options;
    const LoopLocations* interruptible = nullptr;
};

enum class Runs { Always, OnCpu, OnGpu };

struct Pass {
    std::string_view name;
    void (*run)(Unit);
    Runs runs = Runs::Always;
};

bool is_for_gpu(const Options& options) { return options.machine.target == Target::Cuda; }

void tidy(Unit unit, Stage stage = Stage::Logical) { clean_up(unit.module, unit.function, stage); }

void hoist(Unit unit, Stage stage = Stage::Logical) {
    hoist_invariants(unit.module, unit.function);
    tidy(unit, stage);
}

void drop_checks(Unit unit) {
    // What comes from a file or from host code is checked even so, and the compiler's own checks stay.
    const auto& kernels = unit.module.kernels;
    const auto kernel = std::ranges::find(kernels, unit.function.name, &Kernel::function);
    const bool is_helper = kernel == kernels.end() ? !kernels.empty() : kernel->name.empty();
    if (unit.options.checked || is_helper) return;
    rewrite(unit.module, unit.function, [](Builder&, Op& op) {
        return op.code == Opcode::Check && !op.synthetic ? std::optional(Values{}) : std::nullopt;
    });
}

void add_polls(Unit unit) {
    if (unit.options.interrupt != nullptr)
        poll_interrupts(unit.module, unit.function, *unit.interruptible, unit.options.interrupt);
}

LoopLocations interruptible_loops(Module& module, const Options& options) {
    return options.interrupt != nullptr ? find_interruptible_loops(module) : LoopLocations{};
}

constexpr Pass passes[] = {
    {"clean-up", [](Unit u) { tidy(u); }},
    {"unroll", [](Unit u) { unroll_short_loops(u.module, u.function) ? tidy(u) : void(); }},
    {"hoist", [](Unit u) { hoist(u); }},
    {"stencils", [](Unit u) { generate_stencils(u.module, u.function, u.options) ? tidy(u), hoist(u) : void(); }},
    {"borders", [](Unit u) { peel_borders(u.module, u.function) ? tidy(u) : void(); }, Runs::OnCpu},
    {"ranges", [](Unit u) { use_ranges(u.module, u.function), tidy(u), hoist(u); }},
    {"block", [](Unit u) { block_nests(u.module, u.function, u.options.machine) ? tidy(u), hoist(u) : void(); }},
    {"version-loops", [](Unit u) { version_checked_loops(u.module, u.function), tidy(u), hoist(u); }},
    {"unroll-again", [](Unit u) { unroll_short_loops(u.module, u.function) ? tidy(u), hoist(u) : void(); },
     Runs::OnCpu},
    {"fuse", [](Unit u) { fuse_loops(u.module, u.function) ? tidy(u) : void(); }},
    {"interchange", [](Unit u) { interchange_loops(u.module, u.function) ? tidy(u), hoist(u) : void(); }, Runs::OnCpu},
    {"carry",
     [](Unit u) { carry_elements(u.module, u.function, u.options.machine.target) ? tidy(u), hoist(u) : void(); }},
    {"independent-loops", [](Unit u) { gpu::find_independent_loops(u.function); }, Runs::OnGpu},
    {"share-words", [](Unit u) { share_words(u.module, u.function, !is_for_gpu(u.options)); }},
    {"place", [](Unit u) { gpu::place(u.module, u.function), tidy(u); }, Runs::OnGpu},
    {"choose-vector-loops", [](Unit u) { choose_vector_loops(u.module, u.function, u.options); }, Runs::OnCpu},
    {"threads", [](Unit u) { spread_over_threads(u.module, u.function); }, Runs::OnCpu},
    {"user-orders", [](Unit u) { apply_user_orders(u.module, u.function) ? tidy(u) : void(); }},
    {"selective", [](Unit u) { make_loops_selective(u.module, u.function, u.options), tidy(u); }, Runs::OnCpu},
    {"vectorize", [](Unit u) { vectorize(u.module, u.function, u.options.machine); }, Runs::OnCpu},
    {"prefetch-targets", [](Unit u) { prefetch_targets(u.module, u.function, u.options.machine); }, Runs::OnCpu},
    {"accumulate", [](Unit u) { expand_accumulations(u.module, u.function), tidy(u), hoist(u); }},
    {"fast-math", [](Unit u) { apply_fast_math(u.module, u.function, u.options.machine), tidy(u), hoist(u); }},
    {"legalize", [](Unit u) { legalize_arithmetic(u.module, u.function); }},
    {"widen", [](Unit u) { widen_narrow_lanes(u.module, u.function); }, Runs::OnCpu},
    {"split", [](Unit u) { split_vectors(u.module, u.function, u.options.machine); }, Runs::OnCpu},
    {"lower-accesses",
     [](Unit u) {
         lower_accesses(u.module, u.function, u.options.machine), tidy(u, Stage::Lowered), hoist(u, Stage::Lowered);
     }},
    {"interleave",
     [](Unit u) {
         if (interleave_accesses(u.module, u.function, u.options.machine))
             tidy(u, Stage::Lowered), hoist(u, Stage::Lowered);
     }},
    {"join-reads", [](Unit u) { join_reads(u.module, u.function) ? tidy(u, Stage::Lowered) : void(); }, Runs::OnCpu},
    {"halves", [](Unit u) { read_halves(u.module, u.function) ? tidy(u, Stage::Lowered) : void(); }, Runs::OnCpu},
    {"stream", [](Unit u) { stream_stores(u.module, u.function, u.options.machine); }, Runs::OnCpu},
    {"prefetch-blocks", [](Unit u) { prefetch_blocks(u.module, u.function, u.options.machine); }, Runs::OnCpu},
    {"prefetch-masked", [](Unit u) { prefetch_masked_reads(u.module, u.function, u.options.machine); }, Runs::OnCpu},
    {"rows", [](Unit u) { hoist_rows(u.module, u.function) ? tidy(u, Stage::Lowered) : void(); }, Runs::OnCpu},
    {"addresses", [](Unit u) { gpu::settle_addresses(u.function), tidy(u, Stage::Lowered); }, Runs::OnGpu},
    {"interrupts", add_polls, Runs::OnCpu},
    {"lower-runtime", [](Unit u) { lower_runtime(u.module, u.function), tidy(u, Stage::Lowered); }},
    {"kernels", [](Unit u) { gpu::outline_launches(u.module, u.function); }, Runs::OnGpu},
    {"outline", [](Unit u) { outline_chunks(u.module, u.function), remove_dead_code(u.function, Stage::Lowered); }},
    {"place-variables", [](Unit u) { place_variables(u.module, u.function); }},
};

constexpr std::string_view race_pass = "races";
constexpr std::string_view storage_pass = "storage";

void verify_all(const Module& module) {
    for (const Function& function : module.functions) verify(module, function);
}

void finish(std::string_view pass, const Module& module, const Options& options) {
    if (options.after_pass) options.after_pass(pass, module);
    if (options.verify_each) verify_all(module);
}

}  // namespace

void check(Module& module, const Options& options, Diagnostics& diagnostics) {
    if (options.verify_each) verify_all(module);
    for (Function& function : module.functions) {
        clean_up(module, function, Stage::Unchecked);
        resolve_races(module, function, diagnostics);
        if (!diagnostics.has_errors()) clean_up(module, function, Stage::Unchecked);
    }
    if (!diagnostics.has_errors()) finish(race_pass, module, options);
}

void choose_layouts(Module& module, const Options& options) { select_layouts(module, options); }

void settle_storage(Module& module, const Options& options) {
    for (ArrayType& type : module.array_types) {
        if (type.layout.plan.groups.empty()) type.layout = lay_out(module.records, type.element, type.request);
    }
    apply_storage(module);
    for (Function& function : module.functions) {
        drop_trial_stores(function);
        lower_lists(module, function, is_for_gpu(options));
        drop_checks({module, function, options});
        check_user_orders(module, function);
    }
    finish(storage_pass, module, options);
}

void prepare_to_interpret(Module& module, const Options& options) {
    settle_storage(module, options);
    const LoopLocations loops = interruptible_loops(module, options);
    for (Function& function : module.functions) add_polls({module, function, options, &loops});
}

void compile(Module& module, const Options& options) {
    settle_storage(module, options);
    const LoopLocations loops = interruptible_loops(module, options);
    for (const Pass& pass : passes) {
        if (pass.runs == (is_for_gpu(options) ? Runs::OnCpu : Runs::OnGpu)) continue;
        // A pass may add functions, which start with the next one.
        const std::size_t count = module.functions.size();
        for (std::size_t index = 0; index < count; ++index)
            pass.run({module, module.functions[index], options, &loops});
        finish(pass.name, module, options);
    }
    verify_all(module);
}

std::vector<std::string_view> pass_names() {
    std::vector<std::string_view> names{race_pass, distribution_pass, storage_pass};
    for (const Pass& pass : passes) names.push_back(pass.name);
    return names;
}

}  // namespace layc::passes
