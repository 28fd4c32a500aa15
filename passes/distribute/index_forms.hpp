// How an index follows the index of one loop of a nest, and how far it strays.
#pragma once

#include <map>
#include <optional>
#include <unordered_set>
#include <vector>

#include "ir/builder.hpp"

namespace layc::passes::distribute {

/// Multiples of integers of any type, and a constant. It wraps as an i64 does.
struct Sum {
    std::map<ir::Value, std::int64_t> terms;
    std::int64_t constant = 0;

    bool operator==(const Sum&) const = default;
    Sum plus(const Sum& other, std::int64_t factor = 1) const;
    Sum minus(const Sum& other) const { return plus(other, -1); }
    ir::Value emit(ir::Builder& builder) const;
};

/// Each must be the extent of the array's axis; a period may have either sign.
using ExtentClaims = std::vector<Sum>;

struct IndexForm {
    enum class Border { None, Periodic, Clamp };

    int level = 0;
    std::int64_t scale = 1;
    /// Before the border has its say, the index is `scale` times the loop's plus something between these two, which are
    /// known before the nest.
    Sum low;
    Sum high;
    /// That something, where it can be computed apart.
    std::optional<Sum> offset;
    Border border = Border::None;
    ExtentClaims claims;
    /// All this holds while the loop's index, and with arithmetic in it the array's extent, are well within this type.
    ir::Scalar narrowest = ir::Scalar::I64;

    bool is_exact() const { return border == Border::None && low == high; }
};

class IndexForms {
public:
    /// `levels` are loops of the nest, from the outside in.
    IndexForms(const ir::Module& module, const ir::Function& function, const std::vector<ir::Op*>& levels);

    std::optional<IndexForm> form_of(ir::Value index);
    bool is_invariant(ir::Value value) const { return !inside_.contains(value); }
    /// Whether it is computed from the index of this level.
    bool depends_on(ir::Value value, int level) const;

private:
    using Bound = std::optional<Sum>;

    Sum sum_of(ir::Value value, int depth = 0);
    Bound bound_of(const Sum& sum, bool is_upper, int depth);
    Bound bound_of_term(ir::Value term, bool is_upper, int depth);
    Bound bound_of_choice(const ir::Op& op, bool is_upper, int depth);
    Bound bound_of_load(const ir::Op& load, bool is_upper) const;
    std::optional<IndexForm> form_of(const Sum& sum);
    bool has_level(const Sum& sum) const;
    bool is_invariant(const Sum& sum) const;
    /// The definition, if the sum is just one value inside the nest.
    const ir::Op* only_term(const Sum& sum) const;
    Sum without_clamp(ir::Value index, ExtentClaims& claims, int depth = 0);
    Sum without_period(ir::Value index, ExtentClaims& claims, int depth = 0);
    Sum choice_without_period(const ir::Op& choice, ExtentClaims& claims, int depth);

    const ir::Module& module_;
    const ir::Function& function_;
    ir::Values indices_;
    std::unordered_set<ir::Value> inside_;
    std::vector<std::unordered_set<ir::Value>> dependents_;
    // What the current index has gone through.
    ir::Scalar narrowest_ = ir::Scalar::I64;
    bool has_narrow_arithmetic_ = false;
    bool has_unsigned_arithmetic_ = false;
    int steps_left_ = 0;
};

}  // namespace layc::passes::distribute
