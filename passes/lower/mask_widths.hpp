#pragma once

#include <vector>

#include "ir/function.hpp"

namespace layc::passes {

/// The size of the lanes that a register holds, or that a mask is for.
enum class Width : std::uint8_t { Bits32, Bits64 };

constexpr Width width_of(ir::Scalar scalar) { return ir::byte_size(scalar) == 8 ? Width::Bits64 : Width::Bits32; }

/// Whether each index is a scalar or the result of a Ramp.
bool has_regular_indices(const ir::Function& function, const ir::Op& access);
/// The width at which a vector Load or Store is split, and so that of its mask.
Width access_width(const ir::Function& function, const ir::Op& access);

/// Chooses a width for every mask. Masks that meet in bitwise operations or through control share one: that of most
/// of the comparisons, selections and accesses around them, with those in inner loops counting for more.
class MaskWidths {
public:
    explicit MaskWidths(const ir::Function& function);

    Width of(ir::Value mask) { return votes_[root(mask)] > 0 ? Width::Bits64 : Width::Bits32; }

private:
    std::size_t root(ir::Value mask);
    bool takes_part(ir::Value value) const;
    void join(ir::Value mask, ir::Value other);
    /// Pairs the values from the ends of both lists.
    void join(const ir::Values& given, const ir::Values& targets);
    void vote(ir::Value mask, Width width, double weight);
    void visit(const ir::Region& region, const ir::Values& yielded, double weight);

    const ir::Function& function_;
    std::vector<std::size_t> parents_;
    std::vector<double> votes_;
    std::vector<const ir::Op*> scopes_;
};

}  // namespace layc::passes
