#include "driver/library/gpu.hpp"

#include <lay/cuda/driver.hpp>
#include <lay/cuda/emulator.hpp>
#include <lay/cuda/nvrtc.hpp>

#include <algorithm>
#include <map>
#include <set>

#include "backends/cuda/device_printer.hpp"
#include "backends/jit/jit.hpp"
#include "driver/library/errors.hpp"
#include "driver/library/host_array.hpp"
#include "driver/library/shared_library.hpp"
#include "driver/library/toolchain.hpp"
#include "ir/array_operations.hpp"
#include "ir/distribution.hpp"

namespace layc::driver {
namespace {

/// Finds kernels by their names, as a GPU's driver does.
class LoadedEmulator final : public lay::cuda::Emulator {
public:
    explicit LoadedEmulator(const ir::Module& module) {
        const auto is_kernel = [](const ir::Function& each) { return each.kind == ir::Function::Kind::Device; };
        if (std::ranges::any_of(module.functions, is_kernel)) find_ = build_library(cuda::print_device_source(module));
    }

    void start(const lay::cuda::Launch& launch) override {
        lay::cuda::Launch found = launch;
        found.function = find_(static_cast<const char*>(launch.function));
        Emulator::start(found);
    }

private:
    FunctionFinder find_;
};

class GpuExecutable final : public Executable {
public:
    GpuExecutable(const ir::Module& module, std::unique_ptr<lay::cuda::Device> device)
        : device_(std::move(device)), host_(jit::load(module, ir::Target::Scalar)) {
        for (const ir::Kernel& kernel : module.kernels) kernels_.insert(kernel.function);
        for (const ir::Function& function : module.functions) {
            for (std::size_t position = 0; position < function.parameters.size(); ++position) {
                const ir::Storage& storage = function.storage(function.parameters[position]);
                if (!storage.is_array() || ir::is_shape(module.array_types[storage.array_type])) continue;
                arrays_[function.name].push_back(
                    {position, storage.name, formats_of(module.array_types[storage.array_type].layout)});
            }
        }
    }

    lay::DeviceMemory* device() override { return device_.get(); }

    void prepare(const std::string& function, void** arguments) override {
        for (const ArrayParameter& array : arrays_[function]) {
            auto* part = static_cast<lay::Array*>(arguments[array.position]);
            for (const std::vector<std::int64_t>& format : array.formats) {
                if (lay::detail::move_to(*part++, format.data(), device_for(function))) continue;
                throw Error(ir::out_of_memory_text(array.name).front() + (device_for(function) ? " on the GPU" : ""));
            }
        }
    }

    bool call(const std::string& function, lay::Context& context, void** arguments) override {
        prepare(function, arguments);
        context.device = device_for(function);
        const bool succeeded = host_->call(function, context, arguments);
        return device_->finish(context.error) && succeeded;
    }

private:
    struct ArrayParameter {
        std::size_t position;
        std::string name;
        Formats formats;
    };

    lay::cuda::Device* device_for(const std::string& function) const {
        return kernels_.contains(function) ? device_.get() : nullptr;
    }

    std::set<std::string> kernels_;
    std::unique_ptr<lay::cuda::Device> device_;
    std::unique_ptr<Executable> host_;
    std::map<std::string, std::vector<ArrayParameter>> arrays_;
};

lay::cuda::DeviceCode compile_for_gpu(const ir::Module& module, int architecture) {
    return lay::cuda::compile_with_nvrtc(cuda::print_device_source(module), runtime_headers(), architecture);
}

}  // namespace

std::unique_ptr<Executable> load_on_gpu(const ir::Module& module) try {
    auto driver = std::make_unique<lay::cuda::Driver>();
    driver->load(compile_for_gpu(module, driver->architecture()).cubin);
    return std::make_unique<GpuExecutable>(module, std::move(driver));
} catch (const lay::cuda::SetupError& error) {
    throw Error(error.what());
}

std::unique_ptr<Executable> load_on_emulator(const ir::Module& module) {
    return std::make_unique<GpuExecutable>(module, std::make_unique<LoadedEmulator>(module));
}

std::string ptx_of(const ir::Module& module, int architecture) try {
    return compile_for_gpu(module, architecture).ptx;
} catch (const lay::cuda::SetupError& error) {
    throw Error(error.what());
}

}  // namespace layc::driver
