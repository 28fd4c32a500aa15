#include "driver/library/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "driver/library/errors.hpp"
#include "driver/library/toolchain.hpp"
#include "support/diagnostics.hpp"

namespace layc::driver {
namespace {

class SharedLibrary final : public Executable {
public:
    explicit SharedLibrary(FunctionFinder find) : find_(std::move(find)) {}

    bool call(const std::string& function, lay::Context& context, void** arguments) override {
        return reinterpret_cast<lay::EntryFunction>(find_(function.c_str()))(&context, static_cast<void*>(arguments));
    }

private:
    FunctionFinder find_;
};

FunctionFinder open_library(const std::string& path) {
    void* const opened = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (opened == nullptr) throw Error(fmt::format("cannot load what the C++ compiler built: {}", dlerror()));
    const std::shared_ptr<void> handle(opened, dlclose);
    const auto find = reinterpret_cast<void* (*)(const char*)>(dlsym(opened, "lay_find_function"));
    if (find == nullptr) throw Error(fmt::format("cannot use what the C++ compiler built: {}", dlerror()));
    return [handle, find](const char* name) {
        void* const function = find(name);
        if (function == nullptr) throw InternalError(fmt::format("the generated C++ lacks the function {}", name));
        return function;
    };
}

}  // namespace

FunctionFinder build_library(const std::string& source) {
    const TemporaryFolder folder;
    return open_library(compile_cpp(source, {"-shared", "-fPIC"}, folder));
}

std::unique_ptr<Executable> load_shared_library(const std::string& source) {
    return std::make_unique<SharedLibrary>(build_library(source));
}

}  // namespace layc::driver
