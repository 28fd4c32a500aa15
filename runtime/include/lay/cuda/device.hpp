// What the host's part of a kernel needs of a GPU. The CUDA runtime, the driver API and the emulator each provide it.
#ifndef LAY_CUDA_DEVICE_HPP
#define LAY_CUDA_DEVICE_HPP

#include <cstddef>
#include <cstdint>
#include <cstdio>

#include "lay/array.hpp"
#include "lay/context.hpp"
#include "lay/cuda/protocol.hpp"

namespace lay::cuda {

struct Launch {
    /// LAY_KERNEL_ADDRESS of a kernel; or its name, where the host's part is compiled just in time.
    const void* function;
    /// A pointer to the value of each parameter.
    void** arguments;
    unsigned blocks;
    unsigned threads;
    unsigned shared_bytes;
};

/// One queue of work on one GPU, for one host thread at a time. Compiled code is on the stack while it is called, so it
/// throws nothing: a call that goes wrong says so with `note_fault`. Running out of memory is no fault.
///
/// Kernels take the blocks of every array to be aligned to 16 bytes.
class Device : public DeviceMemory {
public:
    Device() = default;
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    virtual ~Device() = default;

    /// While one lives, this thread runs the host's part of a kernel on the device.
    class InCall {
    public:
        explicit InCall(const Device& device) { in_call_ = &device; }
        InCall(const InCall&) = delete;
        InCall& operator=(const InCall&) = delete;
        ~InCall() { in_call_ = nullptr; }
    };

    /// Queues a kernel, which does nothing if an earlier one has failed. Unless `waves` is 0, the grid is cut down to
    /// that many times what the GPU runs at once.
    bool enqueue(Launch launch, std::int64_t waves, Message& error) {
        if (failure_ == nullptr) failure_ = allocate(sizeof(Failure));
        if (failure_ == nullptr) note_fault("a launch", "there is not enough memory");
        if (!has_fault_) {
            launch.arguments[0] = &failure_;
            const std::int64_t most = waves == 0 ? 0 : waves * resident_blocks(launch);
            if (most > 0 && most < launch.blocks) launch.blocks = static_cast<unsigned>(most);
            start(launch);
        }
        // A loop on the host may have no other way out than a run error.
        return (!has_fault_ && ++unchecked_launches_ < max_unchecked_launches) || finish(error);
    }

    /// Waits for all that is queued. After the first fault or run error since the last call, it sets `error`, whose
    /// text lasts until the next, and returns false.
    bool finish(Message& error) {
        Failure failure{};
        if (unchecked_launches_ > 0 && failure_ != nullptr) copy(&failure, failure_, sizeof failure);
        unchecked_launches_ = 0;
        wait();
        if (!has_fault_ && failure.format == 0) return true;
        const char* format = has_fault_ ? fault_ : reinterpret_cast<const char*>(failure.format);
        error = {format, {failure.values[0], failure.values[1], failure.values[2]}};
        release_failure();
        has_fault_ = false;
        return false;
    }

protected:
    bool is_in_call() const { return in_call_ == this; }
    virtual void start(const Launch& launch) = 0;
    /// How many of the launch's blocks the whole GPU holds at once.
    virtual std::int64_t resident_blocks(const Launch& launch) = 0;

    void note_fault(const char* call, const char* reason) {
        if (has_fault_) return;
        has_fault_ = true;
        std::snprintf(fault_, sizeof fault_, "error: the GPU failed in %s: %s", call, reason);
        // It becomes a Message's format.
        for (char& character : fault_) character = character == '%' ? ' ' : character;
    }

    /// For the destructor of the class that defines `deallocate`.
    void release_failure() {
        if (failure_ != nullptr) deallocate(failure_);
        failure_ = nullptr;
    }

private:
    static constexpr int max_unchecked_launches = 4096;

    static inline thread_local const Device* in_call_ = nullptr;

    void* failure_ = nullptr;
    int unchecked_launches_ = 0;
    bool has_fault_ = false;
    char fault_[256] = {};
};

/// Of a context that runs code compiled for CUDA. Its Entry function may return with work still queued, and even when
/// it returns false an earlier error may be waiting: call `finish` afterwards.
inline Device& device_of(void* context) { return static_cast<Device&>(*static_cast<Context*>(context)->device); }

}  // namespace lay::cuda

namespace lay::detail {

/// Moves an array's memory to a device, or with none to the host. If there is no room, it stays where it is.
inline bool move_to(Array& array, const std::int64_t* format, DeviceMemory* device) {
    if (source_of(array).device == device) return true;
    Array moved;
    if (!acquire(moved, format, array.capacity, {nullptr, nullptr, nullptr, device})) return false;
    std::memcpy(moved.extents, array.extents, sizeof moved.extents);
    moved.geometry = array.geometry;
    copy_memory(array, moved, format, array.capacity);
    release(array);
    array = moved;
    return true;
}

}  // namespace lay::detail

namespace lay::routines {

/// `captures` has `count` values 8 bytes apart, and then room for `count + 1` pointers.
[[gnu::noinline]] inline bool launch(void* context, void* function, void* captures, std::int64_t count,
                                     std::int64_t blocks, std::int64_t threads, std::int64_t shared_bytes,
                                     std::int64_t waves) {
    void** const values = static_cast<void**>(captures);
    void** const arguments = values + count;
    for (std::int64_t index = 0; index < count; ++index) arguments[index + 1] = values + index;
    const cuda::Launch request{function, arguments, static_cast<unsigned>(blocks), static_cast<unsigned>(threads),
                               static_cast<unsigned>(cuda::reserved_shared_bytes + shared_bytes)};
    return cuda::device_of(context).enqueue(request, waves, static_cast<Context*>(context)->error);
}

[[gnu::noinline]] inline bool synchronize(void* context) {
    return cuda::device_of(context).finish(static_cast<Context*>(context)->error);
}

/// Copies between the host and the device, and waits.
inline bool transfer(void* context, void* to, void* from, std::int64_t bytes) {
    cuda::device_of(context).copy(to, from, static_cast<std::size_t>(bytes));
    return synchronize(context);
}

}  // namespace lay::routines

#endif
