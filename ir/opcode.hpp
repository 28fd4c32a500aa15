#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "ir/type.hpp"

namespace layc::ir {

/// Each comment gives (operands) and the fields of Op that the operation uses.
///
/// Logical IR, which the front end writes, has arithmetic, control and logical access, all scalar. Memory IR, which
/// back ends read, has arithmetic, vectors, control (less Chunks) and memory. Its vectors fill a register, with 32-bit
/// or 64-bit lanes; a mask with the lanes of either belongs to that width. A half register of 32-bit lanes is only
/// ever made or used by Half, Concat, Convert, Read, Gather and Scatter, and a register of bytes by Bitcast and
/// Shuffle.
enum class Opcode : std::uint8_t {
    // Arithmetic, lane by lane, with the meaning that docs/language.md gives. Operands have one type, which is the
    // result's unless noted. None can fail. In memory IR a divisor is never 0 or -1, a shift count is below the
    // width, and a float that becomes an integer fits it.
    Constant,  ///< () immediate: Bits, in every lane
    Identity,  ///< (x) what a pass leaves where it replaced an operation; never in memory IR
    Add,
    Sub,
    Mul,
    Div,  ///< an integer by zero gives 0; the front end checks first
    Rem,  ///< integers only; by zero gives 0
    Neg,
    Abs,
    Min,  ///< (a, b) b < a ? b : a
    Max,  ///< (a, b) a < b ? b : a
    And,  ///< And, Or, Xor and Not take integers and bools
    Or,
    Xor,
    Not,
    Shl,
    Shr,
    Popcount,
    TrailingZeros,  ///< (x) of a scalar u64 that is not zero
    Equal,          ///< comparisons give bools; in memory IR they never take masks
    NotEqual,
    Less,
    LessEqual,
    Select,   ///< (condition, a, b) the condition has the lanes of a and b; in memory IR those are never masks
    Convert,  ///< (x) a cast to the result's type; in memory IR never to bool, nor from a mask
    Bitcast,  ///< (x) between types of one size, neither a bool
    Sqrt,
    Floor,
    Ceil,
    Round,
    Trunc,
    Fma,
    CopySign,
    FromHalf,       ///< (u32 code, or lanes of u16) -> the f32 that this f16 is
    ToHalf,         ///< (f32) -> u32, the code of the nearest f16
    RsqrtEstimate,  ///< (x) the processor's estimate, for a register of f32

    // Vectors.
    Splat,     ///< (scalar)
    Ramp,      ///< (base) immediate: stride. An integer base + stride * lane; never in memory IR
    Lanes,     ///< () numbers: a constant register of integers. This and Shuffle are made only once vectors are split
    Shuffle,   ///< (a, b) numbers: for each lane its source, counting a's lanes and then b's. Not of masks
    Any,       ///< (mask) -> bool
    MaskBits,  ///< (mask) -> u64 with lane 0 in bit 0
    Lane,      ///< (x) immediate: which one -> scalar. Only on a device, where vectors merely carry adjacent scalars
    Pack,      ///< (scalars...) the reverse of Lane
    Half,      ///< (x) immediate: 0 or 1. The low or high lanes of a register of 32-bit lanes, or of its mask
    Concat,    ///< (low, high) the reverse of Half

    // Control. Every region ends in Yield, Leave or Fail, and has them nowhere else.
    If,      ///< (condition) two regions, which yield the results. cold: the first is rarely run
    For,     ///< (begin, end, initial...) i64, step 1. Arguments (index, carried...); yields and gives the carried.
             ///< immediate: if not 0, chunks of it start at multiples of this power of two
    Loop,    ///< (initial...) arguments (carried...), yielded for the next round. No results: only Leave ends it
    Scope,   ///< () label. Its results come from its Yield or from a Leave
    Launch,  ///< (blocks, bytes of Shared) arguments (block, thread, blocks), on each thread of a grid on the device.
             ///< lanes: the threads of a block. immediate: 0, or how many devicefuls of blocks to cut the grid down to
    Chunks,  ///< (count, workers) arguments (chunk, worker), on threads. immediate: 1 if worker order is chunk order
    Yield,   ///< (values...)
    Leave,   ///< (values...) label: ends that enclosing Scope. It is `break`, `continue` and `return`

    // Logical access. Indices are i64 and in range: first the array's, then the leaf's inner ones.
    Declare,     ///< () storage: a Local starts here with unspecified contents, and lives to the end of the region
    Load,        ///< (indices..., [mask]) storage, leaf
    Store,       ///< (indices..., value, [mask]) storage, leaf. It checks no limits
    Update,      ///< (indices..., value) storage, leaf, combine: `+=` and its kin. It checks an array leaf's limits
    Accumulate,  ///< as Update, where iterations share the place: in any order, and it checks no limits
    Grow,  ///< (indices..., count) storage, leaf: a list's length -> what that was, as an i64. Adds unspecified items,
    ///< and fails past the bound. immediate: 1 for a `push`, whose item Stores at that very value fill
    Extent,    ///< () storage, immediate: dimension -> i64
    Allocate,  ///< (extents...) storage: drops the contents for zero bytes. Fails if negative or too large
    Resize,    ///< (length) storage: at rank 1. New elements are unspecified. Fails if negative or too large
    Append,    ///< () storage -> i64, the index of one new, unspecified element. Stores at that very value fill it
    Release,   ///< () storage: frees the array, leaving it empty
    Swap,      ///< () storage, other: two arrays of one array type
    Take,      ///< (count, start, held) storage: an arena -> where it has added that many slots, on any thread. That is
    ///< `start` if it could just lengthen the run of `held` slots there. Fails if there is no memory
    Renew,  ///< (slots, room, live) storage, other: an arena to replace the other, whose memory source it takes. Its
    ///< extents are then `slots` twice and `live`, and it has room for that many more slots. Until lists are
    ///< lowered it has no operands, and compacts all arenas of an array
    Check,       ///< (condition, values...) text: a run error unless true. At most three values
    Print,       ///< (values...) text: writes to stdout, adding nothing
    Descriptor,  ///< () storage -> pointer to the array's lay::Array
    Bind,        ///< (pointer) storage: a Bound array is the one at that descriptor, to the end of the region
    Spares,      ///< () -> pointer to an empty descriptor for each worker, the same on each run of the operation
    Block,       ///< () storage, immediate: group -> pointer to that group's memory
    Capacity,    ///< () storage -> i64
    Stride,      ///< () storage, immediate: dimension, or 4 for the side of its cubes -> i64. See ir::Geometry
    Address,     ///< (indices...) storage, leaf -> pointer. Only in an Accessor, whose arguments are the indices

    // Memory. Nothing is assumed about alignment. `memory` is the type in memory: for a vector it may be an 8-bit or
    // 16-bit integer, extended by its own signedness to 32-bit lanes or cut from them; masks are never in memory.
    // Lanes that a mask leaves out touch no memory and read as zero.
    Stack,            ///< () immediate: bytes -> pointer, aligned to 64. Only in a function's outermost region
    Text,             ///< () text: one part -> pointer to a C string
    Table,            ///< () storage: a Table -> pointer to its scalars, packed
    FunctionAddress,  ///< () immediate: index into the module's functions -> pointer
    Offset,           ///< (pointer, i64 bytes) the result may point anywhere, as long as nothing is read there
    Opaque,           ///< (i64) the same, but later compilers cannot tell how it was computed
    Read,             ///< (pointer, [mask]) memory, immediate: bytes from lane to lane, of any sign
    Write,            ///< (pointer, value, [mask]) as Read
    Gather,           ///< (pointer, i64 byte offsets, [mask]) memory. The mask is of the 64-bit width
    Scatter,          ///< (pointer, i64 byte offsets, value, [mask]) as Gather; the highest lane wins
    Prefetch,     ///< (pointer) which may point anywhere; before lowering (indices...) storage, leaf, in range or not
    Fence,        ///< () orders streaming Writes before all later ones
    Shared,       ///< () -> pointer to the block's own memory, aligned to 16. These five are only on a device
    Barrier,      ///< () waits for the block's threads. They all run it, and the next two, or fail before
    BlockReduce,  ///< (x) combine -> over the block's threads, in a fixed order
    BlockScan,    ///< (i64 x, pointer to an i64) -> that plus the x of lower threads; then adds all x to it
    Atomic,       ///< (pointer, value) combine: an Accumulate, or with Identity a store; may give the old value
    Call,         ///< (arguments...) immediate: a Routine, which also gets the function's Context first
    Fail,         ///< () returns false from the function; the Context holds the error already
};

/// What an operation does beyond giving results.
enum class Effect : std::uint8_t {
    None,        ///< may be moved, merged and dropped
    ReadsShape,  ///< the same, but not past a change to its array's extents or memory
    Reads,       ///< may be dropped; safe only where it stands
    Writes,
    Reshapes,
    Control,  ///< has regions or ends one
    Other,
};

struct OpcodeInfo {
    std::string_view name;
    /// Or -1 if it varies.
    int operand_count;
    Effect effect;
    bool commutes = false;
};

const OpcodeInfo& info(Opcode code);
constexpr bool is_arithmetic(Opcode code) { return code <= Opcode::RsqrtEstimate; }
constexpr bool is_comparison(Opcode code) { return code >= Opcode::Equal && code <= Opcode::LessEqual; }
constexpr bool is_terminator(Opcode code) {
    return code == Opcode::Yield || code == Opcode::Leave || code == Opcode::Fail;
}
/// Whether its region runs on other threads, and will become a function.
constexpr bool is_outlined(Opcode code) { return code == Opcode::Launch || code == Opcode::Chunks; }
/// Load, Store, Update, Accumulate or Grow.
constexpr bool is_access(Opcode code) { return code >= Opcode::Load && code <= Opcode::Grow; }

/// The functions of the same names in <lay/routines.hpp> and <lay/cuda/device.hpp>.
enum class Routine : std::uint8_t {
    Allocate,
    Resize,
    Release,
    Swap,
    Take,
    Renew,
    Temporaries,
    Scratch,
    Workers,
    RunChunks,
    Launch,
    Transfer,
    Synchronize,
    AskRanks,
    RankArray,
    Print,
    Fail,
    ReadWord,
    MergeWord
};

struct RoutineInfo {
    /// In namespace lay::routines.
    std::string_view name;
    std::optional<Scalar> result;
};

const RoutineInfo& info(Routine routine);

}  // namespace layc::ir
