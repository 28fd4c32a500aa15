#include "driver/library/emulated_process.hpp"

#include <lay/emulated_call.hpp>

#include <algorithm>
#include <map>

#include "backends/cpp/header.hpp"
#include "backends/jit/jit.hpp"
#include "driver/library/errors.hpp"
#include "driver/library/host_array.hpp"
#include "driver/library/toolchain.hpp"
#include "ir/builder.hpp"
#include "ir/message.hpp"

namespace layc::driver {
namespace {

constexpr const char* emulator_variable = "LAY_EMULATOR";
constexpr const char* emulated_main = R"(
#include <lay/emulated_call.hpp>
int main(int, char** words) { return ::lay::emulated::serve(lay_find_function, words[1]); }
)";

std::vector<lay::emulated::Parameter> describe_parameters(const ir::Module& module, const ir::Function& function) {
    std::vector<lay::emulated::Parameter> parameters;
    for (const ir::StorageId id : function.parameters) {
        const ir::Storage& storage = function.storage(id);
        lay::emulated::Parameter& parameter = parameters.emplace_back();
        if (storage.is_array()) {
            parameter.rank = module.rank(storage);
            parameter.formats = formats_of(module.array_types[storage.array_type].layout);
        } else {
            parameter.bytes = static_cast<std::size_t>(ir::product(storage.extents) * byte_size(storage.type.scalar));
        }
    }
    return parameters;
}

std::unique_ptr<Executable> load_all_but_kernels(const Program& program) {
    ir::Module module = ir::clone(program.module());
    for (const ir::Kernel& kernel : module.kernels)
        std::erase_if(module.functions, [&](const ir::Function& each) { return each.name == kernel.function; });
    passes::compile(module, {.optimizes_size = program.options().optimizes_size});
    return jit::load(module, ir::Target::Scalar);
}

class EmulatedProcess final : public Executable {
public:
    EmulatedProcess(Program& program, std::vector<std::string> emulator)
        : command_(std::move(emulator)), host_(load_all_but_kernels(program)) {
        ir::Module& module = program.module();
        cpp::add_accessors(module);
        program.compile();
        for (const ir::Kernel& kernel : module.kernels)
            parameters_[kernel.function] = describe_parameters(module, *module.find_function(kernel.function));
        const std::string source =
            cpp::print_loadable_source(module, {.target = program.target(), .counters = program.counters()});
        command_.push_back(compile_cpp(source + emulated_main, {}, folder_));
        command_.push_back(folder_.file("call"));
    }

    bool call(const std::string& function, lay::Context& context, void** arguments) override {
        if (!parameters_.contains(function)) return host_->call(function, context, arguments);
        lay::emulated::Call call{function, static_cast<int>(context.threads), parameters_[function]};
        const auto move = [&](lay::emulated::Direction direction) {
            lay::emulated::CallFile file(command_.back().c_str(), direction);
            file.move(call);
            if (!file.move_arguments(call, arguments))
                throw Error("cannot pass the arguments through '" + command_.back() +
                            "': is there room on the disk and in memory?");
        };
        move(lay::emulated::Direction::Write);
        run_tool(command_, "the emulator", emulator_variable);
        move(lay::emulated::Direction::Read);
        std::fwrite(call.printed.data(), 1, call.printed.size(), context.output);
        error_ = ir::message_format("", {call.error}, {});
        context.error = {error_.c_str()};
        return call.error.empty();
    }

private:
    TemporaryFolder folder_;
    /// It ends in the file of the call.
    std::vector<std::string> command_;
    std::unique_ptr<Executable> host_;
    std::map<std::string, std::vector<lay::emulated::Parameter>> parameters_;
    std::string error_;
};

}  // namespace

std::unique_ptr<Executable> load_in_emulated_process(Program& program) {
    std::vector<std::string> emulator = command_in(emulator_variable);
    if (emulator.empty()) {
        throw Error(
            "--backend cpp-emulated needs a command in LAY_EMULATOR, such as 'qemu-aarch64 -L /usr/aarch64-linux-gnu', "
            "and a compiler for that processor in CXX");
    }
    return std::make_unique<EmulatedProcess>(program, std::move(emulator));
}

}  // namespace layc::driver
