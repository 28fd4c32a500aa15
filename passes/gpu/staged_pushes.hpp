#pragma once

#include <map>

#include "passes/gpu/launches.hpp"

namespace layc::passes::gpu {

/// Pushes in one pass over the loop. A block takes the next tile of iterations, which leave their elements in shared
/// memory. It tells later tiles how many those are, adds up what earlier ones have told, and stores them in order.
///
/// Tiles are handed out as blocks ask, so a block waits only for blocks that are running. The method is Merrill and
/// Garland's decoupled look-back.
class StagedPushes {
public:
    /// Nothing if an iteration may push twice to one array, or if the elements are too large. A block gets at most this
    /// many threads.
    static std::optional<StagedPushes> plan(const ir::Module& module, const ir::Function& function, ir::Op& loop,
                                            int threads);

    int threads() const { return threads_; }
    std::int64_t tile_length() const { return std::int64_t{threads_} * per_thread_; }
    bool can_be_wide() const;
    std::int64_t shared_bytes() const { return shared_bytes_; }

    /// Makes the loop write to shared memory, from this offset on, where it pushed.
    void stage(const ir::Builder& host, ir::Value offset);

    /// Every iteration might push, so the arrays need room for all. To bound that room, `launch_one` runs for one slice
    /// of the iterations after another.
    void for_each_slice(ir::Module& module, ir::Builder& host, const std::function<void()>& launch_one);
    /// The work of that launch.
    void run_slice(ir::Builder& device, const Thread& thread, bool is_wide) const;

private:
    struct Target {
        ir::StorageId array;
        /// Offsets in shared memory: of a byte for each iteration that says whether it pushed, and of each leaf.
        std::int64_t flags = 0;
        std::map<int, std::int64_t> leaves;
        ir::Value old_length = ir::Value::None;
        /// A word for each tile, by which it tells later ones.
        ir::StorageId states = ir::StorageId::None;
    };

    explicit StagedPushes(ir::Op& loop) : loop_(&loop) {}
    void arrange_shared_memory(const ir::Module& module, const ir::Function& function);
    void stage_in(const ir::Builder& host, ir::Region& region) const;
    ir::Value shared_at(ir::Builder& device, std::int64_t start, ir::Value index, ir::Scalar scalar) const;
    ir::Value staged(ir::Builder& device, const Target& target, int leaf, std::span<const ir::Value> inner,
                     ir::Value slot) const;
    void for_each_flag_word(ir::Builder& device, const Thread& thread, const Target& target,
                            const std::function<void(ir::Value address, ir::Scalar word)>& body) const;
    ir::Value take_tile(ir::Builder& device, const Thread& thread) const;
    void run_tile(ir::Builder& device, const Thread& thread, ir::Value first, bool is_wide) const;
    ir::Value list_pushed(ir::Builder& device, const Thread& thread, const Target& target, ir::Value tile) const;
    void store_pushed(ir::Builder& device, const Thread& thread, const Target& target, ir::Value before,
                      ir::Value count) const;

    ir::Op* loop_;
    std::vector<Target> targets_;
    int threads_ = 0;
    int per_thread_ = 1;
    std::int64_t element_bytes_ = 0;
    std::int64_t shared_bytes_ = 0;
    ir::Value offset_ = ir::Value::None;
    /// Stands for the first iteration of a tile, until the launch gives that a value.
    ir::Value tile_start_ = ir::Value::None;
    /// The iterations of the current slice.
    ir::Value begin_ = ir::Value::None;
    ir::Value end_ = ir::Value::None;
    /// The next tile, and then what the slice has pushed to each target.
    ir::StorageId counters_ = ir::StorageId::None;
};

}  // namespace layc::passes::gpu
