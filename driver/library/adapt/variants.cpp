#include "driver/library/adapt/variants.hpp"

#include <algorithm>

#include "ir/builder.hpp"
#include "ir/storage_limits.hpp"
#include "passes/layout_selection/layout_space.hpp"
#include "passes/profile/apply_counters.hpp"
#include "passes/profile/instrument.hpp"

namespace layc::driver {
namespace {

bool sums_floats_in_any_order(const ir::Function& function) {
    bool found = false;
    walk(function.body, [&](const ir::Op& op) {
        const bool accumulates = op.code == ir::Opcode::Accumulate;
        if (op.fast || (!accumulates && !op.unordered)) return;
        const ir::Opcode step = accumulates ? op.combine : op.code;
        found |= (step == ir::Opcode::Add || step == ir::Opcode::Sub) &&
                 is_float(function.type(accumulates ? op.stored() : op.result()).scalar);
    });
    return found;
}

void keep_kernels(ir::Module& module, const std::set<std::string>& names) {
    std::erase_if(module.kernels, [&](const ir::Kernel& kernel) { return !names.contains(kernel.name); });
    std::erase_if(module.functions, [&](const ir::Function& function) {
        return std::ranges::count(module.kernels, function.name, &ir::Kernel::function) == 0;
    });
}

}  // namespace

Variants::Variants(const Program& program) : written_(ir::clone(program.written())), options_(program.options()) {
    const ir::Module& chosen = program.module();
    first_types_.assign(chosen.array_types.begin(), chosen.array_types.begin() + std::ssize(written_.array_types));
    if (options_.profile) {
        std::vector<ir::Counters> counters;
        for (const Recording& recording : program.recordings())
            counters.insert(counters.end(), recording.kernels.begin(), recording.kernels.end());
        passes::apply_counters(written_, counters);
    }

    std::set<std::string> names;
    for (const ir::Kernel& kernel : chosen.kernels) {
        names.insert(kernel.name);
        ir::Function& function = *written_.find_function(kernel.function);
        std::set<int>& types = types_[kernel.name];
        for (const ir::Storage& storage : function.storages) {
            if (storage.is_array() && !first_types_[storage.array_type].name.empty()) types.insert(storage.array_type);
        }
        if (sums_floats_in_any_order(*chosen.find_function(kernel.function))) {
            rounding_.insert(kernel.name);
        } else if (std::ranges::any_of(types, [&](int type) { return opened(type).has_value(); })) {
            if (auto loop = passes::make_resumable(written_, function)) pass_loops_[kernel.name] = std::move(*loop);
        }
    }
    keep_kernels(written_, names);
}

const passes::PassLoop* Variants::pass_loop(const std::string& kernel) const {
    const auto found = pass_loops_.find(kernel);
    return found == pass_loops_.end() ? nullptr : &found->second;
}

std::optional<ir::LayoutPlan> Variants::opened(int type) const {
    using Kind = ir::Encoding::Kind;
    const auto may_drift = [](const ir::Cell& cell) {
        return cell.encoding->kind == Kind::Fixed || cell.encoding->kind == Kind::Codec;
    };
    if (std::ranges::any_of(first_types_[type].layout.plan.cells, may_drift)) return std::nullopt;

    ir::LayoutPlan request;
    for (const ir::Cell& asked : passes::spelled_out_request(written_.array_types[type]).cells) {
        const ir::Leaf& leaf = first_types_[type].leaves[asked.leaf];
        ir::Cell& cell = request.cells.emplace_back(ir::Cell{.leaf = asked.leaf, .slot = asked.slot});
        // Where the source says nothing, lossy storage follows from the declaration alone, and so stays the same.
        if (!asked.encoding) continue;
        const bool refuses = asked.encoding->kind == Kind::Integer && ir::storage_limits(leaf, *asked.encoding);
        if (leaf.tolerance || refuses || asked.encoding->kind == Kind::Float) cell.encoding = asked.encoding;
    }
    return request;
}

Variant Variants::make(const Recipe& recipe) const {
    Variant variant{ir::clone(written_), options_};
    ir::Module& module = variant.module;
    if (!recipe.kernels.empty()) keep_kernels(module, recipe.kernels);
    if (!recipe.counters.empty() || recipe.is_instrumented) {
        for (ir::Function& function : module.functions) walk(function.body, [](ir::Op& op) { op.visit.reset(); });
        variant.options.profile.reset();
    }
    if (!recipe.counters.empty())
        variant.options.profile =
            std::make_shared<ir::Profile>(passes::apply_counters(module, recipe.counters).profile);

    const auto counted = recipe.is_instrumented ? passes::add_counters(module) : std::vector<passes::Instrumented>{};
    Diagnostics diagnostics;
    passes::check(module, variant.options, diagnostics);
    if (diagnostics.has_errors()) throw InternalError("a kernel that was adapted no longer passes its checks");
    passes::finish_counters(module, counted);
    for (const passes::Instrumented& kernel : counted) variant.counters.push_back(kernel.counters);

    for (std::size_t type = 0; type < first_types_.size(); ++type)
        module.array_types[type].request = first_types_[type].request;
    for (const auto& [type, request] : recipe.requests) module.array_types[type].request = request;
    passes::choose_layouts(module, variant.options);

    // A request leaves open the storage that local arrays can narrow, and that choice must not come out otherwise.
    Recipe stricter = recipe;
    for (int type = 0; type < std::ssize(first_types_); ++type) {
        const ir::LayoutPlan& plan = first_types_[type].layout.plan;
        if (module.array_types[type].layout.plan != plan) stricter.requests.try_emplace(type, plan);
    }
    return stricter.requests.size() > recipe.requests.size() ? make(stricter) : std::move(variant);
}

}  // namespace layc::driver
