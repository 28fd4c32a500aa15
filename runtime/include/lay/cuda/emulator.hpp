// A GPU made of the CPU, to test device code that was compiled with <lay/cuda/emulation.hpp>.
#ifndef LAY_CUDA_EMULATOR_HPP
#define LAY_CUDA_EMULATOR_HPP

#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#include "lay/cuda/device.hpp"
#include "lay/cuda/emulated_block.hpp"

namespace lay::cuda {

/// The host faults if it touches this device's memory. Device code ends the process if it touches the host's, leaves an
/// allocation, makes a misaligned access or waits for ever.
///
/// With LAY_EMULATE_THREADS set in the environment, its threads are real ones and two blocks run at once.
class Emulator : public Device {
public:
    ~Emulator() override { release_failure(); }

    void* allocate(std::size_t bytes) override {
        if (bytes >> emulated::offset_bits != 0) return nullptr;
        if (unused_.empty() && regions_.size() < emulated::max_regions) {
            unused_.push_back(regions_.size());
            regions_.emplace_back();
        }
        auto* const start = unused_.empty() ? nullptr : static_cast<std::byte*>(std::calloc(bytes, 1));
        if (start == nullptr) return nullptr;
        const std::uint64_t number = unused_.back();
        unused_.pop_back();
        regions_[number] = {start, bytes};
        return emulated::region_address(number);
    }

    void deallocate(void* memory) override {
        const std::uint64_t number =
            (reinterpret_cast<std::uint64_t>(memory) ^ emulated::in_region) >> emulated::offset_bits;
        std::free(on_host(memory, 1));
        regions_[number] = {};
        unused_.push_back(number);
    }

    void copy(void* to, const void* from, std::size_t bytes) override {
        if (bytes > 0) std::memcpy(on_host(to, bytes), on_host(from, bytes), bytes);
    }

    void wait() override {}

    void start(const Launch& launch) override {
        if (launch.blocks == 0 || launch.blocks > max_blocks || launch.threads == 0 ||
            launch.threads > max_block_threads || launch.shared_bytes > max_shared_bytes) {
            return note_fault("a launch", "its grid is not one that a GPU can run");
        }
        const auto kernel = reinterpret_cast<emulated::Kernel>(const_cast<void*>(launch.function));
        const bool runs_two = scheduling_ == emulated::Scheduling::OnThreads;
        // From the last block down, so that nothing comes to rely on their order.
        const auto run = [&](unsigned side) {
            for (unsigned done = side; done < launch.blocks; done += runs_two ? 2 : 1) {
                blocks_[side].run(kernel, launch, launch.blocks - 1 - done, regions());
            }
        };
        const std::jthread second = runs_two ? std::jthread(run, 1U) : std::jthread();
        run(0);
    }

    /// So few that small tests go round grid-stride loops.
    std::int64_t resident_blocks(const Launch& /*launch*/) override { return 3; }

private:
    static constexpr unsigned max_blocks = 0x7fffffff;
    static constexpr unsigned max_shared_bytes = 48 << 10;

    emulated::Regions regions() const { return {regions_.data(), regions_.size(), {}}; }

    void* on_host(const void* address, std::size_t bytes) const {
        if ((reinterpret_cast<std::uint64_t>(address) & emulated::in_region) == 0) return const_cast<void*>(address);
        std::byte* const place = regions().find(address, bytes);
        if (place == nullptr) emulated::end_with_fault("a copy outside device memory");
        return place;
    }

    emulated::Scheduling scheduling_ =
        std::getenv("LAY_EMULATE_THREADS") != nullptr ? emulated::Scheduling::OnThreads : emulated::Scheduling::InTurns;
    emulated::Block blocks_[2] = {emulated::Block(scheduling_), emulated::Block(scheduling_)};
    std::vector<emulated::Region> regions_{emulated::Region{}};
    std::vector<std::uint64_t> unused_;
};

}  // namespace lay::cuda

#endif
