// Runs the checks of one language test, in its folder of the bundle.
#ifdef THROUGH_NVRTC
#define LAY_KERNEL_ADDRESS(kernel) const_cast<char*>(#kernel)
#endif

#include <cstdio>
#include <cstring>
#include <exception>

#include "checks.cuh"

#ifdef THROUGH_NVRTC
#include <lay/cuda/driver.hpp>
#include <lay/cuda/nvrtc.hpp>

#include <fstream>
#include <iterator>
#endif

namespace {

/// Of a run error it prints only the file and line, since any failing iteration may give the values.
void run_check(const char* heading, void (*kernel)()) {
    std::puts(heading);
    try {
        kernel();
    } catch (const lay::Error& error) {
        const char* const text = error.what();
        const std::size_t file = std::strcspn(text, ":") + 1;
        const bool is_located = text[file - 1] == ':' && text[file] != ' ';
        const std::size_t length = is_located ? file + std::strcspn(text + file, ":") : std::strlen(text);
        std::printf("error at %.*s\n", static_cast<int>(length), text);
    }
}

}  // namespace

int main() try {
#ifdef THROUGH_NVRTC
    lay::cuda::Driver driver;
    std::ifstream header("checks.cuh");
    const std::string source(std::istreambuf_iterator<char>(header), {});
    driver.load(lay::cuda::compile_with_nvrtc(source, "../../include", driver.architecture()).cubin);
    lay::cuda::chosen_device = &driver;
#endif
#include "checks.inc"
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
