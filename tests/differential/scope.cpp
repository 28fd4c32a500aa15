#include "tests/differential/scope.hpp"

#include <algorithm>

namespace layc::differential {
namespace {

using std::to_string;

std::string affine_text(const std::string& variable, int scale, int offset) {
    return text({scale == 1 ? "" : to_string(scale) + " * ", variable,
                 offset == 0 ? "" : (offset > 0 ? " + " : " - ") + to_string(std::abs(offset))});
}

bool stays_below(const Counter& counter, int scale, int offset, Extent extent) {
    const Extent bound = counter.bound;
    const bool grows_no_faster = bound.scale == 0 || (bound.size == extent.size && scale * bound.scale <= extent.scale);
    return grows_no_faster && scale * (bound.offset - 1) + offset < extent.offset;
}

std::optional<int> free_axis(Random& random, const Variable& variable, const Access& access, const Counter& counter) {
    std::vector<int> axes;
    for (int axis = 0; axis < std::ssize(variable.extents); ++axis) {
        if (access.claimed.contains(axis)) continue;
        if (variable.extents[axis] == counter.bound && random.percent(90)) return axis;
        axes.insert(axes.end(), variable.extents[axis].size == counter.bound.size ? 5 : 1, axis);
    }
    return axes.empty() ? std::nullopt : std::optional(random.pick(axes));
}

std::vector<Guarded> owned_indices(Random& random, const Counter& counter, Extent extent, const std::string& length) {
    const auto index = [&](int scale, int offset, bool reversed = false) {
        return affine_index(counter, scale, offset, reversed, extent, length);
    };
    if (random.percent(extent == counter.bound ? 80 : 40)) return {index(1, 0)};
    if (random.percent(extent.scale == 2 ? 80 : 20)) return {index(2, 0), index(2, 1)};
    return {random.percent(40) ? index(1, 0, true) : index(1, random.pick({-1, 1, 2, 3}))};
}

/// No two values of the counter give the same index, in ways that the race checker does not see through.
Guarded scattered_index(Random& random, const Counter& counter, const std::string& length) {
    const std::string wide = "i64(" + counter.name + ")";
    if (random.percent(50)) return {text({"(", wide, " * 7919 + 3) % ", length}), {wide + " < " + length}};
    return {wide + " ^ 5", {text({"(", wide, " ^ 5) < ", length})}};
}

Access divided(Random& random, const Variable& variable, Access access, const Counter& counter) {
    if (access.use == Use::Scatter) access.use = Use::None;
    if (access.use != Use::ReadWrite) return access;
    const std::optional<int> axis = free_axis(random, variable, access, counter);
    const bool is_array = !variable.array_type.empty();
    // Of any other index the race checker may fear that a read crosses the boundary.
    if (axis && variable.has_boundary && counter.is_index && random.percent(50)) {
        access.claimed[*axis] = {affine_index(counter, 1, 0, false, variable.extents[*axis], variable.length(*axis))};
    } else if (axis && !variable.has_boundary && random.percent(!access.claimed.empty() ? 90 : is_array ? 50 : 25)) {
        const std::string length = variable.length(*axis);
        if (is_array && random.percent(12)) access.use = Use::Scatter;
        access.claimed[*axis] = access.use == Use::Scatter
                                    ? std::vector{scattered_index(random, counter, length)}
                                    : owned_indices(random, counter, variable.extents[*axis], length);
    } else {
        access.use = random.percent(is_array ? 20 : 65) ? Use::Accumulate : Use::Read;
    }
    return access;
}

/// A float sum would depend on the order, and limits are checked only on the total.
void choose_update(Random& random, const Leaf& leaf, Access& access) {
    if (access.use != Use::Accumulate || !access.update.empty()) return;
    if (leaf.limits) access.use = Use::Read;
    access.update = leaf.scalar == Scalar::Bool ? random.pick({"&=", "|=", "^="})
                    : is_float(leaf.scalar)     ? random.pick({"min=", "max="})
                                                : random.pick({"+=", "+=", "+=", "min=", "max=", "&=", "|=", "^="});
}

}  // namespace

std::string name(Extent extent) {
    if (extent.size == Extent::Size::None) return to_string(extent.offset);
    return affine_text(extent.size == Extent::Size::Long ? "n" : "m", extent.scale, extent.offset);
}

std::string Variable::length(int axis) const {
    if (array_type.empty()) return to_string(extents[axis].offset);
    return text({"len(", name, extents.size() == 1 ? "" : ", " + to_string(axis), ")"});
}

Variable& Scope::add(const Types& types, const std::string& name, Type type, Use use) {
    Variable variable{.name = name};
    for (const int extent : type.extents) variable.extents.push_back({.offset = extent});
    type.extents.clear();
    variable.element = type;
    variable.leaves = types.leaves(type);
    variable.accesses.resize(variable.leaves.size(), {.use = use});
    return variables.emplace_back(variable);
}

void Scope::add(const Types& types, const Counter& counter) {
    add(types, counter.name, {.scalar = counter.scalar}, Use::Read);
    counters.push_back(counter);
}

Guarded affine_index(const Counter& counter, int scale, int offset, bool reversed, Extent extent,
                     const std::string& length) {
    const bool is_plain = scale == 1 && offset == 0 && !reversed;
    const bool keeps_type = counter.scalar == Scalar::I64 || (counter.scalar != Scalar::U64 && is_plain) ||
                            counter.scalar == Scalar::I32 || (counter.scalar == Scalar::U32 && offset >= 0);
    const std::string forward = affine_text(keeps_type ? counter.name : "i64(" + counter.name + ")", scale, offset);
    Guarded index{reversed ? text({length, " - 1 - (", forward, ")"}) : forward, {}};
    if (offset < 0) index.guards.push_back(forward + " >= 0");
    if (!stays_below(counter, scale, offset, extent)) index.guards.push_back(text({"i64(", forward, ") < ", length}));
    return index;
}

void divide_among_iterations(Random& random, Scope& scope, const Counter& counter) {
    for (Variable& variable : scope.variables) {
        auto& accesses = variable.accesses;
        const bool are_alike = std::equal(accesses.begin() + 1, accesses.end(), accesses.begin());
        if (are_alike && random.percent(60)) {
            accesses.assign(accesses.size(), divided(random, variable, accesses[0], counter));
        } else {
            for (Access& access : accesses) access = divided(random, variable, access, counter);
        }
        for (std::size_t leaf = 0; leaf < accesses.size(); ++leaf)
            choose_update(random, variable.leaves[leaf], accesses[leaf]);
    }
}

}  // namespace layc::differential
