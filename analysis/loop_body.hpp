// What one loop does with the storages declared outside it, and which of its values are the same in every iteration.
#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "ir/function.hpp"

namespace layc::analysis {

/// A condition that is known wherever it applies: inside a branch, or after one that left.
struct Guard {
    ir::Value condition = ir::Value::None;
    bool holds = true;
    /// Index of the next guard outwards, or -1.
    int outer = -1;
};

struct GuardedAccess {
    const ir::Op* op = nullptr;
    /// Index of its innermost guard, or -1.
    int guard = -1;
};

/// Each list is in program order.
struct StorageUses {
    std::map<int, std::vector<GuardedAccess>> leaves;
    std::vector<const ir::Op*> extents;
    /// Append, Resize and whatever else changes the array as a whole.
    std::vector<const ir::Op*> reshapes;
};

class LoopBody {
public:
    LoopBody(const ir::Function& function, const ir::Op& loop);

    const ir::Function& function() const { return function_; }
    const ir::Op& loop() const { return loop_; }
    ir::Value index() const { return loop_.body().arguments.front(); }
    const std::map<ir::StorageId, StorageUses>& storages() const { return storages_; }
    const Guard& guard(int index) const { return guards_[index]; }

    bool defines(ir::Value value) const { return varies_.contains(value); }
    bool is_invariant(ir::Value value) const;
    /// Whether the loop leaves alone what this Load or Extent reads.
    bool is_stable(const ir::Op& read) const;

private:
    void collect(const ir::Region& region, int guard);
    void record(const ir::Op& op, int guard);
    int add_guard(ir::Value condition, bool holds, int outer);

    const ir::Function& function_;
    const ir::Op& loop_;
    std::map<ir::StorageId, StorageUses> storages_;
    std::vector<Guard> guards_;
    std::set<ir::StorageId> declared_;
    std::set<std::pair<ir::StorageId, int>> written_;
    /// Holds every value that the loop defines.
    std::unordered_map<ir::Value, bool> varies_;
};

}  // namespace layc::analysis
