// The rule for parallel loops: each leaf from outside one is read, owned, accumulated, scattered or appended.
#pragma once

#include <vector>

#include "analysis/ownership.hpp"
#include "ir/module.hpp"

namespace layc::analysis {

struct Race {
    enum class Kind {
        Overlap,          ///< a write, and an access that another iteration may make to the same place
        MixedUpdates,     ///< two updates with different operators
        AssignedVar,      ///< a Store to a `var`, with another access to it or with itself
        UseOfAppended,    ///< an Append, and another use of that array's elements or length
        ScatteredExtern,  ///< two Stores of extern values, whose words could end up mixed
        SharedList,       ///< a change to a list, and a use of it that is not a push, by another iteration
        Resize,           ///< a Resize, with itself
    };

    Kind kind = Kind::Overlap;
    /// The operation that changes something.
    const ir::Op* write = nullptr;
    const ir::Op* other = nullptr;
};

struct LoopVerdict {
    /// At most one for each leaf.
    std::vector<Race> races;
    /// The Updates of the leaves that are accumulated.
    std::vector<const ir::Op*> accumulations;
    /// The Grows of the lists that are only pushed to, and perhaps by several iterations.
    std::vector<const ir::Op*> shared_pushes;
    /// Without these there may be more races.
    std::vector<NoWrap> assumptions;
};

/// Judges one parallel For by itself; the loops around it and inside it count as ordinary ones.
LoopVerdict judge_parallel_loop(const ir::Module& module, const ir::Function& function, const ir::Op& loop);

}  // namespace layc::analysis
