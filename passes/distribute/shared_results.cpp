#include "passes/distribute/shared_results.hpp"

#include "ir/array_operations.hpp"
#include "ir/evaluate.hpp"
#include "ir/words.hpp"

namespace layc::passes::distribute {

using namespace ir;

namespace {

/// Of one leaf of an array, or of a variable.
void for_each_scalar_of(Builder& builder, StorageId storage, int leaf, const std::function<void(const Values&)>& body) {
    const Storage described = builder.function().storage(storage);
    const std::vector<std::int64_t> inner = builder.module().leaf(described, leaf).extents;
    for_each_index(builder, described.is_array() ? extents_of(builder, storage) : Values{}, true,
                   [&](const Values& element) {
                       for_each_slot(builder, inner, [&](const Values& slot) { body(joined(element, slot)); });
                   });
}

}  // namespace

SharedResults::SharedResults(Module& module, const RankArrays& arrays, const NestPlan& plan, Builder& before, Op& nest)
    : module_(module), arrays_(arrays), plan_(plan) {
    for (const auto& [place, combine] : plan.accumulated) partials_[place] = new_partial(before, place, combine);
    for (const StorageId variable : plan.owned_variables) {
        const Storage storage = before.function().storage(variable);
        const StorageId copy = earlier_[variable] = before.declare(storage.type, storage.extents, storage.name);
        for_each_scalar_of(before, variable, 0,
                           [&](const Values& at) { before.store(copy, 0, at, before.load(variable, 0, at)); });
    }
    std::map<StorageId, StorageId> spares;
    for (const StorageId array : plan.appended) {
        arrays.ask(before, Request::NewSpare, array);
        spares[array] = RankArrays::bind(before, array);
    }
    walk_inside(nest, [&](Op& op) {
        if (spares.contains(op.storage)) op.storage = spares[op.storage];
        const auto partial = op.code == Opcode::Accumulate ? partials_.find({op.storage, op.leaf}) : partials_.end();
        if (partial != partials_.end()) op.storage = partial->second, op.leaf = 0;
    });
}

StorageId SharedResults::new_partial(Builder& builder, analysis::Place place, Opcode combine) {
    const Storage storage = builder.function().storage(place.first);
    const Leaf declared = module_.leaf(storage, place.second);
    const Bits neutral = neutral_element(combine, declared.scalar);
    StorageId partial = StorageId::None;
    if (storage.is_array()) {
        const Layout layout = lay_out_columns({{declared.path, declared.scalar, declared.extents}});
        const int type = static_cast<int>(module_.array_types.size());
        module_.array_types.push_back(
            {.rank = module_.rank(storage), .leaves = layout.stored, .layout = layout, .is_twin = true});
        partial = builder.function().new_storage({Storage::Kind::LocalArray, storage.name, storage.location, type});
        builder.insert({.code = Opcode::Allocate, .operands = extents_of(builder, place.first), .storage = partial});
        if (neutral == 0) return partial;
    } else {
        partial = builder.declare(storage.type, storage.extents, storage.name);
    }
    for_each_scalar_of(builder, partial, 0, [&](const Values& at) {
        builder.store(partial, 0, at, builder.constant(declared.scalar, neutral));
    });
    return partial;
}

void SharedResults::join(Builder& after) {
    join_variables(after);
    for (const auto& [place, combine] : plan_.accumulated) {
        if (after.function().storage(place.first).is_array()) join_array(after, place, combine);
    }
    for (const StorageId array : plan_.appended) {
        arrays_.ask(after, Request::Append, array, {}, {after.index(plan_.levels.front().scale < 0 ? 1 : 0)});
        RankArrays::note_reshape(after, array);
    }
}

/// At most one rank has changed each owned slot, so the changed bits of all ranks add up to its change.
void SharedResults::join_variables(Builder& builder) {
    std::vector<std::pair<StorageId, Opcode>> summed;
    for (const auto& [place, combine] : plan_.accumulated) {
        if (!builder.function().storage(place.first).is_array()) summed.emplace_back(place.first, combine);
    }
    if (summed.empty() && earlier_.empty()) return;
    const auto changed = [&](Value word, StorageId variable, const Values& at) {
        return builder.apply(Opcode::Xor, {word, to_word(builder, builder.load(earlier_[variable], 0, at))});
    };
    const auto scalar_of = [&](StorageId variable) { return builder.function().storage(variable).type.scalar; };
    for (const auto& entry : summed) {
        for_each_scalar_of(builder, entry.first, 0, [&](const Values& at) {
            RankArrays::add_term(builder, entry.second, builder.load(partials_[{entry.first, 0}], 0, at));
        });
    }
    for (const StorageId variable : plan_.owned_variables) {
        for_each_scalar_of(builder, variable, 0, [&](const Values& at) {
            RankArrays::add_term(builder, Opcode::Xor,
                                 changed(to_word(builder, builder.load(variable, 0, at)), variable, at));
        });
    }
    RankArrays::ask(builder, Request::Combine);
    for (const auto& entry : summed) {
        for_each_scalar_of(builder, entry.first, 0, [&](const Values& at) {
            const Value total = RankArrays::next_total(builder, scalar_of(entry.first));
            builder.store(entry.first, 0, at, builder.apply(entry.second, {builder.load(entry.first, 0, at), total}));
        });
    }
    for (const StorageId variable : plan_.owned_variables) {
        for_each_scalar_of(builder, variable, 0, [&](const Values& at) {
            const Value word = changed(RankArrays::next_total(builder, Scalar::I64), variable, at);
            builder.store(variable, 0, at, from_word(builder, word, scalar_of(variable)));
        });
    }
}

void SharedResults::join_array(Builder& builder, analysis::Place place, Opcode combine) {
    const StorageId partial = partials_[place];
    RankArrays::combine_array(builder, combine, partial);
    for_each_scalar_of(builder, place.first, place.second, [&](const Values& at) {
        const Value total = builder.load(partial, 0, at);
        const Scalar scalar = builder.type(total).scalar;
        const Value neutral = builder.constant(scalar, neutral_element(combine, scalar));
        builder.when(builder.apply(Opcode::NotEqual, {to_word(builder, total), to_word(builder, neutral)}), [&] {
            const Value value = builder.apply(combine, {builder.load(place.first, place.second, at), total});
            check_limits(builder, place.first, place.second, value);
            builder.store(place.first, place.second, at, value);
        });
    });
    builder.insert({.code = Opcode::Release, .storage = partial});
}

}  // namespace layc::passes::distribute
