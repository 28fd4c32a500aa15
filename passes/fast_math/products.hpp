#pragma once

#include <map>
#include <vector>

#include "ir/function.hpp"

namespace layc::passes {

/// Fast multiplications, divisions, negations and roots that lead to one value, as a product of powers.
struct Product {
    /// The operation that gives the value.
    const ir::Op* root = nullptr;
    bool is_negated = false;
    /// Twice the exponent of each base, constants among them. A factor that is the same in every lane is a scalar.
    std::map<ir::Value, int> halves;
    /// The operations that only this product needs, with the root.
    std::vector<const ir::Op*> parts;
};

/// The largest products in each region. A value that is needed elsewhere as well is a product of its own.
std::vector<Product> find_products(const ir::Function& function);

}  // namespace layc::passes
