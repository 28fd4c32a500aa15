#include "analysis/walks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "analysis/access_summary.hpp"
#include "analysis/dependences.hpp"
#include "analysis/effects.hpp"
#include "analysis/frequencies.hpp"
#include "analysis/index_motion.hpp"
#include "analysis/loop_cost.hpp"
#include "analysis/nests.hpp"
#include "analysis/reductions.hpp"

namespace layc::analysis {
namespace {

using namespace ir;

/// By rank: a few million elements, which no core's own caches hold.
constexpr double assumed_extents[] = {0, 0, 2000, 160, 45};
/// Limits on the work for one nest. Deeper loops and further walks are left out, and larger loops stay in place.
constexpr std::size_t max_nest_levels = 10;
constexpr std::size_t max_nest_walks = 32;
constexpr int max_free_size = 1500;
/// A shorter loop is no side of a contraction, but part of its step.
constexpr double min_contraction_trips = 17;
constexpr double least_step_work = 2;

ByAxis extents_for(const ArrayType& type, int index, const Profile* profile) {
    ByAxis extents{};
    for (std::size_t array = 0; profile != nullptr && array < profile->arrays.size(); ++array) {
        const Profile::Array& seen = profile->arrays[array];
        for (int axis = 0; axis < type.rank && seen.type == index; ++axis)
            extents[axis] = std::max(extents[axis], static_cast<double>(seen.extents[axis]));
    }
    for (int axis = 0; axis < type.rank; ++axis) {
        if (extents[axis] == 0) extents[axis] = assumed_extents[type.rank];
    }
    return extents;
}

std::vector<Move> counted_moves(const Profile::Visit& visit, const ByAxis& extents) {
    double total = 0;
    for (const Profile::Move& move : visit.moves) total += static_cast<double>(move.count);
    std::vector<Move> moves;
    for (const Profile::Move& counted : visit.moves) {
        Move& move = moves.emplace_back(Move{.share = static_cast<double>(counted.count) / total});
        for (std::size_t axis = 0; axis < move.delta.size(); ++axis) {
            constexpr double near = Profile::max_near_move;
            const double typical[] = {0, 1, -1, near / 2, std::max(extents[axis] / 3, near + 1)};
            move.delta[axis] = typical[static_cast<int>(counted.axes[axis])];
        }
    }
    return moves;
}

/// When a loop goes round, those inside it start again.
std::vector<Move> implied_moves(const Nest& nest, const Walk& walk) {
    std::vector<Move> moves;
    ByAxis travelled{};
    double left = 1;
    for (std::size_t level = nest.levels.size(); level-- > 0;) {
        if (walk.steps[level].stays()) continue;
        const double trips = nest.levels[level].trips;
        Move& move = moves.emplace_back(Move{.share = left * (1 - 1 / trips)});
        left /= trips;
        for (std::size_t axis = 0; axis < travelled.size(); ++axis) {
            move.delta[axis] = walk.steps[level].delta[axis] - travelled[axis];
            travelled[axis] += walk.steps[level].delta[axis] * (trips - 1);
        }
    }
    return moves;
}

/// For each axis that moves, the innermost of the long loops that moves it.
std::set<std::size_t> drivers_of(const Nest& nest, const Walk& walk) {
    std::set<std::size_t> drivers;
    for (int axis = 0; axis < walk.rank; ++axis) {
        std::size_t level = nest.levels.size();
        while (level > 0 && walk.steps[level - 1].delta[axis] == 0) --level;
        if (level > 0 && !walk.steps[level - 1].is_irregular && nest.levels[level - 1].trips >= min_contraction_trips)
            drivers.insert(level - 1);
    }
    return drivers;
}

/// Whether the last three loops read x(i, k) and y(k, j), where i and j are free.
bool is_contraction(const Nest& nest) {
    if (nest.levels.size() < 3) return false;
    const std::size_t first = nest.levels.size() - 3;
    std::set<std::size_t> ignored;
    for (const Walk& walk : nest.walks) {
        const std::set<std::size_t> drivers = drivers_of(nest, walk);
        if (drivers.size() != 2 || *drivers.begin() < first) return false;
        for (std::size_t level = first; level < nest.levels.size() && walk.stores == 0; ++level) {
            if (!drivers.contains(level)) ignored.insert(level);
        }
    }
    // The bounds of a triangle keep its outer loop in place, but not from being tiled.
    const auto is_independent = [&](std::size_t at) { return nest.levels[at].is_free || nest.levels[at].is_parallel; };
    return std::ranges::count_if(ignored, is_independent) >= 2;
}

/// An operand is copied in whichever direction suits it. Totals are updated in tiles along their last loop.
Nest packing_of(const Nest& contraction, Walk walk) {
    Nest nest = contraction;
    nest.work = std::max(nest.work, least_step_work);
    const std::set<std::size_t> drivers = drivers_of(contraction, walk);
    for (std::size_t level = nest.levels.size() - 3; level < nest.levels.size(); ++level) {
        const bool drives = drivers.contains(level);
        nest.levels[level].is_free = drives && (walk.stores == 0 || level == *drivers.rbegin());
        if (!drives) nest.work *= std::exchange(nest.levels[level].trips, 1);
        for (int axis = 0; axis < walk.rank; ++axis) {
            const auto moves_it = [&](const Walk::Step& inner) { return inner.delta[axis] != 0; };
            if (std::ranges::any_of(std::span(walk.steps).subspan(level + 1), moves_it))
                walk.steps[level].delta[axis] = 0;
        }
    }
    nest.packs = true;
    nest.walks = {std::move(walk)};
    return nest;
}

class WalkFinder {
public:
    WalkFinder(const Module& module, const Kernel& kernel, const Profile* profile)
        : module_(module),
          kernel_(kernel),
          function_(*module.find_function(kernel.function)),
          profile_(profile),
          frequencies_(function_) {}

    std::vector<Nest> run() {
        visit(function_.body);
        return std::move(nests_);
    }

private:
    /// A walk in the making.
    struct Track {
        Walk walk;
        const Op* first = nullptr;
        std::set<int> leaves;
        ByAxis lowest = {};
        ByAxis highest = {};
    };

    void visit(const Region& body) {
        std::vector<Track> tracks;
        double work = 0;
        gather(body, tracks, work);
        if (!tracks.empty()) nests_.push_back(nest_of(tracks, work));
    }

    void gather(const Region& region, std::vector<Track>& tracks, double& work) {
        const double share = loops_.empty() ? 0 : frequencies_.runs(region) / frequencies_.runs(loops_.back()->body());
        for (const Op& op : region.ops) {
            if (op.code == Opcode::For || op.code == Opcode::Loop) {
                if (loops_.size() == max_nest_levels || frequencies_.runs(op.body()) == 0) continue;
                loops_.push_back(&op);
                visit(op.body());
                loops_.pop_back();
            } else if (is_arithmetic(op.code) && is_float(function_.type(op.result()).scalar)) {
                work += share * scalar_cost(function_, op);
            } else if (is_access(op.code) && share > 0 && module_.rank(function_.storage(op.storage)) > 1) {
                add(op, share, tracks);
            } else {
                for (const Region& inner : op.regions) gather(inner, tracks, work);
            }
        }
    }

    /// As the loop at this level goes round, and those inside it stand still.
    std::optional<Motion> motion_at(std::size_t level, Value value) {
        while (motions_.size() <= level)
            motions_.push_back(find_motions(function_, static_cast<int>(motions_.size()) + 1));
        const Motion motion = motions_[level][index_of(value)];
        return std::cmp_equal(motion.depth, level + 1) ? std::optional(motion) : std::nullopt;
    }

    Walk walk_of(const Op& access) {
        const int index = function_.storage(access.storage).array_type;
        const ArrayType& type = module_.array_types[index];
        Walk walk{index, type.rank, extents_for(type, index, profile_)};
        for (std::size_t level = 0; level < loops_.size(); ++level) {
            Walk::Step& step = walk.steps.emplace_back();
            for (int axis = 0; axis < type.rank; ++axis) {
                const std::optional<Motion> motion = motion_at(level, access.indices()[axis]);
                if (!motion) continue;
                const bool is_irregular = motion->kind == Motion::Kind::Irregular || !std::isfinite(motion->stride);
                step.is_irregular |= is_irregular;
                step.delta[axis] = is_irregular ? walk.extents[axis] / 3
                                                : std::clamp(motion->stride, -walk.extents[axis], walk.extents[axis]);
            }
        }
        if (profile_ != nullptr && access.visit)
            walk.moves = counted_moves(profile_->visits[*access.visit], walk.extents);
        return walk;
    }

    /// Where the access lies from the track's first, if it is a neighbour. A clamped or wrapped index is taken for one.
    std::optional<ByAxis> offset_in(const Track& track, const Op& access, const Walk& walk) {
        if (track.first->storage != access.storage || track.walk.steps != walk.steps) return std::nullopt;
        ByAxis offset{};
        for (int axis = 0; axis < walk.rank; ++axis) {
            const Value index = access.indices()[axis];
            const Value other = track.first->indices()[axis];
            const auto known = offset_from(function_, index, other);
            bool is_bent = false;
            for (std::size_t level = 0; level < loops_.size(); ++level) {
                for (const auto& motion : {motion_at(level, index), motion_at(level, other)})
                    is_bent |= motion && motion->kind == Motion::Kind::Nearby;
            }
            if (known ? std::abs(*known) > Profile::max_near_move : !is_bent) return std::nullopt;
            offset[axis] = static_cast<double>(known.value_or(1));
        }
        return offset;
    }

    void add(const Op& access, double share, std::vector<Track>& tracks) {
        Walk walk = walk_of(access);
        if (std::ranges::all_of(walk.steps, &Walk::Step::stays)) return;
        std::optional<ByAxis> offset;
        auto track =
            std::ranges::find_if(tracks, [&](const Track& it) { return !!(offset = offset_in(it, access, walk)); });
        if (!offset && tracks.size() == max_nest_walks) return;
        if (!offset) track = tracks.insert(track, {std::move(walk), &access});
        for (std::size_t axis = 0; offset && axis < offset->size(); ++axis) {
            track->lowest[axis] = std::min(track->lowest[axis], (*offset)[axis]);
            track->highest[axis] = std::max(track->highest[axis], (*offset)[axis]);
            track->walk.spread[axis] = track->highest[axis] - track->lowest[axis];
        }
        if (access.code != Opcode::Store) track->walk.loads += share;
        if (access.code != Opcode::Load) track->walk.stores += share;
        const Leaf leaf = module_.leaf(function_.storage(access.storage), access.leaf);
        if (track->leaves.insert(access.leaf).second) track->walk.bytes += byte_size(leaf.scalar);
    }

    bool is_independent(const Op& loop) {
        const auto [entry, is_new] = independent_.try_emplace(&loop, loop.parallel);
        if (!is_new || loop.parallel || loop.code != Opcode::For) return entry->second;
        const Effects effects = effects_of(loop.body());
        return entry->second = effects.size <= max_free_size && effects.exits.empty() && effects.reshaped.empty() &&
                               !effects.prints && !effects.has_parallel_loop && find_reductions(function_, loop) &&
                               accesses_allow_lockstep(module_, function_, loop);
    }

    /// A loop of unknown length is taken to cross the axes that it moves, unless a loop inside it does.
    double trips_at(std::size_t level, const std::vector<Track>& tracks) const {
        const Op& loop = *loops_[level];
        const double guess = expected_runs(function_, loop, loop.body());
        if (loop.code != Opcode::For || loop.trips) return guess;
        if (const auto length = offset_from(function_, loop.operands[1], loop.operands[0]))
            return static_cast<double>(*length);
        double trips = HUGE_VAL;
        for (const Track& track : tracks) {
            const Walk::Step& step = track.walk.steps[level];
            double elements = 1;
            for (int axis = 0; axis < track.walk.rank; ++axis) {
                if (step.delta[axis] == 0) continue;
                elements *= track.walk.extents[axis];
                if (!step.is_irregular) trips = std::min(trips, track.walk.extents[axis] / std::abs(step.delta[axis]));
            }
            if (step.is_irregular && level == 0) trips = std::min(trips, elements);
        }
        return std::isfinite(trips) ? trips : guess;
    }

    Nest nest_of(std::vector<Track>& tracks, double work) {
        Nest nest{.kernel = kernel_.name, .work = work};
        nest.runs = frequencies_.runs(loops_.back()->body());
        for (std::size_t level = 0; level < loops_.size(); ++level) {
            const Op& loop = *loops_[level];
            const auto starts_alike = [&](const Op* inner) {
                return inner->code == Opcode::For && !motion_at(level, inner->operands[0]);
            };
            const bool is_free =
                std::ranges::all_of(std::span(loops_).subspan(level + 1), starts_alike) && is_independent(loop);
            const double trips = trips_at(level, tracks);
            nest.levels.push_back({std::max(trips, 1.0), loop.location, loop.parallel, is_free});
            nest.runs *= std::min(trips, 1.0) / expected_runs(function_, loop, loop.body());
        }
        if (profile_ != nullptr)
            nest.runs *= std::max(static_cast<double>(profile_->calls(kernel_.name)), weight_of_set_up);
        const auto is_array = [&](Place place) { return function_.storage(place.first).is_array(); };
        if (std::ranges::none_of(effects_of(*loops_.front()).read, is_array) &&
            std::cmp_less_equal(loops_.size(), tracks.front().walk.rank)) {
            nest.weight = weight_of_set_up;
        }
        for (Track& track : tracks) {
            if (track.walk.moves.empty()) track.walk.moves = implied_moves(nest, track.walk);
            nest.walks.push_back(std::move(track.walk));
        }
        return nest;
    }

    const Module& module_;
    const Kernel& kernel_;
    const Function& function_;
    const Profile* profile_;
    Frequencies frequencies_;
    std::vector<const Op*> loops_;
    /// By level and value.
    std::vector<std::vector<Motion>> motions_;
    std::map<const Op*, bool> independent_;
    std::vector<Nest> nests_;
};

}  // namespace

double Nest::rounds() const {
    double count = runs;
    for (const Level& level : levels) count *= level.trips;
    return count;
}

std::vector<Nest> find_nests(const Module& module, const Profile* profile, bool packs_contractions) {
    std::vector<Nest> nests;
    if (std::ranges::none_of(module.array_types, [](const ArrayType& type) { return type.rank > 1; })) return nests;
    for (const Kernel& kernel : module.kernels) {
        for (Nest& nest : WalkFinder(module, kernel, profile).run()) {
            if (!packs_contractions || !is_contraction(nest)) {
                nests.push_back(std::move(nest));
                continue;
            }
            for (const Walk& walk : nest.walks) nests.push_back(packing_of(nest, walk));
        }
    }
    return nests;
}

}  // namespace layc::analysis
