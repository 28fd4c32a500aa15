#include "passes/profile/apply_counters.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <tuple>

#include "passes/profile/sites.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using Count = Profile::Count;

/// The two sums of a Sites::Control.
using ControlSums = std::array<double, 2>;

void mark_control(Op& op, const ControlSums& sums) {
    if (op.code == Opcode::If) {
        if (sums[0] + sums[1] > 0) op.pass_rate = static_cast<float>(sums[1] / (sums[0] + sums[1]));
    } else if (sums[0] > 0) {
        op.trips = static_cast<float>(sums[1] / sums[0]);
    }
}

bool only_leaves(const Op& op) { return op.code == Opcode::If && op.regions[0].ops.front().code == Opcode::Leave; }

std::vector<Profile::Move> moves_of(const Sites::Visit& site, const Counters& counters) {
    std::vector<Profile::Move> moves;
    for (std::int64_t kind = 0; kind < site.move_count; ++kind) {
        Profile::Move move{.count = counters.sums[site.move_sums + kind]};
        std::int64_t digits = kind;
        for (Profile::Move::Length& length : move.axes) {
            length = static_cast<Profile::Move::Length>(digits % Profile::Move::lengths);
            digits /= Profile::Move::lengths;
        }
        if (move.count > 0) moves.push_back(move);
    }
    return moves;
}

class CounterReader {
public:
    explicit CounterReader(Profile& profile) : profile_(profile) {}

    void read(const Module& module, const Sites& sites, const Counters& counters) {
        profile_.kernels.push_back({counters.kernel, counters.sums[Sites::calls]});
        const auto first_array = static_cast<int>(profile_.arrays.size());
        for (const Sites::Array& array : sites.arrays) read_array(module.array_types[array.type], array, counters);
        for (const Sites::Visit& visit : sites.visits) read_visit(visit, first_array + visit.array, counters);
        for (const Sites::Control& control : sites.controls) read_control(control, counters);
    }

    /// For a kernel without counters, after all that have some.
    void borrow(const Sites& sites) const {
        for (const Sites::Control& control : sites.controls) {
            const auto found = controls_.find(key_of(control));
            if (found != controls_.end()) mark_control(control.point.op(), found->second);
        }
        for (const Sites::Visit& visit : sites.visits) {
            for (const Sites::Access& access : visit.accesses) {
                Op& op = access.point.op();
                const auto found = visits_.find({op.location, sites.arrays[visit.array].type, op.leaf});
                if (found != visits_.end()) op.visit = found->second;
            }
        }
    }

private:
    using ControlKey = std::tuple<Location, Opcode, int>;

    static ControlKey key_of(const Sites::Control& control) {
        return {control.point.op().location, control.point.op().code, control.level};
    }

    void read_array(const ArrayType& type, const Sites::Array& site, const Counters& counters) {
        Profile::Array array{counters.kernel, site.name, site.type, counters.peaks[site.peaks]};
        std::copy_n(&counters.peaks[site.extent_of(0)], array.extents.size(), array.extents.begin());
        for (const Leaf& leaf : type.leaves) {
            const std::int64_t range = site.range_of(static_cast<int>(array.ranges.size()));
            const std::uint64_t high = counters.peaks[range];
            const std::uint64_t low = ~counters.peaks[range + 1];
            array.ranges.emplace_back();
            if (low <= high)
                array.ranges.back() = {from_order_key(leaf.scalar, low), from_order_key(leaf.scalar, high)};
        }
        for (const auto& [length, first] : site.histograms) {
            for (std::int64_t bin = 0; bin < ListLengths::bin_count; ++bin)
                array.lengths[length].bins[bin] = {counters.sums[first + bin],
                                                   counters.sums[first + ListLengths::bin_count + bin]};
        }
        profile_.arrays.push_back(std::move(array));
    }

    void read_visit(const Sites::Visit& site, int array, const Counters& counters) {
        const std::uint64_t* sums = &counters.sums[site.sums];
        Profile::Visit visit{.array = array, .location = site.accesses.front().point.op().location};
        visit.count = std::accumulate(sums, sums + Profile::heat_bins, Count{0});
        if (visit.count == 0) return;
        std::copy_n(sums, Profile::heat_bins, visit.heat.begin());
        visit.steps = {sums[Sites::None],    sums[Sites::Adjacent], sums[Sites::Repeated],
                       sums[Sites::Forward], sums[Sites::Backward], sums[Sites::Distance]};
        visit.moves = moves_of(site, counters);
        if (site.appends) {
            visit.steps = {.adjacent = visit.count - 1, .distance = visit.count - 1};
            visit.heat = {};
            const Count parts = std::min<Count>(visit.count, Profile::heat_bins);
            for (Count part = 0; part < parts; ++part) {
                visit.heat[(2 * part + 1) * Profile::heat_bins / (2 * parts)] = (visit.count + part) / parts;
            }
        }

        const auto index = static_cast<int>(profile_.visits.size());
        for (const Sites::Access& access : site.accesses) {
            Op& op = access.point.op();
            op.visit = index;
            int& busiest =
                visits_.try_emplace({op.location, profile_.arrays[array].type, op.leaf}, index).first->second;
            if (busiest != index && profile_.visits[busiest].count < visit.count) busiest = index;
            if (access.sum_count == 0) add_use(visit, op, access.slot, visit.count);
            for (std::int64_t slot = 0; slot < access.sum_count; ++slot) {
                add_use(visit, op, access.sum_count == 1 ? access.slot : slot, counters.sums[access.sums + slot]);
            }
        }
        profile_.visits.push_back(std::move(visit));
    }

    /// An update or a push is a read and a write. Whatever else lengthens a list has read the length before, if at all.
    static void add_use(Profile::Visit& visit, const Op& op, std::optional<std::int64_t> slot, Count count) {
        if (count == 0) return;
        auto use =
            std::ranges::find_if(visit.uses, [&](auto& other) { return other.leaf == op.leaf && other.slot == slot; });
        if (use == visit.uses.end()) use = visit.uses.insert(use, {op.leaf, slot});
        if (op.code != Opcode::Store && (op.code != Opcode::Grow || op.immediate == 1)) use->reads += count;
        if (op.code != Opcode::Load) use->writes += count;
    }

    void read_control(const Sites::Control& control, const Counters& counters) {
        Op& op = control.point.op();
        const Count first = counters.sums[control.sums];
        const Count second = counters.sums[control.sums + 1];
        const ControlSums sums{static_cast<double>(first), static_cast<double>(second)};
        mark_control(op, sums);
        ControlSums& total = controls_[key_of(control)];
        total = {total[0] + sums[0], total[1] + sums[1]};
        if (op.synthetic) {
            const auto loop = while_bodies_.find(control.point.region);
            // A round that the condition of a `while` ends has not begun.
            if (loop != while_bodies_.end() && only_leaves(op)) profile_.loops[loop->second].rounds -= second;
        } else if (op.code == Opcode::If) {
            profile_.branches.push_back({counters.kernel, op.location, first + second, second});
        } else if (control.level > 0) {
            const auto outer_loops = std::views::reverse(profile_.loops);
            std::ranges::find(outer_loops, op.location, &Profile::Loop::location)->rounds = second;
        } else {
            if (op.code == Opcode::Loop) while_bodies_[&op.body()] = profile_.loops.size();
            profile_.loops.push_back({counters.kernel, op.location, first, second});
        }
    }

    Profile& profile_;
    std::map<ControlKey, ControlSums> controls_;
    /// Each with the index of its loop in the profile.
    std::map<const Region*, std::size_t> while_bodies_;
    /// By location, array type and leaf.
    std::map<std::tuple<Location, int, int>, int> visits_;
};

bool belongs_to(const Counters& counters, const Sites& sites) {
    return counters.fingerprint == sites.fingerprint && std::ssize(counters.sums) == sites.sum_count &&
           std::ssize(counters.peaks) == sites.peak_count;
}

}  // namespace

AppliedCounters apply_counters(Module& module, const std::vector<Counters>& recorded) {
    AppliedCounters applied;
    std::vector<Sites> sites;
    for (const Kernel& kernel : module.kernels) {
        sites.push_back(find_sites(module, *module.find_function(kernel.function)));
        undo_moves(sites.back().moves);
    }

    std::map<std::size_t, Counters> totals;
    for (const Counters& counters : recorded) {
        const std::size_t kernel =
            std::ranges::find(module.kernels, counters.kernel, &Kernel::name) - module.kernels.begin();
        if (kernel == sites.size() || !belongs_to(counters, sites[kernel])) {
            applied.stale.push_back(&counters - recorded.data());
        } else if (const auto [entry, is_new] = totals.try_emplace(kernel, counters); !is_new) {
            Counters& total = entry->second;
            std::ranges::transform(total.sums, counters.sums, total.sums.begin(), std::plus());
            std::ranges::transform(total.peaks, counters.peaks, total.peaks.begin(), std::ranges::max);
        }
    }

    CounterReader reader(applied.profile);
    for (const auto& [kernel, counters] : totals) reader.read(module, sites[kernel], counters);
    for (std::size_t kernel = 0; kernel < sites.size(); ++kernel) {
        if (!totals.contains(kernel)) reader.borrow(sites[kernel]);
    }
    return applied;
}

}  // namespace layc::passes
