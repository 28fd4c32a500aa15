// Runs the threads of one block at a time, with its barriers, shuffles and shared memory.
#ifndef LAY_CUDA_EMULATED_BLOCK_HPP
#define LAY_CUDA_EMULATED_BLOCK_HPP

#include <semaphore.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "lay/cuda/device.hpp"
#include "lay/cuda/emulated_thread.hpp"

namespace lay::cuda::emulated {

[[noreturn]] inline void end_with_fault(const char* what) {
    std::fprintf(stderr, "the emulated GPU stopped at %s\n", what);
    std::abort();
}

enum class Scheduling {
    /// On the caller's thread, each until it waits: quick, and the same every time.
    InTurns,
    /// Each on a thread of its own, so that ThreadSanitizer sees their races.
    OnThreads,
};

class Block {
public:
    explicit Block(Scheduling scheduling) : scheduling_(scheduling) {}

    void run(Kernel kernel, const Launch& launch, unsigned number, Regions regions) {
        kernel_ = kernel;
        arguments_ = launch.arguments;
        // Shared memory starts with anything in it.
        shared_.assign(launch.shared_bytes, std::byte{0xa5});
        regions.shared = {shared_.data(), shared_.size()};
        while (members_.size() < launch.threads) members_.push_back(std::make_unique<Member>(*this));
        count_ = launch.threads;
        all_ = {0, count_};
        warps_.clear();
        for (unsigned index = 0; index < count_; ++index) {
            members_[index]->start({index}, {number}, launch, regions);
            if (index % warp_size == 0) warps_.push_back({{index, std::min(index + warp_size, count_)}});
        }
        scheduling_ == Scheduling::OnThreads ? run_on_threads() : run_in_turns();
    }

private:
    static constexpr std::size_t stack_bytes = 256 << 10;

    struct Barrier {
        /// Of the threads from `first` to `end`, those that have not returned.
        unsigned first = 0;
        unsigned end = 0;
        unsigned expected = end - first;
        unsigned arrived = 0;
    };

    struct Warp {
        Barrier barrier;
        /// Two sets, so that a lane can pass its next value while another still reads the last.
        std::uint64_t values[2][warp_size] = {};
    };

    struct Member final : Thread {
        explicit Member(Block& block_it_is_in) : owner(block_it_is_in) { sem_init(&released, 0, 0); }
        ~Member() { sem_destroy(&released); }

        void start(Index own, Index of_block, const Launch& launch, const Regions& memory) {
            thread = own;
            block = of_block;
            threads = {launch.threads};
            blocks = {launch.blocks};
            regions = memory;
            exchanges = 0;
        }

        Warp& warp() const { return owner.warps_[thread.x / warp_size]; }
        void barrier() override { owner.wait(*this, owner.all_); }
        std::uint64_t exchange(std::uint64_t value, unsigned lane) override {
            std::uint64_t* const values = warp().values[exchanges++ % 2];
            values[thread.x % warp_size] = value;
            owner.wait(*this, warp().barrier);
            return values[lane];
        }
        [[noreturn]] void fault(const char* what) override { end_with_fault(what); }

        Block& owner;
        unsigned exchanges = 0;
        const Barrier* waits_at = nullptr;
        bool is_parked = false;
        /// A condition variable would take the mutex again, and so order threads that the barrier does not.
        sem_t released;
        ucontext_t context{};
        std::unique_ptr<std::byte[]> stack;
    };

    void open_if_complete(Barrier& barrier) {
        if (barrier.arrived == 0 || barrier.arrived < barrier.expected) return;
        barrier.arrived = 0;
        for (unsigned index = barrier.first; index < barrier.end; ++index) {
            Member& member = *members_[index];
            if (member.waits_at != &barrier) continue;
            member.waits_at = nullptr;
            if (scheduling_ == Scheduling::OnThreads) sem_post(&member.released);
        }
    }

    void wait(Member& member, Barrier& barrier) {
        std::unique_lock lock(mutex_);
        member.waits_at = &barrier;
        ++barrier.arrived;
        open_if_complete(barrier);
        lock.unlock();
        if (scheduling_ == Scheduling::OnThreads) {
            while (sem_wait(&member.released) != 0) {
            }
        } else if (member.waits_at != nullptr) {
            member.is_parked = true;
            give_way(member.context);
            member.is_parked = false;
        }
    }

    void run_to_end(Member& member) {
        kernel_(member, arguments_);
        const std::lock_guard lock(mutex_);
        for (Barrier* barrier : {&member.warp().barrier, &all_}) {
            --barrier->expected;
            open_if_complete(*barrier);
        }
    }

    void run_on_threads() {
        std::vector<std::jthread> threads;
        for (unsigned index = 0; index < count_; ++index) {
            threads.emplace_back([this, index] { run_to_end(*members_[index]); });
        }
    }

    /// Threads run one after another on one stack for as long as none waits.
    void run_unstarted() {
        while (started_ < count_) run_to_end(*members_[turn_ = started_++]);
    }

    void run_in_turns() {
        started_ = 0;
        run_unstarted();
        if (all_.expected > 0) give_way(caller_);
    }

    static void enter_stack(unsigned high, unsigned low) {
        Block& block = *reinterpret_cast<Block*>(std::uint64_t{high} << 32 | low);
        block.run_unstarted();
        if (block.all_.expected == 0) setcontext(&block.caller_);
        block.give_way(block.discarded_);
    }

    /// To the next thread that can go on, or else to one that has not started.
    void give_way(ucontext_t& saved) {
        for (unsigned step = 1; step <= started_; ++step) {
            const unsigned index = (turn_ + step) % started_;
            Member& next = *members_[index];
            if (!next.is_parked || next.waits_at != nullptr) continue;
            turn_ = index;
            return void(swapcontext(&saved, &next.context));
        }
        if (started_ == count_) end_with_fault("a barrier that only some threads reach");
        Member& next = *members_[started_];
        if (!next.stack) {
            next.stack = std::make_unique_for_overwrite<std::byte[]>(stack_bytes);
            getcontext(&next.context);
        }
        next.context.uc_stack = {next.stack.get(), 0, stack_bytes};
        const auto self = reinterpret_cast<std::uint64_t>(this);
        makecontext(&next.context, reinterpret_cast<void (*)()>(&enter_stack), 2, static_cast<unsigned>(self >> 32),
                    static_cast<unsigned>(self));
        swapcontext(&saved, &next.context);
    }

    Scheduling scheduling_;
    Kernel kernel_ = nullptr;
    void** arguments_ = nullptr;
    std::vector<std::byte> shared_;
    std::vector<std::unique_ptr<Member>> members_;
    std::vector<Warp> warps_;
    Barrier all_;
    std::mutex mutex_;
    unsigned count_ = 0;
    unsigned started_ = 0;
    unsigned turn_ = 0;
    ucontext_t caller_{};
    ucontext_t discarded_{};
};

}  // namespace lay::cuda::emulated

#endif
