#include "passes/profile/record_ranges.hpp"

#include <set>

#include "analysis/effects.hpp"
#include "ir/array_operations.hpp"
#include "passes/profile/counting.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// As order_key.
Value key_of(Builder& builder, Value value) {
    const Scalar scalar = builder.type(value).scalar;
    if (!is_float(scalar)) {
        const Value bits = builder.convert(value, Scalar::U64);
        return builder.apply(Opcode::Xor, {bits, builder.constant(Scalar::U64, order_key(scalar, 0))});
    }
    const int width = bit_size(scalar);
    const Scalar word = integer_of(width, true);
    const Value bits = builder.bitcast(value, word);
    const Value if_negative = builder.apply(Opcode::Shr, {bits, builder.integer(word, width - 1)});
    const Value key =
        builder.apply(Opcode::Xor, {bits, builder.either(if_negative, builder.constant(word, lowest(word)))});
    return builder.convert(builder.bitcast(key, integer_of(width, false)), Scalar::U64);
}

class RangeRecorder {
public:
    RangeRecorder(const Module& module, Function& function, const Instrumented& kernel)
        : module_(module), function_(function), kernel_(kernel) {}

    void run() {
        visit(function_.body, false);
        Builder builder(module_, function_, function_.body, std::prev(function_.body.ops.end()));
        builder.location = function_.location;
        for (const StorageId parameter : function_.parameters) record_size(builder, parameter);
    }

private:
    void visit(Region& region, bool is_in_parallel) {
        for (auto next = region.ops.begin(); next != region.ops.end();) {
            const auto op = next++;
            for (Region& inner : op->regions) visit(inner, is_in_parallel || op->parallel);
            Builder before(module_, function_, region, op);
            Builder after(module_, function_, region, next);
            before.location = after.location = op->location;
            if (op->parallel && !is_in_parallel) record_totals(after);
            if (kernel_.array(op->storage) == nullptr || (op->code == Opcode::Store && op->synthetic)) continue;
            switch (op->code) {
                case Opcode::Load: record_value(after, {op->storage, op->leaf}, op->result()); break;
                case Opcode::Store: record_value(before, {op->storage, op->leaf}, op->stored()); break;
                case Opcode::Accumulate: accumulated_.emplace(op->storage, op->leaf); break;
                case Opcode::Allocate: record_size(after, op->storage); break;
                case Opcode::Swap: record_size(before, op->other), record_size(before, op->storage); break;
                case Opcode::Resize:
                case Opcode::Release: record_size(before, op->storage); break;
                default: break;
            }
        }
    }

    void record_size(Builder& builder, StorageId storage) const {
        const Sites::Array* array = kernel_.array(storage);
        if (array == nullptr) return;
        Value size = builder.index(1);
        const Values extents = extents_of(builder, storage);
        for (std::size_t axis = 0; axis < extents.size(); ++axis) {
            size = builder.mul(size, extents[axis]);
            raise_to(builder, kernel_.peaks, array->extent_of(axis), builder.convert(extents[axis], Scalar::U64));
        }
        raise_to(builder, kernel_.peaks, array->peaks, builder.convert(size, Scalar::U64));
    }

    void record_value(Builder& builder, analysis::Place place, Value value) const {
        const std::int64_t range = kernel_.array(place.first)->range_of(place.second);
        const Value key = key_of(builder, value);
        raise_to(builder, kernel_.peaks, range, key);
        raise_to(builder, kernel_.peaks, range + 1, builder.apply(Opcode::Not, {key}));
    }

    /// What is accumulated has no value until its loop is over.
    void record_totals(Builder& builder) {
        for (const analysis::Place& place : std::exchange(accumulated_, {})) {
            const Leaf leaf = module_.leaf(function_.storage(place.first), place.second);
            for_each_index(builder, extents_of(builder, place.first), true, [&](const Values& element) {
                for_each_slot(builder, leaf.extents, [&](const Values& inner) {
                    record_value(builder, place, builder.load(place.first, place.second, joined(element, inner)));
                });
            });
        }
    }

    const Module& module_;
    Function& function_;
    const Instrumented& kernel_;
    std::set<analysis::Place> accumulated_;
};

}  // namespace

void record_ranges(const Module& module, Function& function, const Instrumented& kernel) {
    RangeRecorder(module, function, kernel).run();
}

}  // namespace layc::passes
