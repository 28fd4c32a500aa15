// Compiling a module, and making arrays of its types.
#include <fmt/core.h>

#include <algorithm>

#include "backends/jit/jit.hpp"
#include "driver/embedding/states.hpp"
#include "driver/library/this_machine.hpp"
#include "frontend/deep_stack.hpp"
#include "ir/printer.hpp"

namespace lay::jit {
namespace {

ir::Machine machine_of(Target target) {
    switch (target) {
        case Target::Native: return driver::with_native_caches(layc::jit::native_target());
        case Target::Scalar: return {ir::Target::Scalar};
        case Target::Avx2: return {ir::Target::Avx2};
        case Target::Avx512: return {ir::Target::Avx512};
        case Target::Neon: return {ir::Target::Neon};
    }
    throw Error("the target is none of those that lay::jit::Target names");
}

std::optional<driver::AdaptOptions> adapting_of(const Options& options) {
    if (!options.adapt) return std::nullopt;
    const auto to_stderr = [](const std::string& line) { std::fprintf(stderr, "lay: %s\n", line.c_str()); };
    return driver::AdaptOptions{.log = options.log ? options.log : to_stderr};
}

Kernel describe_kernel(const ir::Module& module, const ir::Kernel& kernel) {
    Kernel described{kernel.name, {}, kernel.result ? ir::to_string(module.records, kernel.result->type) : ""};
    for (const ir::Kernel::Parameter& parameter : kernel.parameters) {
        const ir::Field& field = parameter.field;
        if (parameter.array_type) {
            const ir::ArrayType& type = module.array_types[*parameter.array_type];
            described.parameters.push_back(
                {field.name, ir::type_name(module.records, type), type.rank, parameter.is_mut});
            continue;
        }
        const driver::Value value(module.records, field);
        const bool has_default =
            std::ranges::all_of(value.columns(), [&](const auto& column) { return value.has_default(column); });
        described.parameters.push_back({field.name, ir::to_string(module.records, field.type), 0, false, has_default});
    }
    return described;
}

/// Calls `use` with the checked program, on a stack that is deep enough for the compiler.
void with_program(const std::string& path, std::optional<std::string> text, const Options& options,
                  const std::function<void(const driver::Program&)>& use) {
    if (options.threads < 0) throw Error(fmt::format("there cannot be {} threads", options.threads));
    if (options.output == nullptr) throw Error("the output is null");
    layc::frontend::run_with_deep_stack([&] {
        driver::Program program({path, std::move(text), options.defines, options.layout_files, options.layouts},
                                {.machine = machine_of(options.target)});
        program.choose_layouts();
        use(program);
    });
}

}  // namespace

Module::State::State(const driver::Program& program, const Options& options)
    : machine(program.options().machine),
      threads(options.threads),
      output(options.output),
      records(program.module().records),
      signatures(program.module().kernels),
      engine(program, options.threads, adapting_of(options)) {
    for (const driver::Finding& finding : program.warnings()) warnings.push_back(diagnostic_of(finding));
    for (const ir::Kernel& kernel : signatures) {
        kernels.push_back(describe_kernel(program.module(), kernel));
        for (const ir::Kernel::Parameter& parameter : kernel.parameters) {
            if (parameter.array_type)
                types[engine.first_kinds()[*parameter.array_type]->name()] = *parameter.array_type;
        }
    }
    for (int type = 0; type < std::ssize(engine.first_kinds()); ++type) {
        if (const std::string& name = engine.first_kinds()[type]->stored().type.name; !name.empty()) types[name] = type;
    }
}

int Module::State::find_type(std::string_view name) const {
    if (const auto found = types.find(std::string(name)); found != types.end()) return found->second;
    std::vector<std::string> names;
    for (const auto& [known, type] : types) names.push_back(known);
    throw Error(fmt::format("the program has no array type '{}'; {}", name,
                            driver::known_names_hint(name, names, "array types")));
}

std::shared_ptr<Array::State> Module::State::hold(int type, std::shared_ptr<const driver::ArrayKind> kind,
                                                  driver::HostArray memory) const {
    return std::shared_ptr<Array::State>(new Array::State{identity, type, {std::move(kind), std::move(memory)}});
}

Result<Module> Module::compile(std::string_view source, const Options& options, const std::string& name) {
    return guarded([&] {
        std::shared_ptr<State> state;
        with_program(name, std::string(source), options,
                     [&](const auto& program) { state = std::make_shared<State>(program, options); });
        return Module(state);
    });
}

Result<Module> Module::compile_file(const std::string& path, const Options& options) {
    return guarded([&] {
        std::shared_ptr<State> state;
        with_program(path, std::nullopt, options,
                     [&](const auto& program) { state = std::make_shared<State>(program, options); });
        return Module(state);
    });
}

const std::vector<Diagnostic>& Module::warnings() const { return state_->warnings; }

const std::vector<Kernel>& Module::kernels() const { return state_->kernels; }

void check_extents(const driver::ArrayKind& kind, const std::vector<std::int64_t>& extents) {
    const int rank = kind.stored().type.rank;
    if (std::ssize(extents) == rank) return;
    throw Error(fmt::format("'{}' has rank {}, but the number of extents is {}", kind.name(), rank, extents.size()));
}

Result<Array> Module::make(std::string_view type, const std::vector<std::int64_t>& extents) const {
    return guarded([&] {
        const int index = state_->find_type(type);
        const auto kind = state_->engine.current_kind(index);
        check_extents(*kind, extents);
        return Array(state_->hold(index, kind, kind->create(extents)));
    });
}

Result<Array> Module::read(std::string_view type, const std::string& path) const {
    return guarded([&] {
        const int index = state_->find_type(type);
        const auto kind = state_->engine.current_kind(index);
        return Array(state_->hold(index, kind, kind->read({.path = path, .has_column_option = false})));
    });
}

Result<Array> Module::copy(std::string_view type, const Array& array) const {
    return guarded([&] {
        const int index = state_->find_type(type);
        const auto kind = state_->engine.current_kind(index);
        const std::shared_lock lock(array.state_->mutex);
        const auto source = array.state_->valid_contents();
        const driver::StoredType& from = source->kind->stored();
        driver::HostArray memory = kind->empty();
        if (lie_alike(from, kind->stored())) {
            memory.assign(source->memory);
        } else {
            memory = driver::Conversion(from, kind->stored(), state_->machine, state_->threads)(source->memory);
        }
        return Array(state_->hold(index, kind, std::move(memory)));
    });
}

}  // namespace lay::jit
