// Lets a kernel stop between the passes that a serial loop makes over its arrays, and carry on in other code.
#pragma once

#include <optional>
#include <vector>

#include "ir/module.hpp"

namespace layc::passes {

/// What a kernel that can stop has after its results: the i64s that it leaves, the i64s that it starts from, and then
/// those of its own arrays that last from pass to pass. A call starts from zeros and empty arrays, or from what the
/// last left. Nothing in the numbers depends on a layout.
struct PassLoop {
    /// The first numbers.
    enum Word : std::int64_t {
        IsStopped,  ///< the kernel has more to do; it must be zero in the numbers that the call will leave
        Passes,     ///< given: how many it may begin; left: how many it did
        Remaining,  ///< left by a kernel that stopped: how many are still to come, or -1 if that is not known
        Position,
        FirstValue,
    };

    std::int64_t word_count = FirstValue;
    std::vector<ir::Storage> arrays;
};

/// For a kernel fresh from the front end. It takes the serial loop that has the most accesses to named arrays in its
/// inner loops, unless its counter picks the parts that those sweep, since the nest is then better left whole.
std::optional<PassLoop> make_resumable(const ir::Module& module, ir::Function& function);

}  // namespace layc::passes
