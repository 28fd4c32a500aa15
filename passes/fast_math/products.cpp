#include "passes/fast_math/products.hpp"

#include <cstdlib>
#include <ranges>
#include <unordered_map>

#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// Keeps exponents small under repeated squaring.
constexpr int max_exponent = 16;

bool multiplies(const Op& op) {
    return op.fast && (op.code == Opcode::Mul || op.code == Opcode::Div || op.code == Opcode::Neg);
}

struct Power {
    Value base;
    int exponent = 1;
};

/// The value as a power of one base, which may be itself.
Power as_power(const Function& function, Value value, int depth = 4) {
    const Op* op = function.defined_by(value, Opcode::Mul);
    if (op == nullptr || !op->fast || depth == 0) return {value};
    const Power left = as_power(function, op->operands[0], depth - 1);
    const Power right = as_power(function, op->operands[1], depth - 1);
    return left.base == right.base ? Power{left.base, left.exponent + right.exponent} : Power{value};
}

class Finder {
public:
    explicit Finder(const Function& function) : function_(function), uses_(count_uses(function)) {}

    std::vector<Product> run() {
        search(function_.body);
        for (Product& product : products_) take_roots(product);
        return std::move(products_);
    }

private:
    /// The uses of a value by the first product that was found to have one.
    struct Claim {
        std::size_t product = 0;
        int uses = 0;
    };
    using Claims = std::unordered_map<Value, Claim>;

    /// Going backwards, every use of a value has been seen before its definition.
    void search(const Region& region) {
        Claims claims;
        for (const Op& op : std::views::reverse(region.ops)) {
            for (const Region& inner : op.regions) search(inner);
            if (!multiplies(op) && op.code != Opcode::Splat) continue;
            const auto claim = claims.find(op.result());
            if (claim != claims.end() && claim->second.uses == uses_[index_of(op.result())] &&
                std::abs(products_[claim->second.product].halves[op.result()]) <= 2 * max_exponent) {
                expand(op, claim->second.product, claims);
            } else if (multiplies(op)) {
                products_.push_back({.root = &op, .halves = {{op.result(), 2}}});
                expand(op, products_.size() - 1, claims);
            }
        }
    }

    /// Replaces the operation's result by its operands among the product's bases.
    void expand(const Op& op, std::size_t index, Claims& claims) {
        Product& product = products_[index];
        const int halves = product.halves.extract(op.result()).mapped();
        product.parts.push_back(&op);
        product.is_negated ^= op.code == Opcode::Neg && halves % 4 != 0;
        for (std::size_t position = 0; position < op.operands.size(); ++position) {
            const Value operand = op.operands[position];
            product.halves[operand] += op.code == Opcode::Div && position == 1 ? -halves : halves;
            Claim& claim = claims.try_emplace(operand, Claim{index}).first->second;
            if (claim.product == index) ++claim.uses;
        }
    }

    /// Looks through splats and square roots, whoever else needs them. A root passes through an odd power alone:
    /// that of a square, or of two negative factors, is not the product of their roots.
    void take_roots(Product& product) const {
        std::map<Value, int> result;
        for (const auto& factor : product.halves) {
            Value base = factor.first;
            int halves = factor.second;
            if (const Op* splat = function_.defined_by(base, Opcode::Splat)) base = splat->operands[0];
            if (const Op* root = function_.defined_by(base, Opcode::Sqrt); root != nullptr && root->fast) {
                Power radicand = as_power(function_, root->operands[0]);
                if (radicand.exponent % 2 == 0) radicand = {root->operands[0]};
                base = radicand.base;
                halves = halves / 2 * radicand.exponent;
            }
            result[base] += halves;
        }
        std::erase_if(result, [](const auto& factor) { return factor.second == 0; });
        product.halves = std::move(result);
    }

    const Function& function_;
    std::vector<int> uses_;
    std::vector<Product> products_;
};

}  // namespace

std::vector<Product> find_products(const Function& function) { return Finder(function).run(); }

}  // namespace layc::passes
