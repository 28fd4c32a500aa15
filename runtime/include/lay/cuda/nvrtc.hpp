// Compiles device code in this process. It needs no GPU.
#ifndef LAY_CUDA_NVRTC_HPP
#define LAY_CUDA_NVRTC_HPP

#include <cstddef>
#include <iterator>
#include <memory>
#include <string>

#include "lay/cuda/library.hpp"

namespace lay::cuda {

struct DeviceCode {
    std::string ptx;
    std::string cubin;
};

/// `headers` is the folder that holds `lay/`, and `architecture` is 90 for sm_90. Throws SetupError.
inline DeviceCode compile_with_nvrtc(const std::string& source, const std::string& headers, int architecture) {
    using Program = void*;
    using Texts = const char* const*;
    const Library nvrtc("libnvrtc.so.13", "NVRTC, of the CUDA toolkit 13, is not installed");
    const auto describe = reinterpret_cast<const char* (*)(int)>(nvrtc.find("nvrtcGetErrorString"));
    const auto require = [&](const auto& function, auto... arguments) {
        const int result = function(arguments...);
        if (result != 0) throw SetupError(std::string(function.name) + " failed: " + describe(result));
    };

    Program program = nullptr;
    require(Library::Function<Program*, const char*, const char*, int, Texts, Texts>(nvrtc, "nvrtcCreateProgram"),
            &program, source.c_str(), "kernels.cu", 0, nullptr, nullptr);
    const std::unique_ptr<Program, Library::Function<Program*>> owner(&program, {nvrtc, "nvrtcDestroyProgram"});
    const auto output = [&](const char* get_size, const char* get) {
        std::size_t size = 0;
        require(Library::Function<Program, std::size_t*>(nvrtc, get_size), program, &size);
        std::string bytes(size, '\0');
        require(Library::Function<Program, char*>(nvrtc, get), program, bytes.data());
        return bytes;
    };

    const std::string gpu = "sm_" + std::to_string(architecture);
    const std::string for_gpu = "--gpu-architecture=" + gpu;
    const std::string with_headers = "--include-path=" + headers;
    const char* const options[] = {"--std=c++20", for_gpu.c_str(), with_headers.c_str()};
    const Library::Function<Program, int, Texts> compile(nvrtc, "nvrtcCompileProgram");
    if (compile(program, static_cast<int>(std::size(options)), options) != 0) {
        const std::string log = output("nvrtcGetProgramLogSize", "nvrtcGetProgramLog");
        throw SetupError("NVRTC cannot compile for " + gpu + ": " + log.c_str());
    }
    // The size of a text counts its terminator.
    return {output("nvrtcGetPTXSize", "nvrtcGetPTX").c_str(), output("nvrtcGetCUBINSize", "nvrtcGetCUBIN")};
}

}  // namespace lay::cuda

#endif
