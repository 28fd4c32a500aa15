// What kernels ask of the ranks, as calls in logical IR. <lay/mpi/protocol.hpp> has the same numbers.
#pragma once

#include <map>
#include <vector>

#include "ir/builder.hpp"

namespace layc::passes::distribute {

/// Each takes (numbers...), and some an array with a table. That starts with the array's type.
enum class Request : std::int64_t {
    Allocate,      ///< (extents...) array
    Resize,        ///< (length) array
    Gather,        ///< (whether to write) array, its leaves. Gives the whole array
    Locate,        ///< (whether to write) array, its leaves. Gives an array and the box of it that is this rank's to
                   ///< use -> whether that is everything
    BeginLoop,     ///< (levels, LoopFlags)
    SetRange,      ///< (level, first, end) in the indices of the arrays
    Use,           ///< (the reach at each level) array; three axes, three flags for borders, its leaves with LeafFlags
    StartLoop,     ///< ()
    NextBox,       ///< () -> whether there is one. Gives the arrays of the Uses
    Bound,         ///< (level or axis, 0 or 1 or 2) -> the first index of the box, its end, or its shift
    NewSpare,      ///< () array. Gives an empty one, to push to in its place
    Append,        ///< (whether later ranks come first) array: adds all ranks' spares
    AddTerm,       ///< (word, operator, scalar)
    Combine,       ///< () the terms of all ranks
    Total,         ///< () -> the next of them
    CombineArray,  ///< (operator, scalar, slots) an ordinary array of one leaf, in place
    Agree,         ///< () that no rank has failed
};

inline constexpr int max_levels = 3;

enum LoopFlag : std::int64_t {
    /// No access steps along two levels at once.
    Star = 1,
    /// An iteration may run on several ranks.
    Repeatable = 2,
    /// A rank's iterations are one box.
    Ordered = 4,
};

enum LeafFlag : std::int64_t {
    Read = 1,
    ReadAround = 2,
    Written = 4,
    /// In every element that the levels cover.
    Replaced = 8,
    /// It is read around only by iterations past the array's ends.
    ReadAcrossBorder = 16,
};

/// Indices of an array on this rank, to which `shift` adds what makes them global.
struct Span {
    ir::Value first;
    ir::Value end;
    ir::Value shift;
};

/// The distributed arrays of one function.
class RankArrays {
public:
    /// Takes every array that the function has now.
    RankArrays(const ir::Module& module, ir::Function& function);

    bool contains(ir::StorageId storage) const { return handles_.contains(storage); }

    /// These stop the kernel if the request fails.
    static ir::Value ask(ir::Builder& builder, Request request, const ir::Values& numbers = {});
    ir::Value ask(ir::Builder& builder, Request request, ir::StorageId array, std::vector<std::int64_t> table = {},
                  const ir::Values& numbers = {}) const;
    /// For requests that cannot fail, or whose failure the next one reports.
    static ir::Value tell(ir::Builder& builder, Request request, const ir::Values& numbers = {});
    static Span span(ir::Builder& builder, int axis);

    /// An array like this one, in memory that the last request gave: that of a Use, or with no index its only one.
    static ir::StorageId bind(ir::Builder& builder, ir::StorageId array, std::int64_t use = -1);
    /// After a request that changes its extents.
    static void note_reshape(ir::Builder& builder, ir::StorageId array);

    static void add_term(ir::Builder& builder, ir::Opcode combine, ir::Value value);
    static ir::Value next_total(ir::Builder& builder, ir::Scalar scalar);
    static void combine_array(ir::Builder& builder, ir::Opcode combine, ir::StorageId array);

    /// Leaves the function's own arrays with nothing but their global extents.
    void make_shapes(ir::Module& module, ir::Function& function) const;

private:
    std::map<ir::StorageId, ir::Value> handles_;
};

/// The leaf that stands for this one: for an item, its list's length.
int tracked_leaf(const ir::Module& module, const ir::Function& function, const ir::Op& access);

}  // namespace layc::passes::distribute
