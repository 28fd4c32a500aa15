#include "passes/gpu/contention.hpp"

#include <algorithm>

#include "ir/array_operations.hpp"
#include "ir/evaluate.hpp"
#include "passes/gpu/uses.hpp"
#include "passes/lower/memory_builder.hpp"

namespace layc::passes::gpu {

using namespace ir;

namespace {

/// Leaves room for a tile in the 48 KB that every GPU gives a block.
constexpr std::int64_t max_histogram_bytes = 31 << 10;
constexpr std::int64_t shared_alignment = 16;

void atomic(Builder& device, Opcode combine, Value pointer, Value value) {
    device.insert({.code = Opcode::Atomic, .operands = {pointer, value}, .combine = combine});
}

Value element_address(Builder& device, StorageId array, int leaf, Values indices) {
    return device.insert({.code = Opcode::Address, .operands = std::move(indices), .storage = array, .leaf = leaf},
                         Scalar::Pointer);
}

}  // namespace

Contention::Contention(Builder& host, Op& loop, const Values& indices, const std::set<StorageId>& pushed)
    : shared_bytes_(host.index(0)) {
    for (const auto& [place, uses] : uses_in(loop.body())) {
        const Storage& storage = host.function().storage(place.first);
        if (!storage.is_array() || pushed.contains(place.first) || uses.is_owned_by(indices)) continue;
        // The race checker lets any other mixture pass only where it is owned. Bit fields are merged atomically anyway.
        if (!uses.is_one_accumulation() && !uses.are_all(Opcode::Store)) continue;
        if (host.module().array_types[storage.array_type].layout.placements[place.second].is_bit_field) continue;
        contended_.insert(place);
        if (uses.is_one_accumulation()) add_histogram(host, *uses.ops[0], loop.operands[1]);
    }
    make_atomic(host, loop.body());
}

void Contention::add_histogram(Builder& host, const Op& access, Value trips) {
    const Leaf leaf = host.module().leaf(host.function().storage(access.storage), access.leaf);
    Values extents = extents_of(host, access.storage);
    for (const std::int64_t extent : leaf.extents) extents.push_back(host.index(extent));
    Value bins = host.index(1);
    for (const Value extent : extents) bins = host.mul(bins, extent);
    const Value end = host.add(shared_bytes_, host.mul(bins, host.index(byte_size(leaf.scalar))));
    const Value pays = host.both(host.less_equal(end, host.index(max_histogram_bytes)), host.less_equal(bins, trips));
    histograms_.push_back({access.storage, access.leaf, access.combine, leaf.scalar, extents,
                           host.select(pays, bins, host.index(0)), shared_bytes_});
    const Value rounded = host.both(host.add(end, host.index(shared_alignment - 1)), host.index(-shared_alignment));
    shared_bytes_ = host.select(pays, rounded, shared_bytes_);
}

Value Contention::Histogram::address(Builder& device, Value bin) const {
    return shared_memory(device, device.add(offset, device.mul(bin, device.index(byte_size(scalar)))));
}

void Contention::make_atomic(const Builder& host, Region& region) const {
    for (auto next = region.ops.begin(); next != region.ops.end();) {
        const auto op = next++;
        for (Region& inner : op->regions) make_atomic(host, inner);
        if (!is_access(op->code) || !contended_.contains({op->storage, op->leaf})) continue;
        Builder device(host.module(), host.function(), region, op);
        device.location = op->location;
        write_atomically(device, *op);
        region.ops.erase(op);
    }
}

void Contention::write_atomically(Builder& device, const Op& access) const {
    const Values indices(access.indices().begin(), access.indices().end());
    const auto in_array = [&] {
        atomic(device, access.code == Opcode::Store ? Opcode::Identity : access.combine,
               element_address(device, access.storage, access.leaf, indices), access.stored());
        return Values{};
    };
    const auto histogram = std::ranges::find_if(
        histograms_, [&](const Histogram& each) { return each.array == access.storage && each.leaf == access.leaf; });
    if (histogram == histograms_.end()) return void(in_array());
    device.branch(device.equal(histogram->bins, device.index(0)), {}, in_array, [&] {
        Value bin = device.index(0);
        for (std::size_t axis = 0; axis < indices.size(); ++axis) {
            bin = device.add(device.mul(bin, histogram->extents[axis]), indices[axis]);
        }
        atomic(device, access.combine, histogram->address(device, bin), access.stored());
        return Values{};
    });
}

void Contention::start(Builder& device, const Thread& thread) const {
    for (const Histogram& histogram : histograms_) {
        const Value neutral = device.constant(histogram.scalar, neutral_element(histogram.combine, histogram.scalar));
        share_in_block(device, thread, histogram.bins,
                       [&](Value bin) { write_at(device, histogram.address(device, bin), 0, neutral); });
    }
    if (has_histograms()) barrier(device);
}

void Contention::finish(Builder& device, const Thread& thread) const {
    if (has_histograms()) barrier(device);
    for (const Histogram& histogram : histograms_) {
        const Scalar word =
            is_float(histogram.scalar) ? integer_of(bit_size(histogram.scalar), false) : histogram.scalar;
        const Value neutral = device.constant(word, neutral_element(histogram.combine, histogram.scalar));
        share_in_block(device, thread, histogram.bins, [&](Value bin) {
            const Value total = read_at(device, histogram.address(device, bin), 0, histogram.scalar);
            device.when(device.apply(Opcode::NotEqual, {device.bitcast(total, word), neutral}), [&] {
                Values indices(histogram.extents.size());
                for (std::size_t axis = indices.size(); --axis > 0;) {
                    indices[axis] = split_off(device, bin, histogram.extents[axis]);
                }
                indices[0] = bin;
                atomic(device, histogram.combine, element_address(device, histogram.array, histogram.leaf, indices),
                       total);
            });
        });
    }
}

}  // namespace layc::passes::gpu
