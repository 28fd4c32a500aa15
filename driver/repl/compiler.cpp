#include "driver/repl/compiler.hpp"

#include <algorithm>

#include "driver/commands/log.hpp"
#include "driver/library/errors.hpp"
#include "driver/repl/interrupts.hpp"

namespace layc::driver::repl {
namespace {

/// Each with its excerpt and notes.
std::vector<std::string> split_warnings(const std::string& rendered) {
    std::vector<std::string> warnings;
    for (std::size_t at = 0, end = 0; at < rendered.size(); at = end) {
        end = std::min(rendered.find('\n', at), rendered.size() - 1) + 1;
        const std::string line = rendered.substr(at, end - at);
        if (warnings.empty() || (line[0] != ' ' && line.find("warning: ") != std::string::npos))
            warnings.emplace_back();
        warnings.back() += line;
    }
    return warnings;
}

std::set<std::string> kernels_using(const ir::Module& module, int type) {
    std::set<std::string> names;
    for (const ir::Kernel& kernel : module.kernels) {
        if (std::ranges::count(module.find_function(kernel.function)->storages, type, &ir::Storage::array_type) > 0)
            names.insert(kernel.name);
    }
    return names;
}

/// All that storage is chosen by.
auto bounds_of(const ir::Leaf& leaf) {
    const ir::Limits limits = leaf.limits.value_or(ir::Limits{});
    const ir::Tolerance tolerance = leaf.tolerance.value_or(ir::Tolerance{});
    return std::tuple(leaf.limits.has_value(), limits.low, limits.high, tolerance.error, tolerance.is_absolute,
                      leaf.list ? leaf.list->bound : 0);
}

bool still_suits(const SettledLayout& old, const SettledLayout& now) {
    const std::vector<ir::Leaf>& leaves = now.stored.type.leaves;
    // Each change of lossy storage would add its own rounding.
    const bool may_round = std::ranges::any_of(leaves, [](const ir::Leaf& leaf) { return leaf.tolerance.has_value(); });
    return old.asked == now.asked && have_one_element(old.stored, now.stored) &&
           std::ranges::equal(old.stored.type.leaves, leaves, {}, bounds_of, bounds_of) &&
           (may_round || std::ranges::includes(old.kernels, now.kernels));
}

void choose_keeping(Program& program, const std::map<std::string, SettledLayout>& kept) {
    std::vector<ir::ArrayType>& types = program.module().array_types;
    for (ir::ArrayType& type : types) {
        if (kept.contains(type.name)) type.request = kept.at(type.name).stored.type.layout.plan;
    }
    program.choose_layouts();
    for (ir::ArrayType& type : types) {
        if (kept.contains(type.name)) type.layout_reason = kept.at(type.name).stored.type.layout_reason;
    }
}

}  // namespace

Compiler::Compiler(const ReplCommand& command)
    : definitions(command.compile.request),
      backend(command.backend),
      threads(command.threads),
      options_(pass_options(for_this_processor(command.compile))),
      listener_(stderr_listener(command.compile)),
      recordings_(read_profiles(command.compile)) {
    listener_.progress = [bar = listener_.progress](const std::string& path, double fraction) {
        if (bar) bar(path, fraction);
        if (fraction < 1) stop_if_interrupted();
    };
}

Program Compiler::open(const frontend::Request& request, Purpose purpose, const std::vector<Recording>& recordings,
                       std::set<std::string>* warnings) const {
    passes::Options options = options_;
    if (purpose == Purpose::Run) options.interrupt = interrupt_flag();
    Listener listener = listener_;
    // A program warns only while it is being made.
    listener.warnings = [&](const std::string& rendered) {
        for (const std::string& warning : split_warnings(rendered)) {
            if (!warnings_.contains(warning)) write_to_stderr(warning);
            if (warnings != nullptr) warnings->insert(warning);
        }
    };
    return {request, std::move(options), std::move(listener), recordings};
}

ir::Module Compiler::settle(const std::set<std::string>& live, bool is_strict) {
    std::set<std::string> warnings;
    Program program = open(definitions.request({}, is_strict), Purpose::Show, recordings_, &warnings);
    warnings_ = std::move(warnings);
    const ir::Module& module = program.module();

    std::map<std::string, SettledLayout> settled;
    std::map<std::string, SettledLayout> kept;
    for (int index = 0; index < std::ssize(module.array_types); ++index) {
        const ir::ArrayType& type = module.array_types[index];
        if (type.name.empty()) continue;
        SettledLayout now{{module, index}, type.request, kernels_using(module, index)};
        if (const auto old = layouts_.find(type.name); old != layouts_.end() && live.contains(type.name)) {
            if (still_suits(old->second, now)) kept.insert(*old);
            now.kernels.insert(old->second.kernels.begin(), old->second.kernels.end());
        }
        settled.emplace(type.name, std::move(now));
    }
    choose_keeping(program, kept);
    for (auto& [name, layout] : settled) layout.stored = {module, *find_array_type(module, name)};
    layouts_ = std::move(settled);
    return std::move(program.module());
}

const StoredType* Compiler::layout(const std::string& type) const {
    const auto found = layouts_.find(type);
    return found == layouts_.end() ? nullptr : &found->second.stored;
}

Program Compiler::whole_program() const { return open(definitions.request({}), Purpose::Show, recordings_); }

Program Compiler::statement(std::vector<frontend::LiveVariable> variables, frontend::ast::Statement statement,
                            Purpose purpose) const {
    frontend::ast::Name kernel{"input", statement.location};
    while (definitions.find(kernel.text) != nullptr) kernel.text += '_';
    return open(definitions.request(frontend::Input{kernel, std::move(variables), std::move(statement)}), purpose, {});
}

void Compiler::lay_out(Program& program) const {
    choose_keeping(program, layouts_);
    for (const auto& [name, settled] : layouts_) {
        if (!lie_alike(settled.stored, {program.module(), *find_array_type(program.module(), name)}))
            throw InternalError("the layout of " + name + " has changed by itself");
    }
}

}  // namespace layc::driver::repl
