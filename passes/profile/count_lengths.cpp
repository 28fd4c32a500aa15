#include "passes/profile/count_lengths.hpp"

#include "ir/array_operations.hpp"
#include "ir/list_operations.hpp"
#include "passes/profile/counting.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// On return a call may count this many elements, and more for each round that its loops have made.
constexpr std::int64_t least_sample = 4096;
constexpr std::int64_t sample_per_round = 16;

/// As ListLengths::bin_of.
Value length_bin(Builder& builder, Value length) {
    constexpr int mantissa_bits = 52;
    constexpr int exponent_bias = 1023;
    const Value bits = builder.bitcast(builder.convert(length, Scalar::F64), Scalar::I64);
    const Value wide = builder.add(builder.apply(Opcode::Shr, {bits, builder.index(mantissa_bits)}),
                                   builder.index(ListLengths::short_bins - ListLengths::short_bits - exponent_bias));
    return builder.select(builder.less(length, builder.index(ListLengths::short_bins)), length, wide);
}

class LengthCounter {
public:
    LengthCounter(const Module& module, Function& function, const Instrumented& kernel)
        : module_(module), function_(function), kernel_(kernel) {}

    void run() {
        visit(function_.body);
        Builder builder(module_, function_, function_.body, std::prev(function_.body.ops.end()));
        builder.location = function_.location;
        for (const StorageId parameter : function_.parameters) {
            if (has_lists(parameter))
                count_elements(builder, parameter, builder.index(0), sample_stride(builder, parameter));
        }
    }

private:
    bool has_lists(StorageId storage) const {
        const Sites::Array* array = kernel_.array(storage);
        return array != nullptr && !array->histograms.empty();
    }

    void visit(Region& region) {
        for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
            for (Region& inner : op->regions) visit(inner);
            if (!has_lists(op->storage)) continue;
            Builder builder(module_, function_, region, op);
            builder.location = op->location;
            if (op->code == Opcode::Store) {
                count_emptied(builder, *op);
            } else if (op->code == Opcode::Resize) {
                count_elements(builder, op->storage, builder.apply(Opcode::Max, {op->operands[0], builder.index(0)}),
                               builder.index(1));
            } else if (op->code == Opcode::Release || op->code == Opcode::Allocate) {
                count_elements(builder, op->storage, builder.index(0), builder.index(1));
            }
        }
    }

    /// An element that is being appended has had no list, and must not be read.
    void count_emptied(Builder& builder, const Op& store) const {
        const std::optional<ListPlace> list = list_of(module_, function_, store);
        if (!list || store.leaf != list->length || function_.constant(store.stored()) != Bits{0} ||
            function_.defined_by(list->indices[0], Opcode::Append) != nullptr)
            return;
        const Value length = list_length(builder, *list);
        builder.when(builder.less(builder.index(0), length), [&] { count(builder, *list, length); }).synthetic = true;
    }

    Value sample_stride(Builder& builder, StorageId storage) const {
        Value rounds = builder.index(0);
        for (const std::int64_t sum : kernel_.round_sums)
            rounds =
                builder.add(rounds, builder.convert(builder.load(kernel_.sums, 0, {builder.index(sum)}), Scalar::I64));
        Value elements = builder.index(1);
        for (const Value extent : extents_of(builder, storage)) elements = builder.mul(elements, extent);
        const Value sample =
            builder.add(builder.index(least_sample), builder.mul(rounds, builder.index(sample_per_round)));
        return builder.add(builder.apply(Opcode::Div, {builder.sub(elements, builder.index(1)), sample}),
                           builder.index(1));
    }

    /// Both numbers are along the first axis.
    void count_elements(Builder& builder, StorageId storage, Value first, Value stride) const {
        Values extents = extents_of(builder, storage);
        const Value beyond = builder.add(builder.sub(extents[0], first), builder.sub(stride, builder.index(1)));
        extents[0] = builder.apply(Opcode::Div, {beyond, stride});
        for_each_index(builder, extents, true, [&](Values element) {
            element[0] = builder.add(first, builder.mul(element[0], stride));
            for (const auto& histogram : kernel_.array(storage)->histograms) {
                const int leaf = histogram.first;
                for_each_slot(builder, module_.leaf(function_.storage(storage), leaf).extents,
                              [&](const Values& inner) {
                                  const ListPlace list{storage, leaf, joined(element, inner)};
                                  count(builder, list, list_length(builder, list));
                              });
            }
        });
    }

    void count(Builder& builder, const ListPlace& list, Value length) const {
        const std::int64_t first = kernel_.array(list.array)->histograms.at(list.length);
        const Value bin = length_bin(builder, length);
        count_at(builder, kernel_.sums, first, bin);
        add_to(builder, kernel_.sums, builder.add(bin, builder.index(first + ListLengths::bin_count)), length);
    }

    const Module& module_;
    Function& function_;
    const Instrumented& kernel_;
};

}  // namespace

void count_lengths(const Module& module, Function& function, const Instrumented& kernel) {
    LengthCounter(module, function, kernel).run();
}

}  // namespace layc::passes
