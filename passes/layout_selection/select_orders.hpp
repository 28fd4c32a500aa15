// Chooses the orders that layouts leave unsaid, for all array types together: a nest runs along memory only if its
// arrays agree on the loop that does.
#pragma once

#include "analysis/order_cost.hpp"
#include "passes/pipeline.hpp"

namespace layc::passes {

class OrderSelection {
public:
    struct Alternative {
        ir::Order order;
        /// Of the type's nests, with the chosen order as 1, if the other types keep theirs.
        double relative_cost = 1;
    };

    /// For checked logical IR whose layouts are not chosen yet.
    OrderSelection(const ir::Module& module, const Options& options);

    /// By array type.
    const std::vector<ir::Order>& orders() const { return orders_; }
    /// Whether the type's order is the compiler's to choose.
    bool is_open(int type) const { return is_open_[type]; }
    /// A layout that asks for C's structs keeps C's rows as well, so that host code can view its own memory.
    bool keeps_rows(int type) const;
    const std::vector<analysis::Nest>& nests() const { return nests_; }
    /// The other orders that were considered for the type, the cheapest first.
    std::vector<Alternative> alternatives(int type) const;

private:
    /// New orders for some array types.
    using Change = std::vector<std::pair<int, ir::Order>>;

    /// Of the nests that a change concerns.
    struct Costs {
        double before = 0;
        double after = 0;
    };

    std::vector<ir::Order> candidates(int type) const;
    bool suits_scalar_orders(int type) const;
    std::vector<Change> changes() const;
    Costs costs_of(const Change& change) const;
    void apply(const Change& change);

    const ir::Module& module_;
    const Options& options_;
    std::vector<analysis::Nest> nests_;
    std::vector<ir::Order> orders_;
    std::vector<bool> is_open_;
    /// By nest, under `orders_`.
    std::vector<double> costs_;
};

}  // namespace layc::passes
