#pragma once

#include <set>
#include <unordered_set>

#include "ir/builder.hpp"

namespace layc::passes {

/// Builds, before a loop, tests that a check inside it will pass on every iteration, by interval arithmetic.
class CheckPredictor {
public:
    struct Prediction {
        /// If this is true the check passes. Value::None if the condition is beyond interval arithmetic.
        ir::Value passes = ir::Value::None;
        /// Whether it is also true whenever the check always passes, short of values near the ends of their types.
        bool is_tight = true;
        /// Operations of narrow types that the test shows not to wrap.
        std::set<const ir::Op*> unwrapped;
    };

    /// The builder must stand before the loop.
    CheckPredictor(ir::Builder& builder, const ir::Op& loop);

    /// `nest` is the Fors around the check, from the loop itself inwards.
    Prediction predict(ir::Value condition, const std::vector<const ir::Op*>& nest);

private:
    /// i64 values, whose magnitude is below 2^bits if the guards hold.
    struct Bounds {
        ir::Value low;
        ir::Value high;
        int bits;
    };

    bool require(ir::Value condition, int depth);
    std::optional<Bounds> bounds_of(ir::Value value, int depth);
    std::optional<Bounds> bounds_of_index(const ir::Op& loop, int depth);
    std::optional<Bounds> combine(ir::Opcode code, Bounds a, Bounds b);
    Bounds guarded(Bounds bounds, std::int64_t low, std::int64_t high);
    void guard(ir::Value condition);

    ir::Builder& builder_;
    const ir::Function& function_;
    std::unordered_set<ir::Value> inside_;
    const std::vector<const ir::Op*>* nest_ = nullptr;
    /// The loops whose indices the current comparison has used.
    std::set<const ir::Op*> used_;
    Prediction prediction_;
};

}  // namespace layc::passes
