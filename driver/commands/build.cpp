#include <algorithm>
#include <filesystem>
#include <fstream>

#include "backends/cpp/function_printer.hpp"
#include "backends/cpp/header.hpp"
#include "backends/cpp/mpi_header.hpp"
#include "backends/cpp/standalone.hpp"
#include "backends/cuda/device_printer.hpp"
#include "backends/cuda/header.hpp"
#include "backends/jit/jit.hpp"
#include "driver/commands/commands.hpp"
#include "driver/library/errors.hpp"
#include "driver/library/gpu.hpp"
#include "driver/library/toolchain.hpp"
#include "ir/builder.hpp"
#include "ir/printer.hpp"

namespace layc::driver {
namespace {

/// In the syntax that Make, Ninja and CMake share.
std::string escape_for_make(const std::string& path) {
    std::string escaped;
    for (const char character : path) {
        if (character == '\n') throw Error("a depfile cannot name a path with a line break in it");
        if (character == ' ' || character == '\t' || character == '#' || character == ':') escaped += '\\';
        if (character == '$') escaped += '$';
        escaped += character;
    }
    return escaped;
}

/// The sources are absolute, because a build tool may read this from another folder.
std::string depfile_text(const std::string& output, const std::vector<std::string>& sources) {
    std::string text = escape_for_make(output) + ":";
    for (const std::string& source : sources) {
        text += " \\\n  " + escape_for_make(std::filesystem::absolute(source).string());
    }
    return text + "\n";
}

/// The host's containers are those of the C++ header, so the program gets its layouts a second time, for a CPU.
ir::Module host_containers(const Program& program, const BuildCommand& command) {
    CompileOptions for_host = command.compile;
    for_host.target = command.host_target;
    std::ranges::copy(command.host_layouts, std::back_inserter(for_host.request.layouts));
    passes::Options options = program.options();
    options.machine = machine_for(for_host);
    options.after_pass = nullptr;
    Program host(for_host.request, options, {}, program.recordings());
    host.choose_layouts();
    if (command.compile.uses_mpi) passes::drop_user_orders(host.module());
    host.module().functions.clear();
    cpp::add_accessors(host.module());
    cpp::add_copies(host.module());
    options.machine.target = ir::Target::Scalar;
    passes::compile(host.module(), options);
    return std::move(host.module());
}

std::vector<ir::Cell> lossy_cells(const ir::ArrayType& type) {
    std::vector<ir::Cell> cells;
    for (const ir::Cell& cell : type.layout.plan.cells) {
        if (cell.encoding->kind > ir::Encoding::Kind::Integer)
            cells.push_back({cell.leaf, cell.slot, {}, cell.encoding});
    }
    return cells;
}

/// An instrumented header keeps the layouts of the plain one, so that the two can share arrays.
void settle_layouts(Program& program, const BuildCommand& command) {
    program.choose_layouts();
    if (command.compile.uses_mpi) passes::drop_user_orders(program.module());
    if (!command.is_instrumented) return;
    Program counting = program.instrumented();
    for (std::size_t index = 0; index < program.module().array_types.size(); ++index) {
        const ir::ArrayType& type = program.module().array_types[index];
        if (!type.name.empty()) counting.module().array_types[index].request = type.request;
    }
    program = std::move(counting);
    program.choose_layouts();
}

cpp::HeaderOptions header_options(const Program& program, const BuildCommand& command) {
    return {.target = program.target(), .name_space = command.name_space, .counters = program.counters()};
}

std::string generate_cuda_header(Program& program, const BuildCommand& command) {
    const ir::Module host = host_containers(program, command);
    settle_layouts(program, command);
    for (std::size_t index = 0; index < host.array_types.size(); ++index) {
        const ir::ArrayType& type = host.array_types[index];
        if (type.name.empty() || lossy_cells(type) == lossy_cells(program.module().array_types[index])) continue;
        throw Error("--host-layout must give '" + type.name +
                    "' the lossy storage that it has on the GPU, or copies would change values");
    }
    cuda::add_array_functions(program.module(), host);
    program.compile();
    return cuda::print_header(std::move(program.module()), host, header_options(program, command));
}

/// Layouts are the first target's, and the others compile the program anew with those.
std::vector<cpp::TargetCode> compile_with_fallbacks(Program& program, const BuildCommand& command,
                                                    std::deque<ir::Module>& modules) {
    std::vector<cpp::TargetCode> fallbacks;
    for (const ir::Target target : command.compile.fallbacks) {
        passes::Options options = program.options();
        options.machine.target = target;
        passes::compile(modules.emplace_back(ir::clone(program.module())), options);
        fallbacks.push_back({target, &modules.back()});
    }
    program.compile();
    return fallbacks;
}

std::string generate_cpu_header(Program& program, const BuildCommand& command) {
    settle_layouts(program, command);
    cpp::add_accessors(program.module());
    cpp::add_copies(program.module());
    cpp::HeaderOptions header = header_options(program, command);
    std::deque<ir::Module> modules;
    header.fallbacks = compile_with_fallbacks(program, command, modules);
    return cpp::print_header(program.module(), header);
}

ir::Distribution distribute(Program& program, const BuildCommand& command) {
    return program.distribute({.ghost_depth = command.compile.ghost_depth,
                               .is_for_gpu = program.target() == ir::Target::Cuda,
                               .takes_all_types = true});
}

/// The program is compiled a second time.
std::string generate_mpi_part(Program program, const BuildCommand& command) {
    settle_layouts(program, command);
    const ir::Distribution kinds = distribute(program, command);
    std::deque<ir::Module> modules;
    std::vector<cpp::TargetCode> variants = compile_with_fallbacks(program, command, modules);
    variants.insert(variants.begin(), {program.target(), &program.module()});
    const bool is_for_gpu = program.target() == ir::Target::Cuda;
    const std::string functions =
        is_for_gpu ? "LAY_BEGIN_DEVICE_CODE\n" + cuda::print_kernels(program.module(), cuda::Linkage::Header) +
                         cpp::print_functions(program.module(), ir::Target::Scalar) + "LAY_END_DEVICE_CODE\n"
                   : cpp::print_dispatch(variants);
    return cpp::print_mpi_part({program.module(), is_for_gpu, functions}, kinds, command.name_space);
}

cpp::RuntimeFiles read_runtime() {
    const std::filesystem::path root = runtime_headers();
    cpp::RuntimeFiles files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root / "lay")) {
        if (!entry.is_regular_file()) continue;
        std::ifstream file(entry.path());
        if (!std::getline(file, files[entry.path().lexically_relative(root)], '\0'))
            throw Error("cannot read the runtime's header '" + entry.path().string() + "'");
    }
    return files;
}

std::string generate(Program& program, const BuildCommand& command) {
    const bool is_for_gpu = program.target() == ir::Target::Cuda;
    if (is_for_gpu && (command.emit == Emit::Llvm || command.emit == Emit::Assembly)) {
        throw UsageError("for --target cuda, --emit takes header, ir, cuda or ptx");
    }
    if (command.emit == Emit::Header) {
        const std::string on_ranks = command.compile.uses_mpi ? generate_mpi_part(program.afresh(), command) : "";
        return (is_for_gpu ? generate_cuda_header(program, command) : generate_cpu_header(program, command)) + on_ranks;
    }
    settle_layouts(program, command);
    if (command.compile.uses_mpi) distribute(program, command);
    program.compile();
    switch (command.emit) {
        case Emit::Llvm: return jit::llvm_text(program.module(), program.target());
        case Emit::Assembly: return jit::assembly(program.module(), program.target());
        case Emit::Cuda: return cuda::print_device_source(program.module());
        case Emit::Ptx: return ptx_of(program.module(), command.gpu);
        default: return ir::to_string(program.module());
    }
}

}  // namespace

void execute(const BuildCommand& command) {
    CompileOptions compile = command.compile;
    if (command.emit == Emit::Cuda || command.emit == Emit::Ptx) compile.target = ir::Target::Cuda;
    if (compile.target != ir::Target::Cuda && (command.host_target || !command.host_layouts.empty())) {
        throw UsageError("--host-target and --host-layout need --target cuda");
    }
    if (command.emit != Emit::Header && !compile.fallbacks.empty())
        throw UsageError("only a header can have several targets");
    if (command.is_standalone && command.emit != Emit::Header) throw UsageError("--standalone is only for a header");
    if (command.is_instrumented && compile.uses_mpi) throw UsageError("--instrument does not go with --mpi");
    Program program = open_program(compile);
    std::vector<std::string> paths{command.output};
    if (command.depfile) paths.push_back(*command.depfile);
    check_distinct_outputs(paths, program.dependencies());

    formats::OutputFiles files;
    const auto write = [&](const std::string& path, const std::string& text) {
        path == standard_output ? write_to_stdout(text) : files.add_text(path, text);
    };
    const std::string code = generate(program, command);
    write(command.output, command.is_standalone ? cpp::make_standalone(code, read_runtime()) : code);
    if (command.depfile) write(*command.depfile, depfile_text(command.output, program.dependencies()));
    files.commit();
    program.finished("wrote the output");
}

}  // namespace layc::driver
