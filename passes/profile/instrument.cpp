#include "passes/profile/instrument.hpp"

#include <algorithm>

#include "ir/array_operations.hpp"
#include "passes/profile/count_lengths.hpp"
#include "passes/profile/counting.hpp"
#include "passes/profile/follow_steps.hpp"
#include "passes/profile/record_ranges.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// It goes after the user's parameters, and so before the result's leaves.
StorageId add_counter_parameter(Module& module, Kernel& kernel, const std::string& name) {
    const int type = module.unnamed_array_type({.scalar = Scalar::U64}, 1, {});
    kernel.parameters.push_back({{.name = name, .type = {Scalar::U64}, .location = kernel.location}, type, true});
    Function& function = *module.find_function(kernel.function);
    const auto first_result = std::ranges::find_if(
        function.parameters, [&](StorageId id) { return function.storage(id).kind == Storage::Kind::Result; });
    const StorageId storage = function.new_storage({Storage::Kind::ArrayParameter, name, kernel.location, type});
    function.parameters.insert(first_result, storage);
    return storage;
}

Value row_major(Builder& builder, std::span<const Value> indices, const Values& extents) {
    Value position = indices[0];
    for (std::size_t axis = 1; axis < extents.size(); ++axis) {
        position = builder.add(builder.mul(position, extents[axis]), indices[axis]);
    }
    return position;
}

/// Also where checks are off, no index may lead outside the counters.
Value below(Builder& builder, Value index, std::int64_t count) {
    return builder.apply(Opcode::Min, {builder.bitcast(index, Scalar::U64), builder.integer(Scalar::U64, count - 1)});
}

class Instrumenter {
public:
    Instrumenter(const Module& module, Function& function, StorageId sums)
        : module_(module), function_(function), sums_(sums) {}

    void run(const Sites& sites) {
        for (const Sites::Visit& visit : sites.visits) count_visit(visit);
        for (const Sites::Control& control : sites.controls) count_control(control);
        Builder entry = at({&function_.body, function_.body.ops.begin()});
        count_at(entry, sums_, Sites::calls);
    }

private:
    Builder at(const Sites::Point& point) const {
        Builder builder(module_, function_, *point.region, point.position);
        builder.location = point.op().location;
        return builder;
    }

    /// A branch is counted from outside, so that clean-up and the race checker treat it as they otherwise would.
    void count_control(const Sites::Control& control) const {
        Op& op = control.point.op();
        Builder before = at(control.point);
        if (op.code == Opcode::If) return count_at(before, sums_, control.sums, op.operands[0]);
        count_at(before, sums_, control.sums);
        Builder inside = at({&op.body(), op.body().ops.begin()});
        count_at(inside, sums_, control.sums + 1);
    }

    void count_visit(const Sites::Visit& visit) const {
        for (const Sites::Access& access : visit.accesses) count_access(access);
        Builder builder = at(visit.point);
        if (visit.appends) return count_at(builder, sums_, visit.sums);

        const Op& first = visit.accesses.front().point.op();
        const Values extents = extents_of(builder, first.storage);
        const Value position = row_major(builder, first.indices(), extents);
        Value bins_per_element = builder.real(Scalar::F64, Profile::heat_bins);
        for (const Value extent : extents) {
            bins_per_element = builder.apply(Opcode::Div, {bins_per_element, builder.convert(extent, Scalar::F64)});
        }
        const Value middle = builder.add(builder.convert(position, Scalar::F64), builder.real(Scalar::F64, 0.5));
        const Value bin = builder.convert(builder.mul(middle, bins_per_element), Scalar::I64);
        count_at(builder, sums_, visit.sums, below(builder, bin, Profile::heat_bins));
        mark_step(builder, sums_, visit.sums, position);
        if (visit.move_count > 0) mark_move(builder, sums_, visit.move_sums, first.indices().first(extents.size()));
    }

    void count_access(const Sites::Access& access) const {
        if (access.sum_count == 0) return;
        Builder builder = at(access.point);
        if (access.sum_count == 1) return count_at(builder, sums_, access.sums);
        const Op& op = access.point.op();
        const Leaf leaf = module_.leaf(function_.storage(op.storage), op.leaf);
        Values extents;
        for (const std::int64_t extent : leaf.extents) extents.push_back(builder.index(extent));
        Values inner(op.indices().end() - std::ssize(extents), op.indices().end());
        // All the items of a list count as one.
        if (leaf.is_item()) inner[leaf.list->axis] = builder.index(0);
        const Value slot = row_major(builder, inner, extents);
        count_at(builder, sums_, access.sums, below(builder, slot, access.sum_count));
    }

    const Module& module_;
    Function& function_;
    StorageId sums_;
};

}  // namespace

std::vector<Instrumented> add_counters(Module& module) {
    std::vector<Instrumented> kernels;
    for (Kernel& kernel : module.kernels) {
        Function& function = *module.find_function(kernel.function);
        const Sites sites = find_sites(module, function);
        const StorageId sums = add_counter_parameter(module, kernel, sums_parameter);
        const StorageId peaks = add_counter_parameter(module, kernel, peaks_parameter);
        Instrumenter(module, function, sums).run(sites);
        const Counters zeros{kernel.name, sites.fingerprint, std::vector<std::uint64_t>(sites.sum_count),
                             std::vector<std::uint64_t>(sites.peak_count)};
        kernels.push_back({zeros, sites.arrays, sites.array_of, sums, peaks});
        for (const Sites::Control& control : sites.controls) {
            if (control.point.op().code != Opcode::If) kernels.back().round_sums.push_back(control.sums + 1);
        }
    }
    return kernels;
}

void finish_counters(Module& module, const std::vector<Instrumented>& kernels) {
    for (std::size_t index = 0; index < kernels.size(); ++index) {
        Function& function = *module.find_function(module.kernels[index].function);
        count_lengths(module, function, kernels[index]);
        record_ranges(module, function, kernels[index]);
        follow_steps(module, function, kernels[index].sums);
    }
}

}  // namespace layc::passes
