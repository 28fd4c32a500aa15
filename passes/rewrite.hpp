#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ir/builder.hpp"

namespace layc::passes {

/// Which values stand for which others, applied as a pass walks forward.
class Substitution {
public:
    explicit Substitution(ir::Function& function) : function_(function) {}

    /// The replacement inherits the name if it has none.
    void set(ir::Value from, ir::Value to);
    void set(const ir::Values& from, const ir::Values& to);
    ir::Value operator[](ir::Value value) const;
    void apply(ir::Op& op) const;

private:
    ir::Function& function_;
    ir::Values replacements_;
};

/// Builds what replaces the operation, just before it, and returns the new results; or returns nothing to keep it.
using Expansion = std::function<std::optional<ir::Values>(ir::Builder&, ir::Op&)>;

/// Offers every operation to `expand`, after those in its regions. New operations are not offered.
void rewrite(const ir::Module& module, ir::Function& function, const Expansion& expand);

/// How often each value is an operand, by its index.
std::vector<int> count_uses(const ir::Function& function);

}  // namespace layc::passes
