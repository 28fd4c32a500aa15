// One thread of an emulated GPU, as both the emulator and the device code that it runs see it.
#ifndef LAY_CUDA_EMULATED_THREAD_HPP
#define LAY_CUDA_EMULATED_THREAD_HPP

#include <cstddef>
#include <cstdint>

namespace lay::cuda::emulated {

/// A device address is no address on the host, where using it faults. It holds the number of a region and an offset.
inline constexpr std::uint64_t in_region = std::uint64_t{1} << 62;
inline constexpr int offset_bits = 40;
inline constexpr std::uint64_t max_regions = std::uint64_t{1} << 20;
/// The region that stands for the shared memory of whichever block uses it.
inline constexpr std::uint64_t shared_region = 0;
/// Marks the host's address of a thread's own variable or of a table.
inline constexpr std::uint64_t in_variable = std::uint64_t{1} << 61;

struct Region {
    std::byte* start = nullptr;
    std::uint64_t bytes = 0;
};

struct Regions {
    const Region* all = nullptr;
    std::uint64_t count = 0;
    Region shared;

    /// Where these bytes really are, or null unless they are all in one live region.
    [[gnu::always_inline]] std::byte* find(const void* address, std::uint64_t bytes) const {
        const auto bits = reinterpret_cast<std::uint64_t>(address) ^ in_region;
        const std::uint64_t number = bits >> offset_bits;
        if (number >= count) return nullptr;
        const Region& region = number == shared_region ? shared : all[number];
        const std::uint64_t offset = bits - (number << offset_bits);
        return offset + bytes <= region.bytes ? region.start + offset : nullptr;
    }
};

inline void* region_address(std::uint64_t number) { return reinterpret_cast<void*>(in_region | number << offset_bits); }

struct Index {
    unsigned x = 0;
};

class Thread {
public:
    Index thread, block, threads, blocks;
    Regions regions;

    /// Waits for the block's threads that have not returned.
    virtual void barrier() = 0;
    /// Waits for those of the warp, and gives what that lane has passed.
    virtual std::uint64_t exchange(std::uint64_t value, unsigned lane) = 0;
    /// Ends the process: no correct code does this.
    [[noreturn]] virtual void fault(const char* what) = 0;

protected:
    ~Thread() = default;
};

/// What LAY_KERNEL_ADDRESS points to.
using Kernel = void (*)(Thread& thread, void** arguments);

}  // namespace lay::cuda::emulated

#endif
