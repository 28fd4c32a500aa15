// Does on the emulator one thing that a GPU would not forgive, as its argument says.
#include <lay/cuda/emulator.hpp>
#include <lay/cuda/kernel.cuh>

#include <string_view>

namespace {

namespace scalar = lay::cuda::scalar;

constexpr unsigned threads = 32;

__global__ void increment(void* counter, bool is_atomic) {
    is_atomic ? scalar::atomic<scalar::Combine::Add, 4>(counter, 1)
              : scalar::write<4>(counter, scalar::read<int>(counter) + 1);
}

}  // namespace

int main(int /*count*/, char** words) {
    const std::string_view fault = words[1];
    lay::cuda::Emulator emulator;
    int total = 0;
    void* const memory = emulator.allocate(2 * sizeof total);
    if (fault == "host") return *static_cast<volatile int*>(memory);

    void* counter = fault == "device" ? &total : scalar::offset(memory, fault == "end" ? 8 : fault == "odd" ? 1 : 0);
    bool is_atomic = fault != "race";
    void* arguments[] = {&counter, &is_atomic};
    emulator.start({LAY_KERNEL_ADDRESS(increment), arguments, 2, threads, 0});
    emulator.copy(&total, memory, sizeof total);
    emulator.deallocate(memory);
    return total == 2 * threads ? 0 : 1;
}
