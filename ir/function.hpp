#pragma once

#include <list>
#include <span>
#include <string>
#include <vector>

#include "ir/opcode.hpp"
#include "ir/type.hpp"
#include "support/source.hpp"

namespace layc::ir {

enum class Value : std::uint32_t { None = 0xffffffff };
enum class StorageId : std::uint32_t { None = 0xffffffff };
enum class Label : std::uint32_t { None = 0xffffffff };

template <class Id>
constexpr std::size_t index_of(Id id) {
    return static_cast<std::size_t>(id);
}

using Values = std::vector<Value>;

struct Op;

/// Operations never move in memory, so that values can point at the one that defines them.
struct Region {
    Values arguments;
    std::list<Op> ops;
};

/// One operation. Opcode says which fields each one uses.
struct Op {
    Opcode code = Opcode::Yield;
    Values operands;
    Values results;
    std::vector<Region> regions;
    Location location;

    std::int64_t immediate = 0;
    StorageId storage = StorageId::None;
    StorageId other = StorageId::None;
    int leaf = 0;
    Label label = Label::None;
    /// Add, Sub, Min, Max, And, Or or Xor, with the place as its first operand.
    Opcode combine = Opcode::Add;
    Scalar memory = Scalar::U8;
    /// Of Lanes and Shuffle, one for each lane.
    std::vector<std::int64_t> numbers;
    /// The pieces of a message around its values, so one more than there are values.
    std::vector<std::string> text;

    /// Float arithmetic of a `fast` kernel. On a For: the loop is in one.
    bool fast = false;
    /// A step of an accumulation, whose order is the compiler's.
    bool unordered = false;
    /// A For whose iterations may run in any order.
    bool parallel = false;
    /// A For or If that is not worth optimizing.
    bool cold = false;
    /// The compiler wrote it, so reports and profiles leave it out.
    bool synthetic = false;
    /// A For along the rows of a stencil. Its iterations are independent, and it has its own prefetches.
    bool is_row = false;
    /// An If whose first region a vector loop had better run for one lane after another.
    bool by_lane = false;
    /// A Load or Store of an inline item in a loop over its whole list, whose slot is the loop's index: how many slots
    /// are inline. Those past the length exist too, and are the iteration's own, so lanes past it need no mask.
    std::int64_t padded_slots = 0;
    /// The last operand is a mask.
    bool masked = false;
    /// A Load or Store of a bit field in a word that another thread may be writing, or a Grow of a list that other
    /// iterations may push to.
    bool shared = false;
    /// A Store or Write that is to bypass the cache.
    bool streaming = false;
    /// Of an If: the share of its runs that take the first region, where a profile tells.
    std::optional<float> pass_rate;
    /// Of a For or Loop: the mean number of rounds in one of its runs, where a profile tells.
    std::optional<float> trips;
    /// Of a logical access to an array: index into the profile's visits, where it tells.
    std::optional<int> visit;
    /// The lanes that a For is to run on.
    int lanes = 1;
    /// A Read of memory that no kernel writes.
    bool read_only = false;
    /// Of a Read, Write or Atomic on a device: its address is a multiple of this.
    int alignment = 1;

    Value result() const { return results.front(); }
    Value mask() const { return masked ? operands.back() : Value::None; }
    /// Of a Store, Update, Accumulate, Grow, Write or Scatter.
    Value stored() const { return operands[operands.size() - (masked ? 2 : 1)]; }
    /// Of a logical access.
    std::span<const Value> indices() const {
        return std::span(operands).first(operands.size() - (masked ? 1 : 0) - (code == Opcode::Load ? 0 : 1));
    }
    Region& body() { return regions.front(); }
    const Region& body() const { return regions.front(); }
};

/// Something that logical accesses name. Two storages never overlap unless both are only read.
struct Storage {
    enum class Kind {
        ArrayParameter,  ///< the caller's array
        LocalArray,      ///< empty until an Allocate
        Bound,           ///< an array chosen by a Bind
        Local,           ///< one leaf of a `var` or of a temporary
        Argument,        ///< one leaf of a value parameter, only read
        Result,          ///< one leaf of the returned value, only written
        Table,           ///< one leaf of a constant
    };

    Kind kind = Kind::Local;
    /// As the source has it, with the leaf's path: `bodies`, `vel.x`.
    std::string name;
    Location location;
    /// Of the three array kinds: index into the module's array types.
    int array_type = -1;
    /// Of the others, which are row-major and have the single leaf 0. Only a Local without extents can be a vector.
    Type type;
    std::vector<std::int64_t> extents;
    /// Of a Table.
    std::vector<Bits> contents;

    bool is_array() const { return kind <= Kind::Bound; }
};

struct ValueInfo {
    Type type;
    /// The operation that has it as a result or as a region's argument; null for an argument of the function.
    Op* definition = nullptr;
    /// The user's name for it, if any. Only for reading: it need not be unique.
    std::string name;
};

struct Function {
    /// In logical IR the body has no arguments and yields nothing, but for an Accessor. In memory IR:
    enum class Kind {
        Entry,     ///< bool (Context*, void** arguments), with a pointer for each of `parameters`; true unless it Fails
        Chunk,     ///< bool (Context*, void* captures, i64 chunk, i64 worker)
        Accessor,  ///< std::byte* (const Array*, i64 indices...), which it yields. It has no Call and no Fail
        Device,    ///< a CUDA kernel: (i64 block, i64 thread, i64 blocks, captured values...). It calls only Fail
    };

    Kind kind = Kind::Entry;
    /// Unique in the module, and an identifier.
    std::string name;
    Location location;
    /// An array's pointer is to its lay::Array; an Argument's or Result's is to its scalars.
    std::vector<StorageId> parameters;
    Region body;
    std::vector<ValueInfo> values;
    std::vector<Storage> storages;
    std::uint32_t label_count = 0;

    Function() = default;
    Function(Function&&) = default;
    Function& operator=(Function&&) = default;
    Function(const Function&) = delete;
    Function& operator=(const Function&) = delete;
    ~Function() = default;

    Type type(Value value) const { return values[index_of(value)].type; }
    Op* definition(Value value) const { return values[index_of(value)].definition; }
    /// The definition if it has this opcode, or null.
    Op* defined_by(Value value, Opcode code) const;
    std::optional<Bits> constant(Value value) const;
    const Storage& storage(StorageId id) const { return storages[index_of(id)]; }
    Storage& storage(StorageId id) { return storages[index_of(id)]; }

    Value new_value(Type type, std::string value_name = {});
    StorageId new_storage(Storage storage);
    Label new_label() { return static_cast<Label>(label_count++); }
    /// Records the operation as the definition of its results and its regions' arguments.
    void define(Op& op);
};

/// Visits each operation before those in its regions.
template <class AnyRegion, class Visit>
void walk(AnyRegion& region, Visit&& visit) {
    for (auto& op : region.ops) {
        visit(op);
        for (auto& inner : op.regions) walk(inner, visit);
    }
}

/// Visits the operations inside one.
template <class AnyOp, class Visit>
void walk_inside(AnyOp& op, Visit&& visit) {
    for (auto& inner : op.regions) walk(inner, visit);
}

}  // namespace layc::ir
