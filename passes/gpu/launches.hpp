// The pieces from which the GPU's passes build launches and the host code around them.
#pragma once

#include <functional>

#include "ir/builder.hpp"

namespace layc::passes::gpu {

/// What one thread of a Launch knows of its place in the grid.
struct Thread {
    ir::Value block;
    ir::Value index;
    ir::Value blocks;
    /// The threads of a block.
    int count = 1;
};

struct Grid {
    ir::Value blocks = ir::Value::None;
    int threads = 1;
    ir::Value shared_bytes = ir::Value::None;
    /// Unless 0, the grid is cut down to this many times what the GPU runs at once.
    int waves = 0;
};

/// Variables past this many bytes a thread lie in an array: a GPU reserves a stack for every thread that it can hold.
inline constexpr std::int64_t max_thread_bytes = 2 << 10;

std::int64_t bytes_of(const ir::Storage& variable);

void launch(ir::Module& module, ir::Builder& builder, const Grid& grid, const std::function<void(const Thread&)>& body);

/// Runs `body` for `first`, `first + step` and so on, below `end`.
void for_each_step(ir::Builder& builder, ir::Value first, ir::Value end, ir::Value step,
                   const std::function<void(ir::Value)>& body);
/// Deals the numbers below `count` out to the threads of one block.
void share_in_block(ir::Builder& builder, const Thread& thread, ir::Value count,
                    const std::function<void(ir::Value)>& body);
void on_first_thread(ir::Builder& builder, const Thread& thread, const std::function<void()>& body);
void barrier(ir::Builder& builder);
ir::Value shared_memory(ir::Builder& builder, ir::Value offset);
ir::Value reduce_in_block(ir::Builder& builder, ir::Opcode combine, ir::Value value);

/// Inserts a copy of one round of a loop that carries nothing.
void inline_round(ir::Builder& builder, const ir::Op& loop, ir::Value index);

/// These take numbers that are not negative.
ir::Value divide_up(ir::Builder& builder, ir::Value count, ir::Value size);
/// Takes the fastest index off a row-major position, and leaves the position of the others.
ir::Value split_off(ir::Builder& builder, ir::Value& position, ir::Value extent);

ir::Value read_from(ir::Builder& builder, ir::Value pointer, ir::Value offset, ir::Scalar scalar);
void write_to(ir::Builder& builder, ir::Value pointer, ir::Value offset, ir::Value value);

/// A new array of rank 1 with unspecified contents, each of whose elements is like the variable.
ir::StorageId device_array(ir::Module& module, ir::Builder& builder, const ir::Storage& variable, ir::Value length,
                           ir::Arrangement::Kind arrangement = ir::Arrangement::Kind::Aos);
ir::StorageId device_array(ir::Module& module, ir::Builder& builder, const std::string& name, ir::Scalar scalar,
                           ir::Value length);
/// One of i64s that are all zero.
ir::StorageId zeroed_words(ir::Module& module, ir::Builder& builder, const std::string& name, ir::Value length);
/// Of such an array.
ir::Value start_of(ir::Builder& builder, ir::StorageId array);

/// Calls a routine that gives false once the context holds an error.
void call_or_fail(ir::Builder& builder, ir::Routine routine, ir::Values arguments);
/// Host memory with a copy of the array's first bytes, once the GPU has caught up.
ir::Value read_back(ir::Builder& builder, ir::StorageId array, ir::Value bytes, std::int64_t most_bytes);

}  // namespace layc::passes::gpu
