// The layouts among which selection chooses for one array type.
#pragma once

#include <compare>
#include <vector>

#include "analysis/access_summary.hpp"

namespace layc::passes {

/// Cells that the program uses alike and that can be stored alike. They are placed as one.
struct Bundle {
    struct Storage {
        ir::Encoding encoding;
        int key_bits = 0;
        /// Only planes keep such codes fast.
        bool needs_plane = false;

        bool operator==(const Storage&) const = default;
    };

    std::vector<std::size_t> cells;
    /// The first is the one to take in doubt.
    std::vector<Storage> storages;
    /// The group that the request gives it, if any.
    std::optional<int> group;
    /// For each traversal, the share of its visits that touch these cells; and the visits that this comes to in all.
    std::vector<double> shares;
    double heat = 0;
    bool is_link = false;
    /// A loop runs along its fixed arrays, which may so be better whole when other leaves are in planes.
    bool is_walked = false;
    bool is_one_scalar = false;
    /// The length's leaf of the list that it holds items of. The length goes with the first item.
    std::optional<int> list;
    /// Those to choose from, if it holds that length.
    std::vector<std::int64_t> inline_sizes;
    /// It has items whose slots may be whole or split.
    bool has_open_slots = false;
};

/// Where one bundle goes. Those with equal kinds and numbers form a group.
struct Pick {
    ir::Arrangement::Kind kind = ir::Arrangement::Kind::Aos;
    int number = 0;
    /// Index into the bundle's storages.
    std::size_t storage = 0;
    /// Index into its inline sizes.
    std::size_t inline_size = 0;
    /// A list's slots stay together, though the group has planes.
    bool is_whole = false;

    bool shares_group(const Pick& other) const { return kind == other.kind && number == other.number; }
    auto operator<=>(const Pick&) const = default;
};

/// A pick for each bundle.
using Draft = std::vector<Pick>;

class LayoutSpace {
public:
    LayoutSpace(const ir::ArrayType& type, const analysis::AccessSummary& traversals,
                const analysis::ListEstimates& lengths, bool optimizes_size);

    /// The hottest first.
    const std::vector<Bundle>& bundles() const { return bundles_; }
    /// The one draft that stands for all with this meaning. Storage that cannot be had there becomes the first.
    Draft normalized(Draft draft) const;
    ir::LayoutPlan plan_for(const Draft& draft) const;

private:
    const std::vector<ir::Leaf>& leaves_;
    ir::LayoutPlan request_;
    std::vector<Bundle> bundles_;
};

/// Of the list whose length is this leaf.
void set_inline_slots(ir::LayoutPlan& plan, const std::vector<ir::Leaf>& leaves, int length, std::int64_t slots);

/// Whether the type's request says all but its order.
bool leaves_no_choice(const ir::ArrayType& type);

/// The type's request, with a cell for every leaf even where it says nothing.
ir::LayoutPlan spelled_out_request(const ir::ArrayType& type);

}  // namespace layc::passes
