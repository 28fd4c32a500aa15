#include <cstdint>

#include "tests/fuzz/harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    layc::fuzz::accepts({reinterpret_cast<const char*>(data), size});
    return 0;
}
