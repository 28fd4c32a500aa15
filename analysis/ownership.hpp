// Proves that no iteration of a loop touches what another one writes.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analysis/index_model.hpp"

namespace layc::analysis {

/// Something that a proof takes for granted, and that must therefore be checked just before the access.
struct NoWrap {
    const ir::Op* access = nullptr;
    /// An integer Add, Sub, Mul, Neg or Shl whose result is in scope there.
    const ir::Op* operation = nullptr;
    /// Its first operand changes less often than its second.
    bool first_is_steadier = false;
};

/// Two accesses, perhaps the same one, that different iterations may make to one place. At least one is no Load.
struct Collision {
    const ir::Op* first = nullptr;
    const ir::Op* second = nullptr;
};

struct Ownership {
    /// None if the proof succeeded.
    std::optional<Collision> collision;
    std::vector<NoWrap> assumptions;
};

class OwnershipProver {
public:
    /// With a `reach`, only iterations at most that far apart are compared.
    explicit OwnershipProver(const LoopBody& body, Wide reach = unbounded) : body_(body), model_(body), reach_(reach) {}

    /// For accesses to one leaf, all of them in range. It assumes as little as it can, and that only if it may.
    Ownership prove(const std::vector<GuardedAccess>& accesses, bool may_assume);

private:
    /// Of each access: its indices, its guard, and whether it writes.
    using Shape = std::vector<std::tuple<ir::Values, int, bool>>;

    const LoopBody& body_;
    IndexModel model_;
    Wide reach_;
    /// The leaves of a record are mostly accessed alike, and then one proof serves them all.
    std::map<std::pair<Shape, bool>, std::pair<std::vector<GuardedAccess>, Ownership>> proofs_;
};

/// The value without the conversions around it.
ir::Value unconverted(const ir::Function& function, ir::Value value);

}  // namespace layc::analysis
