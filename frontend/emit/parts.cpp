#include "frontend/emit/parts.hpp"

#include <set>

#include "ir/array_operations.hpp"

namespace layc::frontend {

using namespace ir;

namespace {

void visit_scalars(Builder& builder, const std::vector<Record>& records, const DataType& type, std::size_t& leaf,
                   const Values& outer, const PartBuilder::Visit& visit) {
    for_each_slot(builder, type.extents, [&](const Values& inner) {
        const Values indices = joined(outer, inner);
        if (!type.record) return visit(leaf++, indices);
        for (const Field& field : records[*type.record].fields) {
            visit_scalars(builder, records, field.type, leaf, indices, visit);
        }
    });
}

}  // namespace

std::string leaf_name(const std::string& root, const Leaf& leaf) {
    return leaf.path.empty() || root.empty() ? root : root + "." + leaf.path;
}

void narrow(Parts& parts, Value index) {
    for (Part& part : parts) {
        part.extents.erase(part.extents.begin());
        part.indices.push_back(index);
    }
}

Parts PartBuilder::constant(const typed::Constant& constant) {
    Parts parts;
    for (const Leaf& leaf : *constant) {
        Part& part = parts.emplace_back(Part{.scalar = leaf.scalar, .extents = leaf.extents, .list = leaf.list});
        if (leaf.defaults.size() <= 1) {
            part.value = builder_.constant(leaf.scalar, leaf.default_at(0));
            continue;
        }
        const auto [table, is_new] = tables_.try_emplace(&leaf);
        if (is_new) {
            table->second = builder_.function().new_storage(
                {Storage::Kind::Table, "table", builder_.location, -1, leaf.scalar, leaf.extents, leaf.defaults});
        }
        part.storage = table->second;
    }
    return parts;
}

Parts PartBuilder::declare(const std::vector<Leaf>& leaves, const std::string& name, bool may_change) {
    Parts parts;
    for (const Leaf& leaf : leaves) {
        if (leaf.list) {
            parts.push_back({.scalar = leaf.scalar,
                             .extents = leaf.extents,
                             .value = builder_.constant(leaf.scalar, 0),
                             .list = leaf.list});
            continue;
        }
        const StorageId local = builder_.declare(leaf.scalar, leaf.extents, leaf_name(name, leaf));
        parts.push_back({.scalar = leaf.scalar, .extents = leaf.extents, .storage = local, .may_change = may_change});
    }
    return parts;
}

Parts PartBuilder::element(StorageId array, const Values& indices, LeafRange wanted) const {
    const std::span leaves(builder_.module().array_types[builder_.function().storage(array).array_type].leaves);
    Parts parts;
    for (const Leaf& leaf : leaves.subspan(wanted.first, wanted.count)) {
        const auto number = static_cast<int>(&leaf - leaves.data());
        parts.push_back({leaf.scalar, leaf.extents, Value::None, array, number, indices, true});
        parts.back().list = leaf.list;
    }
    return parts;
}

Value PartBuilder::at(const Part& part, const Values& inner) {
    if (part.value != Value::None) return part.value;
    const auto load = [&] { return Values{builder_.load(part.storage, part.leaf, joined(part.indices, inner))}; };
    if (part.exists == Value::None) return load().front();
    Op& choice =
        builder_.branch(part.exists, {part.scalar}, load, [&] { return Values{builder_.constant(part.scalar, 0)}; });
    choice.synthetic = true;
    return choice.result();
}

Parts PartBuilder::read(Parts parts) {
    for (Part& part : parts) {
        if (part.extents.empty() && !part.list) part = scalar(at(part, {}));
    }
    return parts;
}

Parts PartBuilder::keep(Parts parts, const Parts* places) {
    std::set<StorageId> written;
    if (places != nullptr) {
        for (const Part& place : *places) written.insert(place.storage);
    }
    for (Part& part : parts) {
        if (!part.may_change || part.list || (places != nullptr && !written.contains(part.storage))) continue;
        part = generate(part, [&](const Values& inner) { return at(part, inner); });
    }
    return parts;
}

Part PartBuilder::generate(const Part& shape, const std::function<Value(const Values&)>& compute) {
    if (shape.extents.empty()) return scalar(compute({}));
    const StorageId local = builder_.declare(shape.scalar, shape.extents);
    for_each_slot(builder_, shape.extents,
                  [&](const Values& inner) { builder_.store(local, 0, inner, compute(inner)); });
    return {.scalar = shape.scalar, .extents = shape.extents, .storage = local};
}

void PartBuilder::for_each_scalar(const std::vector<Record>& records, const DataType& type, const Visit& visit) {
    std::size_t leaf = 0;
    visit_scalars(builder_, records, type, leaf, {}, visit);
}

void PartBuilder::check_limits(const Parts& place, const Parts& value) {
    auto source = value.begin();
    for (const Part& target : place) {
        const Part& given = *source++;
        if (target.list) continue;
        const Storage& storage = builder_.function().storage(target.storage);
        if (!storage.is_array()) continue;
        if (const Leaf leaf = builder_.module().leaf(storage, target.leaf); !leaf.limits && !leaf.tolerance) continue;
        for_each_slot(builder_, target.extents, [&](const Values& inner) {
            const Value checked = at(given, inner);
            // The store reads it again, which is the one read that a profile counts.
            if (given.value == Value::None) builder_.function().definition(checked)->synthetic = true;
            ir::check_limits(builder_, target.storage, target.leaf, checked);
        });
    }
}

void PartBuilder::store(const Parts& place, const Parts& value) {
    auto source = value.begin();
    for (const Part& target : place) {
        const Part& given = *source++;
        if (target.list) continue;
        for_each_slot(builder_, target.extents, [&](const Values& inner) {
            builder_.store(target.storage, target.leaf, joined(target.indices, inner), at(given, inner));
        });
    }
}

}  // namespace layc::frontend
